//! A Gaussian process for what a trend leaves over: it learns which columns matter and where rows are erratic, and
//! falls back to zero away from the rows seen.

mod kernel;
mod rows;
mod tuning;

use ndarray::{Array1, ArrayView1, Axis};

use crate::learn::ranking::Kept;
use crate::learn::trees::{Forest, Randomness, Tree};
use crate::learn::{Dataset, FitError, Normal, Scaler, Scaling, metrics};
use kernel::Pairs;
use rows::Rows;

/// With more columns than this all rows are far apart, so only the most important are kept.
const MAX_COLUMNS: usize = 12;
/// Gives a first idea of which columns matter. Without one, tuning tends to take a sharp step for noise.
const SCOUT: Forest =
    Forest { randomness: Randomness::Both, trees: 40, tree: Tree { max_depth: 5, min_leaf: 3 }, column_share: 1.0 };

/// A fitted process. Fitting costs the cube of the rows, and a prediction their number.
#[derive(Debug, Clone)]
pub struct Kriging {
    kept: Kept,
    scaler: Scaler,
    /// The root mean square of the targets, which the kernel sees as 1.
    unit: f64,
    rows: Rows,
    weights: Array1<f64>,
}

impl Kriging {
    /// Fits the kernel and then the process. With it comes each row's prediction from all the others.
    pub fn fit(data: &Dataset, seed: u64) -> Result<(Self, Vec<Normal>), FitError> {
        let importances = SCOUT.importances(data, seed)?;
        let kept = Kept::most_important(&importances, f64::INFINITY, MAX_COLUMNS);
        let data = kept.of_data(data)?;
        let scaler = Scaler::fit(data.x(), Scaling::Logarithmic);
        let unit = metrics::rmse(data.y(), Array1::zeros(data.rows()).view()).max(1e-9);
        let data = Dataset::new(scaler.apply_all(data.x()), &data.y() / unit)?;
        let rows = Rows::new(tuning::tune(&data, kept.of_row(importances.view()).view(), seed)?, data.x());
        let factor = rows.factor(drop)?;
        let process = Self { kept, scaler, unit, rows, weights: factor.solve(data.y()) };

        let means = &data.y() - &process.weights / factor.inverse_diagonal();
        let left_out = means.iter().enumerate().map(|(index, &mean)| {
            let row = data.x().index_axis_move(Axis(0), index);
            let mut pairs = process.rows.pairs(row);
            pairs.smooth[index] = 0.0;
            process.prediction(mean, row, &pairs)
        });
        let left_out = left_out.collect();
        Ok((process, left_out))
    }

    /// The prediction for a row, which must be as wide as the training rows. Its deviation is rough: it tells
    /// hard rows from easy ones, but needs calibrating.
    pub fn predict(&self, row: ArrayView1<f64>) -> Normal {
        let row = self.scaler.apply(self.kept.of_row(row).view());
        let pairs = self.rows.pairs(row.view());
        self.prediction(pairs.smooth.dot(&self.weights) + pairs.effects.dot(&self.weights), row.view(), &pairs)
    }

    fn prediction(&self, mean: f64, row: ArrayView1<f64>, pairs: &Pairs) -> Normal {
        Normal { mean: self.unit * mean, deviation: self.unit * self.rows.unexplained(row, pairs).sqrt() }
    }
}
