//! Regression trees and forests of them, grown by smartcore.

use std::sync::Arc;

use ndarray::{Array1, ArrayView1, ArrayView2};
use smartcore::ensemble::extra_trees_regressor::{ExtraTreesRegressor, ExtraTreesRegressorParameters};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters};

use super::{Dataset, FitError, Learner, Model, Regressor};

type Matrix = DenseMatrix<f64>;

fn matrix(x: ArrayView2<f64>) -> Result<Matrix, Failed> {
    DenseMatrix::new(x.nrows(), x.ncols(), x.iter().copied().collect(), false)
}

/// One tree that takes the best split each time, and the limits on each tree of a [`Forest`].
#[derive(Debug, Clone, Copy)]
pub struct Tree {
    /// The most splits between the root and a leaf.
    pub max_depth: u16,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
}

impl Tree {
    /// smartcore counts the leaf as a level.
    fn levels(&self) -> Option<u16> {
        Some(self.max_depth.saturating_add(1))
    }
}

impl Learner for Tree {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let parameters = DecisionTreeRegressorParameters {
            max_depth: self.levels(),
            min_samples_leaf: self.min_leaf,
            min_samples_split: 2,
            seed: Some(seed),
        };
        let tree = matrix(data.x()).and_then(|x| DecisionTreeRegressor::fit(&x, &data.y().to_vec(), parameters));
        Ok(Arc::new(Grown::Tree(tree.map_err(FitError::solver)?)))
    }
}

/// What makes the trees of a forest differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Randomness {
    /// Each tree sees a bootstrap sample: a random forest.
    Rows,
    /// Each split's threshold is drawn at random: extra trees.
    Thresholds,
}

/// The mean of many trees.
#[derive(Debug, Clone, Copy)]
pub struct Forest {
    /// Random forest or extra trees.
    pub randomness: Randomness,
    /// How many trees.
    pub trees: usize,
    /// The limits on each tree.
    pub tree: Tree,
    /// The share of the columns that each split may choose from.
    pub column_share: f64,
}

impl Forest {
    /// Each column's share of the error that the splits of this forest remove.
    pub fn importances(&self, data: &Dataset, seed: u64) -> Result<Array1<f64>, FitError> {
        self.grow(data, seed).and_then(|grown| grown.importances()).map(Array1::from).map_err(FitError::solver)
    }

    fn grow(&self, data: &Dataset, seed: u64) -> Result<Grown, Failed> {
        let (x, y) = (matrix(data.x())?, data.y().to_vec());
        let columns = (self.column_share * data.columns() as f64).ceil() as usize;
        // The two parameter types have the same fields but no common trait.
        macro_rules! parameters {
            ($name:ident) => {
                $name {
                    max_depth: self.tree.levels(),
                    min_samples_leaf: self.tree.min_leaf,
                    min_samples_split: 2,
                    n_trees: self.trees.max(1),
                    m: Some(columns.clamp(1, data.columns())),
                    keep_samples: false,
                    seed,
                }
            };
        }
        match self.randomness {
            Randomness::Rows => {
                RandomForestRegressor::fit(&x, &y, parameters!(RandomForestRegressorParameters)).map(Grown::Random)
            }
            Randomness::Thresholds => {
                ExtraTreesRegressor::fit(&x, &y, parameters!(ExtraTreesRegressorParameters)).map(Grown::Extra)
            }
        }
    }
}

impl Learner for Forest {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        Ok(Arc::new(self.grow(data, seed).map_err(FitError::solver)?))
    }
}

#[derive(Debug)]
enum Grown {
    Tree(DecisionTreeRegressor<f64, f64, Matrix, Vec<f64>>),
    Random(RandomForestRegressor<f64, f64, Matrix, Vec<f64>>),
    Extra(ExtraTreesRegressor<f64, f64, Matrix, Vec<f64>>),
}

impl Grown {
    fn importances(&self) -> Result<Vec<f64>, Failed> {
        match self {
            Self::Tree(tree) => tree.compute_feature_importances(true),
            Self::Random(forest) => forest.compute_feature_importances(),
            Self::Extra(forest) => forest.compute_feature_importances(),
        }
    }
}

impl Regressor for Grown {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let predictions = matrix(row.insert_axis(ndarray::Axis(0))).and_then(|x| match self {
            Self::Tree(tree) => tree.predict(&x),
            Self::Random(forest) => forest.predict(&x),
            Self::Extra(forest) => forest.predict(&x),
        });
        // smartcore fails only for a model that was never fitted.
        predictions.ok().and_then(|values| values.first().copied()).unwrap_or(f64::NAN)
    }
}
