//! The default method: formulas and forests, corrected by similar runs and weighted by their held-out errors.
//!
//! The corrections take in each run as it finishes, so a repeat of it is sized well before the next refit.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate};

use super::bases::{Bases, Predictions};
use super::neighbours::{Neighbours, Surroundings};
use super::{Doubts, Forecast};
use crate::learn::linear::convex_weights;
use crate::learn::trees::{Forest, Grove, Randomness, Tree};
use crate::learn::{Dataset, FitError, Regressor, Scaler, Scaling};

/// Each base as it is, and then each corrected by its residuals on the closest runs.
const MEMBERS: usize = 6;

/// How far apart time alone sets the oldest run and the newest, where parameters set two runs about 1.4 apart.
const AGEING: f64 = 0.3;

/// A peak below its forecast says less about the risk nearby than one above, and counts for this share of its error.
const OVERESTIMATE_SHARE: f64 = 0.4;

/// Learns how large the misses are, from the columns and the forecast.
const DIFFICULTY: Forest =
    Forest { randomness: Randomness::Both, trees: 12, tree: Tree { max_depth: 8, min_leaf: 3 }, column_share: 0.6 };

/// What is known of one run.
#[derive(Debug, Clone)]
struct Known {
    residuals: Predictions,
    /// The size of the blend's error.
    miss: f64,
}

impl Known {
    fn new(predictions: Predictions, truth: f64, error: f64) -> Self {
        let miss = if error > 0.0 { error } else { -OVERESTIMATE_SHARE * error.exp_m1() };
        Self { residuals: predictions.map(|predicted| truth - predicted), miss }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Auto {
    scaler: Scaler,
    bases: Bases,
    /// How far apart one deviation of each column, and one place in the history, set two runs.
    stretches: Array1<f64>,
    pace: f64,
    neighbours: Neighbours,
    known: Vec<Known>,
    weights: Array1<f64>,
    difficulty: Option<Grove>,
}

impl Auto {
    pub(super) fn fit(data: &Dataset, earlier: Option<&Self>, seed: u64) -> Result<Self, FitError> {
        let scaler = Scaler::fit(data.x(), Scaling::Logarithmic);
        let scaled = Dataset::new(scaler.apply_all(data.x()), data.y().to_owned())?;
        let (bases, held_out) = Bases::fit(data, &scaled, earlier.map(|auto| &auto.bases), seed)?;
        let known = |errors: Array1<f64>| {
            let runs = itertools::izip!(&held_out, data.y(), errors);
            runs.map(|(&predictions, &truth, error)| Known::new(predictions, truth, error)).collect_vec()
        };
        let mut auto = Self {
            scaler,
            stretches: bases.relevance().mapv(f64::sqrt),
            bases,
            pace: AGEING / data.rows() as f64,
            neighbours: Neighbours::new(data.columns() + 1),
            known: known(Array1::zeros(data.rows())),
            weights: Array1::zeros(MEMBERS),
            difficulty: None,
        };
        let points = (0..data.rows()).map(|n| auto.point(scaled.x().row(n), n)).collect_vec();
        points.iter().for_each(|point| auto.neighbours.push(point));
        let mut errors = Array2::zeros((data.rows(), MEMBERS));
        for (n, mut errors) in errors.rows_mut().into_iter().enumerate() {
            errors.assign(&(data.y()[n] - auto.members(held_out[n], &auto.neighbours.around(&points[n], Some(n)))));
        }
        auto.weights = convex_weights(errors.view());
        auto.known = known(errors.dot(&auto.weights));
        let forecasts = (&data.y() - errors.dot(&auto.weights)).insert_axis(Axis(1));
        let misses = auto.known.iter().map(|known| known.miss).collect();
        auto.difficulty =
            Some(DIFFICULTY.grow(&Dataset::new(concatenate![Axis(1), scaled.x(), forecasts], misses)?, seed));
        Ok(auto)
    }

    pub(super) fn forecast(&self, row: ArrayView1<f64>) -> Forecast {
        let scaled = self.scaler.apply(row);
        let around = self.neighbours.around(&self.point(scaled.view(), self.known.len()), None);
        let members = self.members(self.bases.predict(row, scaled.view()), &around);
        let mean = members.dot(&self.weights);
        let with_mean: Array1<f64> = scaled.iter().copied().chain([mean]).collect();
        let doubts = Doubts {
            regional: self.difficulty.as_ref().map_or(0.0, |forest| forest.predict(with_mean.view()).powi(2)),
            nearby: around.average(|at| self.known[at].miss).powi(2),
            disagreement: members.mapv(|member| (member - mean).powi(2)).dot(&self.weights),
            ..Doubts::default()
        };
        Forecast { mean, doubts }
    }

    pub(super) fn remember(&mut self, row: ArrayView1<f64>, truth: f64, error: f64) {
        let scaled = self.scaler.apply(row);
        self.neighbours.push(&self.point(scaled.view(), self.known.len()));
        self.known.push(Known::new(self.bases.predict(row, scaled.view()), truth, error));
    }

    fn point(&self, scaled: ArrayView1<f64>, position: usize) -> Vec<f32> {
        let parameters = scaled.iter().zip(&self.stretches).map(|(value, stretch)| value * stretch);
        parameters.chain([self.pace * position as f64]).map(|at| at as f32).collect()
    }

    fn members(&self, predictions: Predictions, around: &Surroundings) -> Array1<f64> {
        let correction = |base: usize| around.interpolate(|at| self.known[at].residuals[base]);
        let corrected = predictions.iter().enumerate().map(|(base, predicted)| predicted + correction(base));
        predictions.into_iter().chain(corrected).collect()
    }
}
