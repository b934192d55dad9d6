//! The methods of "Simulation Runtime Prediction Approach based on Stacking Ensemble Learning".
//!
//! Columns are ranked and the idle ones dropped; each of ten regressors is tuned on shuffled folds; their held-out
//! predictions and the columns feed the one of the ten that does best on top. `Srpas` first picks the best subset.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array1, ArrayView1};

use super::{Method, SEED};
use crate::learn::linear::Ridge;
use crate::learn::network::{Activation, BackPropagation};
use crate::learn::ranking::Kept;
use crate::learn::regressors::{BayesianRidge, Boosting, Neighbours, SupportVectors};
use crate::learn::stack::{Layer, MetaInputs};
use crate::learn::trees::{Forest, Randomness, Tree};
use crate::learn::{CrossFit, Dataset, FitError, Folds, Learner, Model, Regressor, Scaled, Scaling, metrics};

/// The columns kept hold this share of the importance; the rest are taken for noise.
const KEPT_IMPORTANCE: f64 = 0.999;
/// Over a thousand subsets are scored, so each is scored on this many rows at most.
const SUBSET_ROWS: usize = 400;
const FOLDS: usize = 5;
const INPUTS: MetaInputs = MetaInputs::PredictionsAndFeatures;
const RIDGE: Ridge = Ridge { penalty: 0.5 };

/// The settings tried for one regressor, the paper's first. The stacks and `Auto` have none.
fn grid(method: Method) -> Vec<Box<dyn Learner>> {
    fn scaled<L: Learner + 'static>(recipes: impl IntoIterator<Item = L>) -> Vec<Box<dyn Learner>> {
        recipes.into_iter().map(|recipe| Box::new(Scaled(Scaling::Logarithmic, recipe)) as _).collect()
    }
    let network = |hidden, activation, rate| {
        move |penalty| BackPropagation { hidden, activation, rate, penalty, batch: 32, steps: 600 }
    };
    match method {
        Method::Knn => scaled([7, 4, 2].map(|count| Neighbours { count })),
        Method::Svr => scaled([1.0, 0.1].map(|cost| SupportVectors { cost, margin: 0.01 })),
        Method::Mlp => scaled([1e-4, 3e-3].map(network(&[100, 50], Activation::Relu, 0.01))),
        Method::NeuralNetwork => scaled([1e-5, 1e-3].map(network(&[10], Activation::Sigmoid, 0.1))),
        Method::Linear => scaled([RIDGE, Ridge { penalty: 0.01 }, Ridge { penalty: 10.0 }]),
        Method::BayesianRidge => scaled([BayesianRidge { first_penalty: 1.0 }]),
        Method::DecisionTree => scaled([5, 8, 12].map(|max_depth| Tree { max_depth, min_leaf: 1 })),
        Method::ExtraTrees => scaled([1.0, 0.5].map(|share| forest(Randomness::Thresholds, share))),
        Method::RandomForest => scaled([1.0, 0.5].map(|share| forest(Randomness::Rows, share))),
        Method::Boosting => scaled([4, 2].map(|max_depth| Boosting { trees: 200, max_depth, learning_rate: 0.1 })),
        Method::Srpa | Method::Srpas | Method::Auto => Vec::new(),
    }
}

fn forest(randomness: Randomness, column_share: f64) -> Forest {
    Forest { randomness, trees: 100, tree: Tree { max_depth: 32, min_leaf: 1 }, column_share }
}

/// Fits one of the ten regressors, or one of their two stacks.
pub(super) fn fit(data: &Dataset, method: Method) -> Result<CrossFit, FitError> {
    let study = Study::new(data)?;
    let members = || Method::REGRESSORS.iter().map(|&method| study.regressor(method)).try_collect();
    let fit = match method {
        Method::Srpa => study.stack(&Layer { members: members()? }),
        Method::Srpas => study.stack(&study.best_subset(&Layer { members: members()? })?),
        _ => study.regressor(method),
    };
    Ok(study.on_all_columns(fit?))
}

/// Training rows, narrowed to the columns that matter.
pub(super) struct Study {
    /// Each original column's share of what a random forest explains.
    pub importances: Array1<f64>,
    kept: Kept,
    data: Dataset,
}

impl Study {
    pub fn new(data: &Dataset) -> Result<Self, FitError> {
        let importances = forest(Randomness::Rows, 1.0).importances(data, SEED)?;
        let kept = Kept::most_important(&importances, KEPT_IMPORTANCE, data.columns());
        Ok(Self { data: kept.of_data(data)?, importances, kept })
    }

    /// One of the ten, at the point of its grid that does best on the folds.
    pub fn regressor(&self, method: Method) -> Result<CrossFit, FitError> {
        best_of(grid(method), &self.data)
    }

    /// The members whose stack has the highest R², which on the same rows is the least squared error. Ridge
    /// regression is on top during the search, as nothing else is quick enough to try every subset.
    pub fn best_subset(&self, layer: &Layer) -> Result<Layer, FitError> {
        layer.best_subset(|subset| {
            let rows = subset.meta_data(&self.data, INPUTS)?.at_most(SUBSET_ROWS, SEED)?;
            let held_out = folds(&rows).predict(&rows, |train| RIDGE.fit(train, SEED))?;
            Ok(metrics::rmse(rows.y(), held_out.view()))
        })
    }

    /// The members under whichever of the ten, with the paper's settings, does best on top of them.
    pub fn stack(&self, layer: &Layer) -> Result<CrossFit, FitError> {
        let rows = layer.meta_data(&self.data, INPUTS)?;
        let candidates = Method::REGRESSORS.iter().filter_map(|&method| grid(method).into_iter().next());
        let top = best_of(candidates, &rows)?;
        Ok(CrossFit { model: Arc::new(layer.under(top.model, INPUTS)), held_out: top.held_out })
    }

    /// Lets a model of the columns kept take whole rows.
    pub fn on_all_columns(&self, fit: CrossFit) -> CrossFit {
        CrossFit { model: Arc::new(Narrowed { kept: self.kept.clone(), model: fit.model }), held_out: fit.held_out }
    }
}

fn folds(data: &Dataset) -> Folds {
    Folds::shuffled(data.rows(), FOLDS, SEED)
}

fn best_of(recipes: impl IntoIterator<Item = Box<dyn Learner>>, data: &Dataset) -> Result<CrossFit, FitError> {
    let folds = folds(data);
    let fits: Vec<_> = recipes.into_iter().map(|recipe| recipe.cross_fit(data, &folds, SEED)).try_collect()?;
    let error = |fit: &CrossFit| metrics::rmse(data.y(), fit.held_out.view());
    fits.into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).ok_or(FitError::TooFewRows)
}

#[derive(Debug)]
struct Narrowed {
    kept: Kept,
    model: Model,
}

impl Regressor for Narrowed {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.model.predict(self.kept.of_row(row).view())
    }
}
