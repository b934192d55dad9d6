//! How long a run will take.

pub mod evaluation;
mod method;

pub use method::{Method, UnknownMethod};

use crate::data::{Outcome, Run, Setting};
use crate::sizing::Estimate;

/// Predicts the seconds that a run will take from the runs of its kind that succeeded.
#[derive(Debug, Clone)]
pub struct RuntimeModel {
    runs: Vec<(Setting, f64)>,
}

impl RuntimeModel {
    /// Learns from `runs`, oldest first.
    pub fn fit(runs: &[Run], _method: Method) -> Self {
        let mut model = Self { runs: Vec::new() };
        runs.iter().for_each(|run| model.observe(run));
        model
    }

    /// Learns from one more run.
    pub fn observe(&mut self, run: &Run) {
        if let (Outcome::Succeeded, Some(seconds)) = (run.outcome, run.runtime_seconds) {
            self.runs.push((run.setting.clone(), seconds));
        }
    }

    /// The seconds that a run will take, once enough runs of its kind have succeeded.
    pub fn estimate(&self, setting: &Setting) -> Option<Estimate> {
        let seconds = || self.runs.iter().filter(|run| run.0.kind == setting.kind).map(|run| run.1);
        let (low, high) = (seconds().reduce(f64::min)?, seconds().reduce(f64::max)?);
        Some(Estimate { value: (low * high).sqrt(), low, high })
    }

    /// The settings of one kind that the model has learnt from.
    pub fn settings<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Setting> {
        self.runs.iter().map(|run| &run.0).filter(move |setting| setting.kind == kind)
    }
}

/// The standard deviation of the logarithm of a runtime, as its 95% interval implies; zero where it implies none.
pub(super) fn log_deviation(estimate: &Estimate) -> f64 {
    let deviation = (estimate.high / estimate.low).ln() / (2.0 * 1.96);
    if deviation.is_finite() { deviation.max(0.0) } else { 0.0 }
}
