//! The stacking engine: members, their held-out predictions, a chosen subset, and a meta-model on top.
//!
//! Members are fitted once, into a [`Layer`]. Choosing among them and fitting the meta-model then use only the
//! held-out predictions, so trying a subset refits no member, and no member is rewarded for memorising rows.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate};

use super::linear::convex_weights;
use super::{CrossFit, Dataset, FitError, Folds, Learner, Model, Normal, Regressor, metrics};

/// What a meta-model sees.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MetaInputs {
    /// The members' predictions.
    Predictions,
    /// The members' predictions, then the original features.
    PredictionsAndFeatures,
}

/// Fitted members, each with its held-out predictions for the same rows.
#[derive(Debug, Clone, Default)]
pub struct Layer {
    /// The members, in the order given.
    pub members: Vec<CrossFit>,
}

impl Layer {
    /// Cross-fits each recipe with a seed of its own.
    pub fn fit(recipes: &[&dyn Learner], data: &Dataset, folds: &Folds, seed: u64) -> Result<Self, FitError> {
        let members = recipes.iter().zip(0..).map(|(recipe, n)| recipe.cross_fit(data, folds, seed.wrapping_add(n)));
        Ok(Self { members: members.try_collect()? })
    }

    /// The members at these positions.
    pub fn subset(&self, positions: &[usize]) -> Self {
        Self { members: positions.iter().filter_map(|&position| self.members.get(position).cloned()).collect() }
    }

    /// Root mean squared error-based pruning (RMSEP): ranks the members by their error, and keeps as many of the
    /// best as give the mean with the least error.
    pub fn pruned(&self, truth: ArrayView1<f64>) -> Self {
        let error = |member: &&CrossFit| metrics::rmse(truth, member.held_out.view());
        let mut ranked = self.members.iter().sorted_by(|a, b| error(a).total_cmp(&error(b))).cloned().collect_vec();
        let mut sum = Array1::zeros(truth.len());
        let errors = ranked.iter().zip(1..).map(|(member, count)| {
            sum += &member.held_out;
            metrics::rmse(truth, (&sum / f64::from(count)).view())
        });
        let best = errors.position_min_by(f64::total_cmp).unwrap_or(0);
        ranked.truncate(best + 1);
        Self { members: ranked }
    }

    /// The subset with the least `loss`, out of all 2ⁿ - 1: for about ten members at most.
    pub fn best_subset(&self, mut loss: impl FnMut(&Self) -> Result<f64, FitError>) -> Result<Self, FitError> {
        let subsets = (0..self.members.len()).powerset().skip(1).map(|positions| self.subset(&positions));
        let scored: Vec<_> = subsets.map(|subset| loss(&subset).map(|loss| (loss, subset))).try_collect()?;
        scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, subset)| subset).ok_or(FitError::TooFewRows)
    }

    /// The plain mean of the members.
    pub fn mean(&self) -> CrossFit {
        self.weighted(&vec![1.0 / self.members.len() as f64; self.members.len()])
    }

    /// The weights, none negative and adding up to 1, under which the members' held-out errors are least.
    pub fn best_weights(&self, truth: ArrayView1<f64>) -> Vec<f64> {
        let error = |(row, member): (usize, usize)| truth[row] - self.members[member].held_out[row];
        convex_weights(Array2::from_shape_fn((truth.len(), self.members.len()), error).view()).to_vec()
    }

    /// A weighted sum of the members. Those of no weight are dropped, so that they cost nothing to predict.
    pub fn weighted(&self, weights: &[f64]) -> CrossFit {
        let kept = || self.members.iter().zip(weights.iter().copied()).filter(|&(_, weight)| weight != 0.0);
        CrossFit {
            model: Arc::new(WeightedSum(kept().map(|(member, weight)| (member.model.clone(), weight)).collect())),
            held_out: kept().map(|(member, weight)| &member.held_out * weight).reduce(|a, b| a + b).unwrap_or_default(),
        }
    }

    /// The rows that a meta-model learns from.
    pub fn meta_data(&self, data: &Dataset, inputs: MetaInputs) -> Result<Dataset, FitError> {
        let held_out = self.members.iter().map(|member| member.held_out.view().insert_axis(Axis(1)));
        let features = (inputs == MetaInputs::PredictionsAndFeatures).then(|| data.x());
        let columns: Vec<ArrayView2<f64>> = held_out.chain(features).collect();
        let x: Array2<f64> = concatenate(Axis(1), &columns).map_err(FitError::solver)?;
        Dataset::new(x, data.y().to_owned())
    }

    /// Puts a meta-model that was fitted to [`Self::meta_data`] on top of the members.
    pub fn under<M: ?Sized>(&self, meta: Arc<M>, inputs: MetaInputs) -> Stack<M> {
        Stack { members: self.members.iter().map(|member| member.model.clone()).collect(), inputs, meta }
    }
}

/// Members under a meta-model.
#[derive(Debug)]
pub struct Stack<M: ?Sized = dyn Regressor> {
    members: Vec<Model>,
    inputs: MetaInputs,
    meta: Arc<M>,
}

impl<M: ?Sized> Stack<M> {
    /// What the meta-model sees of a row.
    fn meta_row(&self, row: ArrayView1<f64>) -> Array1<f64> {
        let features = row.iter().copied().filter(|_| self.inputs == MetaInputs::PredictionsAndFeatures);
        self.members.iter().map(|member| member.predict(row)).chain(features).collect()
    }
}

impl<M: Regressor + ?Sized> Regressor for Stack<M> {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.meta.predict(self.meta_row(row).view())
    }

    fn distribution(&self, row: ArrayView1<f64>) -> Option<Normal> {
        self.meta.distribution(self.meta_row(row).view())
    }
}

/// The plain mean of some models.
pub fn mean_of(models: Vec<Model>) -> Model {
    let weight = 1.0 / models.len() as f64;
    Arc::new(WeightedSum(models.into_iter().map(|model| (model, weight)).collect()))
}

#[derive(Debug)]
struct WeightedSum(Vec<(Model, f64)>);

impl Regressor for WeightedSum {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.0.iter().map(|(member, weight)| weight * member.predict(row)).sum()
    }
}

/// A recipe fitted to a bootstrap sample of its rows.
#[derive(Debug, Clone, Copy)]
pub struct Bootstrapped<L>(pub L);

impl<L: Learner> Learner for Bootstrapped<L> {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        self.0.fit(&data.bootstrap(seed)?, seed)
    }
}
