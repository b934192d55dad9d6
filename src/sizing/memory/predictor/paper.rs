//! The model of "A Probabilistic Prediction Approach for Memory Resource of Complex System Simulation in Cloud
//! Computing Environment", and the five that it is compared with.
//!
//! All learn the logarithm of the peak from standardised features. The paper also smooths away outliers in its
//! monitoring samples. Parameters are exact and an outlying peak is what kills a run, so nothing here is smoothed.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{ArrayView1, Axis};

use super::{Doubts, Forecast};
use crate::learn::gaussian_process::{GaussianProcess, Kernel};
use crate::learn::linear::Ridge;
use crate::learn::network::{Activation, BackPropagation};
use crate::learn::stack::{Bootstrapped, Layer, MetaInputs, mean_of};
use crate::learn::trees::{Forest, Randomness, Tree};
use crate::learn::{Dataset, FitError, Folds, Learner, Model, Normal, Regressor, Scaled, Scaling, metrics};
use crate::sizing::memory::Method;

/// Each fold holds out a fifth of the rows, as the paper's validation set does.
const FOLDS: usize = 5;

/// The paper's choices: five forests and five networks, under a squared exponential kernel.
pub const STACK: Stacking = Stacking { members: 10, kernel: Kernel::SquaredExponential };

const TREE: Tree = Tree { max_depth: 12, min_leaf: 1 };
const FOREST: Forest = Forest { randomness: Randomness::Rows, trees: 20, tree: TREE, column_share: 0.5 };
const NETWORK: Scaled<BackPropagation> = Scaled(
    Scaling::Standard,
    BackPropagation { hidden: &[16], activation: Activation::Tanh, rate: 0.03, penalty: 1e-4, batch: 32, steps: 400 },
);
const PROCESS: Scaled<GaussianProcess> = Scaled(Scaling::Standard, GaussianProcess(STACK.kernel));

/// The recipe of any method but `Auto`.
pub fn recipe(method: Method) -> Option<Box<dyn Learner>> {
    match method {
        Method::Auto => None,
        Method::Stack => Some(Box::new(STACK)),
        Method::RandomForest => Some(Box::new(Forest { trees: 50, ..FOREST })),
        Method::Bpnn => Some(Box::new(NETWORK)),
        Method::Gpr => Some(Box::new(PROCESS)),
        Method::Bagging => Some(Box::new(Bagging)),
        Method::Reap => Some(Box::new(Reap)),
    }
}

/// Forests and networks on bootstrap samples, pruned by RMSEP, under a Gaussian process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stacking {
    /// Forests and networks in turn, before pruning.
    pub members: usize,
    /// The kernel of the process.
    pub kernel: Kernel,
}

impl Stacking {
    /// The first layer. A smaller stack's is the start of a larger one's.
    pub fn layer(&self, data: &Dataset, seed: u64) -> Result<Layer, FitError> {
        let pair: [&dyn Learner; 2] = [&Bootstrapped(FOREST), &Bootstrapped(NETWORK)];
        let recipes = pair.into_iter().cycle().take(self.members).collect_vec();
        Layer::fit(&recipes, data, &Folds::shuffled(data.rows(), FOLDS, seed), seed)
    }

    /// Prunes the first [`Self::members`] of a layer, and fits the process to their held-out predictions.
    pub fn on(&self, layer: &Layer, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let kept = layer.subset(&(0..self.members).collect_vec()).pruned(data.y());
        let process = Scaled(Scaling::Standard, GaussianProcess(self.kernel));
        let meta = process.fit(&kept.meta_data(data, MetaInputs::Predictions)?, seed)?;
        Ok(Arc::new(kept.under(meta, MetaInputs::Predictions)))
    }
}

impl Learner for Stacking {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        self.on(&self.layer(data, seed)?, data, seed)
    }
}

struct Bagging;

impl Learner for Bagging {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let recipes: [&dyn Learner; 3] = [&FOREST, &NETWORK, &PROCESS];
        let members = recipes.iter().zip(seed..).map(|(recipe, seed)| recipe.fit(&data.bootstrap(seed)?, seed));
        Ok(mean_of(members.try_collect()?))
    }
}

/// The paper only cites REAP. Here it is the columns that a forest finds useful, and then the subset of five
/// regressors whose mean has the least held-out error.
struct Reap;

impl Learner for Reap {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let shares = FOREST.importances(data, seed)?;
        let columns = shares.iter().positions(|&share| share >= 0.1 * shares.mean().unwrap_or(0.0)).collect_vec();
        let data = Dataset::new(data.x().select(Axis(1), &columns), data.y().to_owned())?;
        let line = Scaled(Scaling::Standard, Ridge { penalty: 0.1 });
        let recipes: [&dyn Learner; 5] = [&line, &TREE, &FOREST, &NETWORK, &PROCESS];
        let layer = Layer::fit(&recipes, &data, &Folds::shuffled(data.rows(), FOLDS, seed), seed)?;
        let best = layer.best_subset(|subset| Ok(metrics::rmse(data.y(), subset.mean().held_out.view())))?;
        Ok(Arc::new(Selected { columns, model: best.mean().model }))
    }
}

#[derive(Debug)]
struct Selected {
    columns: Vec<usize>,
    model: Model,
}

impl Regressor for Selected {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.model.predict(row.select(Axis(0), &self.columns).view())
    }
}

/// A fitted recipe that can tell its own error.
#[derive(Debug, Clone)]
pub struct Paper {
    model: Model,
    /// For models without a deviation of their own, that of a validation fold.
    validated: f64,
}

impl From<Model> for Paper {
    /// For a model with a deviation of its own.
    fn from(model: Model) -> Self {
        Self { model, validated: 0.0 }
    }
}

impl Paper {
    pub fn fit(recipe: &dyn Learner, data: &Dataset, seed: u64) -> Result<Self, FitError> {
        let model = recipe.fit(data, seed)?;
        if model.distribution(data.x().row(0)).is_some() {
            return Ok(model.into());
        }
        let (train, test) = Folds::shuffled(data.rows(), FOLDS, seed).splits().next().ok_or(FitError::TooFewRows)?;
        let test = data.select(&test)?;
        let predicted = recipe.fit(&data.select(&train)?, seed)?.predict_all(test.x());
        Ok(Self { model, validated: metrics::rmse(test.y(), predicted.view()) })
    }

    pub fn distribution(&self, row: ArrayView1<f64>) -> Normal {
        let validated = || Normal { mean: self.model.predict(row), deviation: self.validated };
        self.model.distribution(row).unwrap_or_else(validated)
    }

    pub(super) fn forecast(&self, row: ArrayView1<f64>) -> Forecast {
        let Normal { mean, deviation } = self.distribution(row);
        Forecast { mean, doubts: Doubts { nearby: deviation * deviation, ..Doubts::default() } }
    }
}
