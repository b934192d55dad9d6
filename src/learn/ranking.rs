//! Narrows rows to the columns that matter most.

use itertools::Itertools;
use ndarray::{Array1, ArrayView1, Axis};

use super::{Dataset, FitError};

/// Some of a row's columns.
#[derive(Debug, Clone)]
pub struct Kept(Vec<usize>);

impl Kept {
    /// The most important columns, up to `limit` of them, that between them hold `share` of the importance.
    pub fn most_important(importances: &Array1<f64>, share: f64, limit: usize) -> Self {
        let ranked = (0..importances.len()).sorted_by(|&a, &b| importances[b].total_cmp(&importances[a]));
        let mut held = 0.0;
        let enough = ranked.take_while_inclusive(|&column| {
            held += importances[column];
            held < share
        });
        Self(enough.take(limit).sorted().collect())
    }

    /// These columns of every row.
    pub fn of_data(&self, data: &Dataset) -> Result<Dataset, FitError> {
        Dataset::new(data.x().select(Axis(1), &self.0), data.y().to_owned())
    }

    /// These columns of one row.
    pub fn of_row(&self, row: ArrayView1<f64>) -> Array1<f64> {
        self.0.iter().map(|&column| row[column]).collect()
    }
}
