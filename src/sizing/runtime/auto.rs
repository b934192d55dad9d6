//! The `Auto` method: a trend that holds beyond the runs seen, and a process that corrects it among them.

use std::sync::Arc;

use itertools::{Itertools, izip};
use ndarray::ArrayView1;

use super::SEED;
use super::predictor::Fit;
use crate::learn::products::Products;
use crate::learn::regressors::{Kriging, PowerSum};
use crate::learn::stack::Layer;
use crate::learn::{Dataset, FitError, Folds, Learner, Model, Normal, Regressor};

/// The trend's members. Power sums bend to any exponent; products keep to whole ones, which a few runs can settle.
const TRENDS: [&dyn Learner; 5] = [
    &PowerSum { terms: 1 },
    &PowerSum { terms: 2 },
    &PowerSum { terms: 3 },
    &PowerSum { terms: 4 },
    &Products { max_terms: 4 },
];

const MIN_FOLDS: usize = 5;
/// Few rows cannot spare a fifth, and are cheap to fit: they get as many folds as make this many rows in all.
const FOLD_ROWS: usize = 200;
/// On few rows the best member is partly the luckiest, so even weights count as much as this many rows.
const EVEN_WEIGHT_ROWS: f64 = 8.0;

#[derive(Debug)]
struct Corrected {
    trend: Model,
    correction: Kriging,
}

impl Corrected {
    fn normal(&self, row: ArrayView1<f64>) -> Normal {
        let correction = self.correction.predict(row);
        Normal { mean: self.trend.predict(row) + correction.mean, ..correction }
    }
}

impl Regressor for Corrected {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.normal(row).mean
    }

    fn distribution(&self, row: ArrayView1<f64>) -> Option<Normal> {
        Some(self.normal(row))
    }
}

pub(super) fn fit(data: &Dataset) -> Result<Fit, FitError> {
    let folds = Folds::shuffled(data.rows(), MIN_FOLDS.max(FOLD_ROWS / data.rows()), SEED);
    let members = Layer::fit(&TRENDS, data, &folds, SEED)?;
    let trust = data.rows() as f64 / (data.rows() as f64 + EVEN_WEIGHT_ROWS);
    let weights = members.best_weights(data.y()).into_iter();
    let trend = members.weighted(&weights.map(|best| trust * best + (1.0 - trust) / TRENDS.len() as f64).collect_vec());
    let residuals = data.with_targets(&data.y() - trend.model.predict_all(data.x()))?;
    let (correction, left_out) = Kriging::fit(&residuals, SEED)?;
    // The correction's own errors would flatter it, as the trend beneath it has seen every row.
    let held_out = izip!(trend.held_out, left_out).map(|(trend, left)| Normal { mean: trend + left.mean, ..left });
    Ok(Fit { held_out: held_out.collect(), model: Arc::new(Corrected { trend: trend.model, correction }) })
}
