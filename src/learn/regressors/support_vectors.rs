//! Support vector regression, solved by linfa.

use std::sync::Arc;

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_svm::Svm;
use ndarray::ArrayView1;

use crate::learn::{Dataset, FitError, Learner, Model, Regressor};

/// The solver's time and memory grow with the square of the rows, so it sees a sample of this many.
const MAX_ROWS: usize = 300;
/// The solver stops when no row pulls on the fit by more than this.
const TOLERANCE: f64 = 0.01;

/// Support vector regression with the kernel `(1 + a·b / columns)²`, for standardised columns and targets.
#[derive(Debug, Clone, Copy)]
pub struct SupportVectors {
    /// What an error costs, against the size of the weights.
    pub cost: f64,
    /// Errors up to this cost nothing.
    pub margin: f64,
}

impl Learner for SupportVectors {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let sample = data.at_most(MAX_ROWS, seed)?;
        // linfa's kernel does not divide by the columns, so the same factor goes into the constant and the cost.
        let columns = data.columns() as f64;
        let solver = Svm::<f64, f64>::params()
            .c_svr(self.cost / columns.powi(2), Some(self.margin))
            .polynomial_kernel(columns, 2.0)
            .eps(TOLERANCE);
        let rows = DatasetBase::new(sample.x().as_standard_layout().into_owned(), sample.y().to_owned());
        Ok(Arc::new(Solved(solver.fit(&rows).map_err(FitError::solver)?)))
    }
}

#[derive(Debug)]
struct Solved(Svm<f64, f64>);

impl Regressor for Solved {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.0.predict(row)
    }
}
