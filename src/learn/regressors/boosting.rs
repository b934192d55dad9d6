//! Gradient-boosted trees, grown by forust with XGBoost's algorithm.

use std::fmt;
use std::sync::Arc;

use forust_ml::objective::ObjectiveType;
use forust_ml::{GradientBooster, Matrix};
use itertools::Itertools;
use ndarray::ArrayView1;

use crate::learn::{Dataset, FitError, Learner, Model, Regressor};

/// Small trees, each fitted to the errors of those before it.
#[derive(Debug, Clone, Copy)]
pub struct Boosting {
    /// How many trees.
    pub trees: usize,
    /// The most splits between a root and a leaf.
    pub max_depth: usize,
    /// The share of each tree's correction that is applied.
    pub learning_rate: f32,
}

impl Learner for Boosting {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let mut booster = GradientBooster::default()
            .set_objective_type(ObjectiveType::SquaredLoss)
            .set_iterations(self.trees)
            .set_max_depth(self.max_depth)
            .set_learning_rate(self.learning_rate)
            .set_parallel(false)
            .set_seed(seed);
        let by_column = data.x().t().iter().copied().collect_vec();
        let x = Matrix::new(&by_column, data.rows(), data.columns());
        booster.fit_unweighted(&x, &data.y().to_vec(), None).map_err(FitError::solver)?;
        Ok(Arc::new(Boosted(booster)))
    }
}

struct Boosted(GradientBooster);

impl fmt::Debug for Boosted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Boosted").field("trees", &self.0.trees.len()).finish()
    }
}

impl Regressor for Boosted {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let row = row.to_vec();
        let corrections = self.0.trees.iter().map(|tree| tree.predict_row_from_row_slice(&row, &self.0.missing));
        self.0.base_score + corrections.sum::<f64>()
    }
}
