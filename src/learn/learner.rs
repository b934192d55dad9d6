//! What every regressor has in common.

use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array1, ArrayView1, ArrayView2};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::{Dataset, Folds};

/// Why no model could be fitted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FitError {
    /// There is too little to learn from.
    #[error("there are too few rows or columns to learn from")]
    TooFewRows,
    /// The features and the targets do not pair up.
    #[error("{rows} rows of features do not match {targets} targets")]
    Mismatch {
        /// Rows of features.
        rows: usize,
        /// Target values.
        targets: usize,
    },
    /// An input or a prediction is NaN or infinite.
    #[error("a value is not finite")]
    NotFinite,
    /// A numerical routine gave up.
    #[error("the solver failed: {0}")]
    Solver(String),
}

impl FitError {
    /// Wraps the error of a numerical library.
    pub fn solver(cause: impl ToString) -> Self {
        Self::Solver(cause.to_string())
    }
}

/// A prediction that knows its own error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Normal {
    /// The prediction.
    pub mean: f64,
    /// The standard deviation of the truth around it.
    pub deviation: f64,
}

/// A fitted model of one number.
pub trait Regressor: Debug + Send + Sync {
    /// The prediction for a row, which must be as wide as the rows that the model was fitted to.
    fn predict(&self, row: ArrayView1<f64>) -> f64;

    /// The prediction with its deviation, from the models that have one.
    fn distribution(&self, _row: ArrayView1<f64>) -> Option<Normal> {
        None
    }

    /// A prediction for each row.
    fn predict_all(&self, x: ArrayView2<f64>) -> Array1<f64> {
        x.rows().into_iter().map(|row| self.predict(row)).collect()
    }
}

/// Any fitted model, cheap to clone.
pub type Model = Arc<dyn Regressor>;

/// A model of all the rows, with what its recipe predicts for each row when that row is left out.
#[derive(Debug, Clone)]
pub struct CrossFit {
    /// Fitted to every row.
    pub model: Model,
    /// For each row, the prediction of a model that did not see it.
    pub held_out: Array1<f64>,
}

/// A recipe for a model. The same data and seed give the same model.
pub trait Learner: Send + Sync {
    /// Fits a model to all the rows.
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError>;

    /// Fits a model to all the rows, and predicts each fold from the others.
    fn cross_fit(&self, data: &Dataset, folds: &Folds, seed: u64) -> Result<CrossFit, FitError> {
        let held_out = folds.predict(data, |train| self.fit(train, seed))?;
        Ok(CrossFit { model: self.fit(data, seed)?, held_out })
    }
}

/// Random numbers that are the same on every platform.
pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}
