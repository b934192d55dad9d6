//! Learns from finished runs and sizes the next ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::kind::{Kind, normalised};
use super::{Basis, Policy, Size};
use crate::data::{Run, Setting};
use crate::sizing::Estimate;

/// The least and the most risk that a policy can ask for.
const MIN_RISK: f64 = 1e-6;
const MAX_RISK: f64 = 0.5;

/// Of a long history, this many runs of each kind are forecast and scored. That is several times what a margin recalls.
const SCORED_RUNS: usize = 3000;

/// What has been learnt about the memory of each kind of run. A clone shares the kinds until one of them learns.
#[derive(Debug, Clone)]
pub struct MemoryModel {
    policy: Policy,
    kinds: BTreeMap<String, Arc<Kind>>,
}

impl MemoryModel {
    /// Learns from a history, oldest run first. Up to 3,000 runs of a kind, that is observing each in turn.
    pub fn fit(runs: &[Run], policy: Policy) -> Self {
        let policy = Policy { oom_risk: MAX_RISK.min(policy.oom_risk.max(MIN_RISK)), ..policy };
        let mut model = Self { policy, kinds: BTreeMap::new() };
        for (name, runs) in runs.iter().into_group_map_by(|run| &run.setting.kind) {
            let (old, recent) = runs.split_at(runs.len().saturating_sub(SCORED_RUNS));
            let kind = model.kind(name);
            for run in old {
                kind.record(run);
            }
            recent.iter().for_each(|run| kind.observe(run));
        }
        model
    }

    /// Learns from one more attempt, and refits when that is due. An attempt may come again once it is measured.
    pub fn observe(&mut self, run: &Run) {
        self.kind(&run.setting.kind).observe(run);
    }

    fn kind(&mut self, name: &str) -> &mut Kind {
        Arc::make_mut(self.kinds.entry(name.to_owned()).or_insert_with(|| Kind::new(self.policy).into()))
    }

    /// The peak bytes of the run's largest pod, once there is evidence.
    pub fn estimate(&self, setting: &Setting) -> Option<Estimate> {
        self.kinds.get(&setting.kind)?.estimate(&normalised(setting))
    }

    /// The size for a first attempt. Peaks are those of the largest pod, so the risk is the whole run's.
    pub fn size(&self, setting: &Setting, first_guess_bytes: u64) -> Size {
        match self.kinds.get(&setting.kind) {
            Some(kind) => kind.size(&normalised(setting), first_guess_bytes as f64),
            None => Size { bytes: first_guess_bytes, basis: Basis::FirstGuess, estimate: None },
        }
    }

    /// The size for the attempt after one that was killed at `killed_at_bytes`; larger, unless that is `u64::MAX`.
    pub fn size_after_oom(&self, setting: &Setting, killed_at_bytes: u64) -> u64 {
        let killed_at = killed_at_bytes.max(1) as f64;
        let kind = self.kinds.get(&setting.kind);
        let learnt = kind.map(|kind| kind.size_after_oom(&normalised(setting), killed_at));
        learnt.unwrap_or(2.0 * killed_at).ceil() as u64
    }
}
