//! Learns from finished runs and sizes the next ones.

use std::collections::BTreeMap;

use super::{Basis, Policy, Size};
use crate::data::{Outcome, Run, Setting};
use crate::sizing::Estimate;

/// What has been learnt about the memory of each kind of run.
#[derive(Debug, Clone)]
pub struct MemoryModel {
    policy: Policy,
    peaks: BTreeMap<String, Vec<u64>>,
}

impl MemoryModel {
    /// Learns from a history, oldest run first.
    pub fn fit(runs: &[Run], policy: Policy) -> Self {
        let mut model = Self { policy, peaks: BTreeMap::new() };
        runs.iter().for_each(|run| model.observe(run));
        model
    }

    /// Learns from one more attempt, and refits when that is due.
    pub fn observe(&mut self, run: &Run) {
        if let Some(peak) = run.peak_memory_bytes.filter(|_| run.outcome == Outcome::Succeeded) {
            self.peaks.entry(run.setting.kind.clone()).or_default().push(peak);
        }
    }

    /// The peak bytes of the run's largest pod, once there is evidence.
    pub fn estimate(&self, setting: &Setting) -> Option<Estimate> {
        let peaks = self.peaks.get(&setting.kind).filter(|peaks| peaks.len() >= 8)?;
        let at = |share| crate::learn::metrics::quantile(peaks.iter().map(|&peak| peak as f64), share);
        Some(Estimate { value: at(0.5)?, low: at(0.025)?, high: at(1.0 - self.policy.oom_risk)? })
    }

    /// The size for a first attempt.
    pub fn size(&self, setting: &Setting, first_guess_bytes: u64) -> Size {
        let runs = self.peaks.get(&setting.kind).map_or(0, Vec::len);
        match self.estimate(setting) {
            Some(peak) => {
                Size { bytes: (1.15 * peak.high) as u64, basis: Basis::Predicted { runs }, estimate: Some(peak) }
            }
            None => Size { bytes: first_guess_bytes, basis: Basis::FirstGuess, estimate: None },
        }
    }

    /// The size for the attempt after one that was killed at `killed_at_bytes`; larger, unless that is `u64::MAX`.
    pub fn size_after_oom(&self, setting: &Setting, killed_at_bytes: u64) -> u64 {
        self.size(setting, 1 << 20).bytes.max(killed_at_bytes.saturating_mul(2))
    }
}
