//! Least squares.

use std::sync::Arc;

use itertools::Itertools;
use linfa_linalg::cholesky::{InverseCInplace, SolveCInplace};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::{CrossFit, Dataset, FitError, Learner, Model, Regressor};

/// Solves `(gram + penalty·I) w = moments` for a positive semi-definite `gram`.
pub fn solve_ridge(gram: Array2<f64>, moments: Array1<f64>, penalty: f64) -> Result<Array1<f64>, FitError> {
    let solution = penalised(gram, penalty).solvec_into(moments.insert_axis(Axis(1))).map_err(FitError::solver)?;
    Ok(solution.remove_axis(Axis(1)))
}

fn penalised(mut gram: Array2<f64>, penalty: f64) -> Array2<f64> {
    // The last term keeps repeated or constant columns solvable without a penalty.
    gram.diag_mut().mapv_inplace(|square| square + penalty + 1e-12 * (1.0 + square));
    gram
}

/// A least-squares fit through the origin.
#[derive(Debug, Clone)]
pub struct LeastSquares {
    /// A weight for each column.
    pub weights: Array1<f64>,
    /// For each row, the factor by which its residual would grow if it were left out.
    pub inflation: Array1<f64>,
}

/// Minimises `|x·w - y|² + penalty·|w|²`.
pub fn least_squares(x: ArrayView2<f64>, y: ArrayView1<f64>, penalty: f64) -> Result<LeastSquares, FitError> {
    let projection = x.dot(&penalised(x.t().dot(&x), penalty).invc_inplace().map_err(FitError::solver)?);
    let leverage = (&projection * &x).sum_axis(Axis(1));
    Ok(LeastSquares { weights: y.dot(&projection), inflation: leverage.mapv(|own| 1.0 / (1.0 - own).max(1e-3)) })
}

/// Weights for the columns of `errors`, none negative and adding up to 1, whose weighted sum is nearest to zero.
///
/// The loss is closer to absolute than to squared error, so that a few wild rows do not choose for all the rest.
pub fn convex_weights(errors: ArrayView2<f64>) -> Array1<f64> {
    let members = errors.ncols();
    let mut weights = Array1::from_elem(members, 1.0 / members as f64);
    for _ in 0..4 {
        let blended = errors.dot(&weights).mapv(f64::abs);
        let usual = blended.mean().unwrap_or(0.0) + 1e-9;
        let weighted = &errors / &blended.mapv(|error| error.max(usual).sqrt()).insert_axis(Axis(1));
        let gram = weighted.t().dot(&weighted);
        // Moving weight between two members at a time keeps the constraints, and each move has a closed form.
        for [i, j] in (0..20).flat_map(|_| (0..members).array_combinations()) {
            let curvature = gram[[i, i]] + gram[[j, j]] - 2.0 * gram[[i, j]];
            if curvature > 1e-12 * gram[[i, i]] {
                let slope = gram.row(j).dot(&weights) - gram.row(i).dot(&weights);
                let moved = (slope / curvature).max(-weights[i]).min(weights[j]);
                weights[i] += moved;
                weights[j] -= moved;
            }
        }
    }
    weights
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
        Ok(self.solve_with_inflation(data)?.0)
    }

    /// The line, with the prediction for each row of the line that is fitted to all the others.
    pub fn leave_one_out(&self, data: &Dataset) -> Result<CrossFit, FitError> {
        let (line, inflation) = self.solve_with_inflation(data)?;
        // The intercept gives each row a leverage of 1/n more.
        let kept = inflation.mapv(|inflation| (1.0 / inflation - 1.0 / data.rows() as f64).max(1e-3));
        let held_out = &data.y() - (&data.y() - line.predict_all(data.x())) / kept;
        Ok(CrossFit { model: Arc::new(line), held_out })
    }

    fn solve_with_inflation(&self, data: &Dataset) -> Result<(Linear, Array1<f64>), FitError> {
        let (centre, mean) = data.x().mean_axis(Axis(0)).zip(data.y().mean()).ok_or(FitError::TooFewRows)?;
        let LeastSquares { weights, inflation } =
            least_squares((&data.x() - &centre).view(), (&data.y() - mean).view(), self.penalty)?;
        Ok((Linear { intercept: mean - weights.dot(&centre), weights }, inflation))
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
