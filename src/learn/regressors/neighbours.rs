//! Nearest neighbours.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{ArrayView1, Zip};

use crate::learn::{Dataset, FitError, Learner, Model, Regressor};

/// The mean target of the nearest rows, by Euclidean distance.
#[derive(Debug, Clone, Copy)]
pub struct Neighbours {
    /// How many rows are averaged; all of them where there are fewer.
    pub count: usize,
}

impl Learner for Neighbours {
    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Model, FitError> {
        Ok(Arc::new(Memorised { data: data.clone(), count: self.count.clamp(1, data.rows()) }))
    }
}

#[derive(Debug)]
struct Memorised {
    data: Dataset,
    count: usize,
}

impl Regressor for Memorised {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let square = |other| Zip::from(row).and(other).fold(0.0, |sum, a: &f64, b: &f64| sum + (a - b).powi(2));
        let x = self.data.x();
        let rows = x.rows().into_iter().map(square).zip(self.data.y());
        let nearest = rows.k_smallest_by(self.count, |a, b| a.0.total_cmp(&b.0));
        nearest.map(|(_, target)| target).sum::<f64>() / self.count as f64
    }
}
