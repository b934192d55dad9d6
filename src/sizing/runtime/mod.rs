//! How long a run will take.
//!
//! Everything below this module works on the natural logarithm of seconds, so that an error is a ratio.
//!
//! ```text
//! history ─ a row for each setting ─ auto or paper ─ predictor (+ familiarity) ─ the setting's own runs ─ estimate
//! ```

mod auto;
pub mod evaluation;
mod familiarity;
mod history;
mod method;
mod paper;
mod predictor;
mod repeats;
#[cfg(test)]
mod tests;
mod training;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

pub use method::{Method, UnknownMethod};

use crate::data::{Run, Setting};
use crate::sizing::Estimate;
use history::History;
use predictor::Predictor;

/// The successes that a kind needs before it has estimates.
const MIN_RUNS: usize = 3;
/// A kind is refitted when its runs have grown by one part in this many.
const REFIT_PARTS: usize = 8;
/// The half-width of a 95% interval, in standard deviations.
const NORMAL_95: f64 = 1.96;
/// Seeds every fit, so that the same history gives the same estimates.
const SEED: u64 = 0;

/// Predicts the seconds that a run will take from the runs of its kind that succeeded.
#[derive(Debug, Clone)]
pub struct RuntimeModel {
    method: Method,
    kinds: BTreeMap<String, Kind>,
}

#[derive(Debug, Clone, Default)]
struct Kind {
    history: History,
    predictor: Option<Arc<Predictor>>,
    runs_since_fit: usize,
}

impl RuntimeModel {
    /// Learns from `runs`, oldest first.
    pub fn fit(runs: &[Run], method: Method) -> Self {
        let mut kinds = BTreeMap::<String, Kind>::new();
        for run in runs {
            kinds.entry(run.setting.kind.clone()).or_default().history.record(run);
        }
        kinds.par_iter_mut().for_each(|(_, kind)| kind.refit(method));
        Self { method, kinds }
    }

    /// Learns from one more run. It counts at once for its own setting, and for the others from the next refit.
    pub fn observe(&mut self, run: &Run) {
        let kind = self.kinds.entry(run.setting.kind.clone()).or_default();
        if kind.history.record(run) {
            kind.runs_since_fit += 1;
            if kind.runs_since_fit * REFIT_PARTS >= kind.history.runs() {
                kind.refit(self.method);
            }
        }
    }

    /// The seconds that a run will take, once three runs of its kind have succeeded.
    pub fn estimate(&self, setting: &Setting) -> Option<Estimate> {
        let kind = self.kinds.get(&setting.kind)?;
        Some(kind.predictor.as_ref()?.estimate(setting, kind.history.repeats_of(setting)))
    }

    /// The settings of one kind that the model has learnt from, each with its number of runs.
    pub fn settings(&self, kind: &str) -> impl Iterator<Item = (&Setting, usize)> {
        let repeats = self.kinds.get(kind).into_iter().flat_map(|kind| kind.history.settings());
        repeats.map(|repeats| (repeats.setting(), repeats.log_seconds().len()))
    }
}

impl Kind {
    fn refit(&mut self, method: Method) {
        self.history.thin();
        if self.history.runs() >= MIN_RUNS {
            self.predictor = Predictor::fit(&self.history, method).map(Arc::new);
        }
        self.runs_since_fit = 0;
    }
}

/// The standard deviation of the logarithm of a runtime, as its 95% interval implies; zero where it implies none.
pub(super) fn log_deviation(estimate: &Estimate) -> f64 {
    let deviation = (estimate.high / estimate.low).ln() / (2.0 * NORMAL_95);
    if deviation.is_finite() { deviation.max(0.0) } else { 0.0 }
}
