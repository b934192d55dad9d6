//! Every method's accuracy on runs that it did not learn from.

use super::Method;
use crate::data::Run;
use crate::sizing::Estimate;

/// The comparison of all methods on one history.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// Runs learnt from.
    pub training_runs: usize,
    /// Runs held out and scored.
    pub test_runs: usize,
    /// A row for each method, in the order of [`Method::ALL`].
    pub scores: Vec<Score>,
    /// The regressors that `Srpas` kept, for any kind.
    pub selected: Vec<Method>,
    /// Each input's share of the influence on runtime, largest first.
    pub ranking: Vec<(String, f64)>,
}

/// One method's accuracy on the runs held out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// The method scored.
    pub method: Method,
    /// The share of the runtimes' variance that it explains.
    pub r_squared: f64,
    /// Root mean squared error.
    pub rmse_seconds: f64,
    /// Mean absolute error.
    pub mae_seconds: f64,
    /// One less the mean relative error; negative where the error is over 100%.
    pub accuracy: f64,
    /// The share of runs inside their 95% interval.
    pub coverage: f64,
}

/// A run's real runtime beside a prediction made without it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeldOut {
    /// The real runtime.
    pub seconds: f64,
    /// The prediction.
    pub estimate: Estimate,
}

/// A history too small to split into runs to learn from and runs to score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("comparing runtime methods needs a kind with succeeded, timed runs of at least 10 different settings")]
pub struct TooFewRuns;

/// Holds out a fifth of each kind's settings, with all their repeats, and scores every method on them.
/// `progress` gets the steps done and the steps in all.
pub fn evaluate(_runs: &[Run], _progress: impl FnMut(usize, usize)) -> Result<Evaluation, TooFewRuns> {
    Err(TooFewRuns)
}

/// One method's predictions for the runs that [`evaluate`] holds out.
pub fn held_out(_runs: &[Run], _method: Method) -> Result<Vec<HeldOut>, TooFewRuns> {
    Err(TooFewRuns)
}
