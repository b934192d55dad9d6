//! Regression trees and forests of them.
//!
//! Sizing refits forests hundreds of times in a replay, and needs each row's out-of-bag prediction. Those two needs
//! are why the trees are grown here and not by a library.

mod grow;

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array1, ArrayView1};
use rand::{Rng, RngExt};

use self::grow::{Grower, Nodes};
use super::{Dataset, FitError, Learner, Model, Regressor, seeded};

/// One tree that takes the best split each time, and the limits on each tree of a [`Forest`].
#[derive(Debug, Clone, Copy)]
pub struct Tree {
    /// The most splits between the root and a leaf.
    pub max_depth: u16,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
}

impl Learner for Tree {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let alone = Forest { randomness: Randomness::Rows, trees: 1, tree: *self, column_share: 1.0 };
        Ok(Arc::new(Grower::new(&alone, data).grow(&mut (0..data.rows()).collect_vec(), &mut seeded(seed))))
    }
}

/// What makes the trees of a forest differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Randomness {
    /// Each tree sees a bootstrap sample: a random forest.
    Rows,
    /// Each split's threshold is drawn at random: extra trees.
    Thresholds,
    /// Extra trees, each on its own half of the rows: the quickest to grow.
    Both,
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
    /// Grows the trees.
    pub fn grow(&self, data: &Dataset, seed: u64) -> Grove {
        let mut rng = seeded(seed);
        let mut grower = Grower::new(self, data);
        let (mut sums, mut votes) = (Array1::<f64>::zeros(data.rows()), Array1::<f64>::zeros(data.rows()));
        let mut trees = Vec::new();
        for _ in 0..self.trees.max(1) {
            let mut rows = self.sample(data.rows(), &mut rng);
            let tree = grower.grow(&mut rows, &mut rng);
            let mut unseen = vec![true; data.rows()];
            rows.into_iter().for_each(|row| unseen[row] = false);
            for row in unseen.into_iter().positions(|unseen| unseen) {
                sums[row] += tree.predict(data.x().row(row));
                votes[row] += 1.0;
            }
            trees.push(tree);
        }
        let mean = data.y().mean().unwrap_or(0.0);
        sums.zip_mut_with(&votes, |sum, &votes| *sum = if votes > 0.0 { *sum / votes } else { mean });
        Grove { gains: grower.into_gains() / trees.len() as f64, trees, out_of_bag: sums }
    }

    /// Each column's share of the error that the splits of this forest remove.
    pub fn importances(&self, data: &Dataset, seed: u64) -> Result<Array1<f64>, FitError> {
        let gains = self.grow(data, seed).gains;
        let total = gains.sum();
        if total.is_finite() { Ok(gains / total.max(f64::MIN_POSITIVE)) } else { Err(FitError::NotFinite) }
    }

    fn sample(&self, rows: usize, rng: &mut impl Rng) -> Vec<usize> {
        match self.randomness {
            Randomness::Rows => (0..rows).map(|_| rng.random_range(0..rows)).collect(),
            Randomness::Thresholds => (0..rows).collect(),
            Randomness::Both => rand::seq::index::sample(rng, rows, rows.div_ceil(2)).into_vec(),
        }
    }
}

impl Learner for Forest {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        Ok(Arc::new(self.grow(data, seed)))
    }
}

/// A grown forest.
#[derive(Debug, Clone)]
pub struct Grove {
    trees: Vec<Nodes>,
    /// For each row, the mean of the trees that did not see it, or the mean target where all did.
    pub out_of_bag: Array1<f64>,
    /// For each column, the squared error that its splits remove in the average tree.
    pub gains: Array1<f64>,
}

impl Regressor for Grove {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.trees.iter().map(|tree| tree.predict(row)).sum::<f64>() / self.trees.len() as f64
    }
}
