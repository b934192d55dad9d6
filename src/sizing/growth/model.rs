//! The mid-run estimate of a run's final peak.

use std::collections::BTreeMap;

use super::Trace;
use crate::data::{Outcome, Run, Setting};
use crate::learn::metrics::quantile;
use crate::sizing::Estimate;

pub(super) const FIRST: &str = "trace_memory_first";
const RUNS_REMEMBERED: usize = 64;

/// How the finished runs of each kind went on from where a running one is.
#[derive(Debug, Clone, Default)]
pub struct MidRunModel {
    kinds: BTreeMap<String, Vec<f64>>,
}

impl MidRunModel {
    /// Learns from one more attempt, if it succeeded and has landmarks and a peak.
    pub fn observe(&mut self, run: &Run) {
        if let (Outcome::Succeeded, Some(peak), Some(first)) =
            (run.outcome, run.peak_memory_bytes, run.observed.get(FIRST))
        {
            let ratios = self.kinds.entry(run.setting.kind.clone()).or_default();
            ratios.insert(0, peak as f64 / first.max(1.0));
            ratios.truncate(RUNS_REMEMBERED);
        }
    }

    /// The run's final peak in bytes, once there is evidence.
    pub fn estimate(&self, setting: &Setting, trace: &Trace) -> Option<Estimate> {
        let ratios = self.kinds.get(&setting.kind)?;
        let (first, last) = (trace.samples().first()?, trace.samples().last()?);
        let at = |share| Some(last.memory_bytes.max(first.memory_bytes * quantile(ratios.iter().copied(), share)?));
        Some(Estimate { value: at(0.5)?, low: at(0.025)?, high: at(0.975)? })
    }
}
