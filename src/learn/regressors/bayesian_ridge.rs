//! Ridge regression that finds its own penalty.

use std::sync::Arc;

use linfa_linalg::eigh::EigValsh;
use ndarray::Axis;

use crate::learn::linear::Ridge;
use crate::learn::{Dataset, FitError, Learner, Model, Regressor, metrics};

/// The most rounds; a handful usually settle it.
const MAX_ROUNDS: usize = 1000;
/// The shape and rate of the vague gamma priors on both precisions.
const PRIOR: f64 = 1e-6;

/// A line whose noise and penalty are those that make the targets most likely, by MacKay's updates.
#[derive(Debug, Clone, Copy)]
pub struct BayesianRidge {
    /// The penalty of the first round.
    pub first_penalty: f64,
}

impl Learner for BayesianRidge {
    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Model, FitError> {
        let centred = &data.x() - &data.x().mean_axis(Axis(0)).ok_or(FitError::TooFewRows)?;
        let spectrum = centred.t().dot(&centred).eigvalsh().map_err(FitError::solver)?.mapv(|value| value.max(0.0));
        let rows = data.rows() as f64;
        let mut penalty = self.first_penalty;
        for _ in 0..MAX_ROUNDS {
            let line = Ridge { penalty }.solve(data)?;
            let squared_error = rows * metrics::rmse(data.y(), line.predict_all(data.x()).view()).powi(2);
            let determined = spectrum.mapv(|value| value / (value + penalty)).sum();
            let weight_precision = (determined + 2.0 * PRIOR) / (line.weights.dot(&line.weights) + 2.0 * PRIOR);
            let noise_precision = (rows - determined + 2.0 * PRIOR) / (squared_error + 2.0 * PRIOR);
            let before = std::mem::replace(&mut penalty, weight_precision / noise_precision);
            if (penalty / before - 1.0).abs() < 1e-3 {
                break;
            }
        }
        Ok(Arc::new(Ridge { penalty }.solve(data)?))
    }
}
