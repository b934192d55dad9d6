//! Least squares.

use std::sync::Arc;

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::{Dataset, FitError, Learner, Model, Regressor};

/// Solves `(gram + penalty·I) w = moments` for a positive semi-definite `gram`.
pub fn solve_ridge(mut gram: Array2<f64>, moments: Array1<f64>, penalty: f64) -> Result<Array1<f64>, FitError> {
    // The last term keeps repeated or constant columns solvable without a penalty.
    gram.diag_mut().mapv_inplace(|square| square + penalty + 1e-12 * (1.0 + square));
    let solution = gram.solvec_into(moments.insert_axis(Axis(1))).map_err(FitError::solver)?;
    Ok(solution.remove_axis(Axis(1)))
}

/// Least squares with a penalty on the squared weights, but not on the intercept.
#[derive(Debug, Clone, Copy)]
pub struct Ridge {
    /// 0 gives ordinary least squares.
    pub penalty: f64,
}

impl Ridge {
    /// The fitted line itself, for callers that read its weights.
    pub fn solve(&self, data: &Dataset) -> Result<Linear, FitError> {
        let (centre, mean) = data.x().mean_axis(Axis(0)).zip(data.y().mean()).ok_or(FitError::TooFewRows)?;
        let x = &data.x() - &centre;
        let weights = solve_ridge(x.t().dot(&x), x.t().dot(&(&data.y() - mean)), self.penalty)?;
        Ok(Linear { intercept: mean - weights.dot(&centre), weights })
    }
}

impl Learner for Ridge {
    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Model, FitError> {
        Ok(Arc::new(self.solve(data)?))
    }
}

/// A weighted sum of the columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Linear {
    /// A weight for each column.
    pub weights: Array1<f64>,
    /// The prediction for a row of zeros.
    pub intercept: f64,
}

impl Regressor for Linear {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.intercept + self.weights.dot(&row)
    }
}
