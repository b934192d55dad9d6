//! A node's indexes as one score from 0 to 1.

use itertools::Itertools;
use ndarray::{Array1, ArrayView1, Axis};

use super::{Criterion, Index};

/// The weights of the indexes that there are. A row holds a value from 0 to 1 for each of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Scorer {
    indexes: Vec<Index>,
    weights: Array1<f64>,
}

impl Scorer {
    /// Shares the weights of all ten among those `present`.
    pub fn new(weights: &Array1<f64>, present: &[Index]) -> Self {
        let weights: Array1<f64> = present.iter().map(|&index| weights[index as usize]).collect();
        Self { indexes: present.to_vec(), weights: &weights / weights.sum() }
    }

    /// Each index with its weight.
    pub fn weights(&self) -> impl Iterator<Item = (Index, f64)> {
        self.indexes.iter().copied().zip(self.weights.iter().copied())
    }

    /// The indexes that it lacks.
    pub fn missing(&self) -> impl Iterator<Item = Index> {
        Index::ALL.into_iter().filter(|index| !self.indexes.contains(index))
    }

    /// The load.
    pub fn score(&self, row: ArrayView1<f64>) -> f64 {
        self.weights.dot(&row)
    }

    /// For each criterion that has any, the positions of its indexes and their weights within it.
    pub(super) fn criteria(&self) -> impl Iterator<Item = (Vec<usize>, Array1<f64>)> {
        let columns = Criterion::ALL
            .map(|criterion| self.indexes.iter().positions(|it| it.criterion() == criterion).collect_vec());
        columns.into_iter().filter(|columns| !columns.is_empty()).map(|columns| {
            let weights = self.weights.select(Axis(0), &columns);
            (columns, &weights / weights.sum())
        })
    }
}
