//! Checked training rows, and ways to divide them.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{FitError, Model, seeded};

/// Features and a target for each row: finite, with at least one row and one column.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    x: Array2<f64>,
    y: Array1<f64>,
}

impl Dataset {
    /// Checks the rows once, so that no learner has to.
    pub fn new(x: Array2<f64>, y: Array1<f64>) -> Result<Self, FitError> {
        if x.nrows() != y.len() {
            Err(FitError::Mismatch { rows: x.nrows(), targets: y.len() })
        } else if x.is_empty() {
            Err(FitError::TooFewRows)
        } else if x.iter().chain(&y).all(|value| value.is_finite()) {
            Ok(Self { x, y })
        } else {
            Err(FitError::NotFinite)
        }
    }

    /// The features, a row for each example.
    pub fn x(&self) -> ArrayView2<'_, f64> {
        self.x.view()
    }

    /// The targets.
    pub fn y(&self) -> ArrayView1<'_, f64> {
        self.y.view()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.y.len()
    }

    /// The number of features.
    pub fn columns(&self) -> usize {
        self.x.ncols()
    }

    /// The same features with other targets.
    pub fn with_targets(&self, y: Array1<f64>) -> Result<Self, FitError> {
        Self::new(self.x.clone(), y)
    }

    /// The given rows, in that order. Each index must be below [`Self::rows`].
    pub fn select(&self, rows: &[usize]) -> Result<Self, FitError> {
        Self::new(self.x.select(Axis(0), rows), self.y.select(Axis(0), rows))
    }

    /// As many rows again, drawn with replacement.
    pub fn bootstrap(&self, seed: u64) -> Result<Self, FitError> {
        let mut rng = seeded(seed);
        self.select(&(0..self.rows()).map(|_| rng.random_range(0..self.rows())).collect::<Vec<_>>())
    }

    /// All the rows if there are at most `limit`, else that many drawn without replacement.
    pub fn at_most(&self, limit: usize, seed: u64) -> Result<Self, FitError> {
        if self.rows() <= limit {
            return Ok(self.clone());
        }
        self.select(&rand::seq::index::sample(&mut seeded(seed), self.rows(), limit).into_vec())
    }
}

/// A division of rows into folds, each to be predicted from the rest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folds {
    fold_of_row: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Deals shuffled rows into `count` folds, or one fold a row where there are fewer rows.
    pub fn shuffled(rows: usize, count: usize, seed: u64) -> Self {
        let count = count.min(rows).max(1);
        let mut fold_of_row: Vec<usize> = (0..rows).map(|row| row % count).collect();
        fold_of_row.shuffle(&mut seeded(seed));
        Self { fold_of_row, count }
    }

    /// For each fold, the rows outside it and the rows in it.
    pub fn splits(&self) -> impl Iterator<Item = (Vec<usize>, Vec<usize>)> {
        (0..self.count).map(|fold| (0..self.fold_of_row.len()).partition(|&row| self.fold_of_row[row] != fold))
    }

    /// Predicts each fold with the model that `fit` makes from the other folds.
    pub fn predict(
        &self,
        data: &Dataset,
        mut fit: impl FnMut(&Dataset) -> Result<Model, FitError>,
    ) -> Result<Array1<f64>, FitError> {
        if self.fold_of_row.len() != data.rows() {
            return Err(FitError::Mismatch { rows: self.fold_of_row.len(), targets: data.rows() });
        }
        let mut held_out = Array1::zeros(data.rows());
        for (train, test) in self.splits() {
            let model = fit(&data.select(&train)?)?;
            for row in test {
                held_out[row] = model.predict(data.x.row(row));
            }
        }
        if held_out.iter().all(|value| value.is_finite()) { Ok(held_out) } else { Err(FitError::NotFinite) }
    }
}
