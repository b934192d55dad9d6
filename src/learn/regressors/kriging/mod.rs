//! A Gaussian process for what a trend leaves over: it learns which columns matter and where rows are erratic, and
//! falls back to zero away from the rows seen.

mod kernel;
mod rows;
mod tuning;

use ndarray::{Array1, ArrayView1};

use crate::learn::{Dataset, FitError, Scaler, Scaling, metrics};
use kernel::Pairs;
use rows::Rows;

/// A fitted process. Fitting costs the cube of the rows, and a prediction their number.
#[derive(Debug, Clone)]
pub struct Kriging {
    scaler: Scaler,
    /// The root mean square of the targets, which the kernel sees as 1.
    unit: f64,
    rows: Rows,
    weights: Array1<f64>,
}

/// A target that is expected, and how far off it may be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    /// The best guess.
    pub mean: f64,
    /// A rough standard deviation. It tells hard rows from easy ones, but needs calibrating.
    pub deviation: f64,
}

/// For each training row, the prediction from all the others.
pub type LeftOut = Vec<Prediction>;

impl Kriging {
    /// Fits the kernel and then the process.
    pub fn fit(data: &Dataset, seed: u64) -> Result<(Self, LeftOut), FitError> {
        let scaler = Scaler::fit(data.x(), Scaling::Logarithmic);
        let unit = metrics::rmse(data.y(), Array1::zeros(data.rows()).view()).max(1e-9);
        let data = Dataset::new(scaler.apply_all(data.x()), &data.y() / unit)?;
        let rows = Rows::new(tuning::tune(&data, seed)?, data.x());
        let factor = rows.factor(drop)?;
        let process = Self { scaler, unit, rows, weights: factor.solve(data.y()) };

        let means = &data.y() - &process.weights / factor.inverse_diagonal();
        let left_out = means.iter().enumerate().map(|(index, &mean)| {
            let row = data.x().index_axis_move(ndarray::Axis(0), index);
            let mut pairs = process.rows.pairs(row);
            pairs.smooth[index] = 0.0;
            process.prediction(mean, row, &pairs)
        });
        let left_out = left_out.collect();
        Ok((process, left_out))
    }

    /// The prediction for a row, which must be as wide as the training rows.
    pub fn predict(&self, row: ArrayView1<f64>) -> Prediction {
        let row = self.scaler.apply(row);
        let pairs = self.rows.pairs(row.view());
        self.prediction(pairs.smooth.dot(&self.weights) + pairs.effects.dot(&self.weights), row.view(), &pairs)
    }

    fn prediction(&self, mean: f64, row: ArrayView1<f64>, pairs: &Pairs) -> Prediction {
        Prediction { mean: self.unit * mean, deviation: self.unit * self.rows.unexplained(row, pairs).sqrt() }
    }
}
