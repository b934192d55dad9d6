//! Brings columns to a common scale for the learners that need one.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Zip};

use super::{Dataset, FitError, Learner, Model, Normal, Regressor};

/// How columns are prepared. Both ways end with mean 0 and deviation 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scaling {
    /// Columns keep their shape.
    Standard,
    /// Columns with no negative value go on a logarithmic scale first.
    Logarithmic,
}

/// The scaling of one column.
#[derive(Debug, Clone, Copy)]
struct ColumnScale {
    /// On a logarithmic scale, values below this are raised to it, which gives zero a place.
    log_floor: Option<f64>,
    mean: f64,
    deviation: f64,
}

impl ColumnScale {
    fn fit(column: ArrayView1<f64>, scaling: Scaling) -> Self {
        let smallest_positive = column.iter().copied().filter(|&value| value > 0.0).reduce(f64::min);
        let logarithmic = scaling == Scaling::Logarithmic && column.iter().all(|&value| value >= 0.0);
        let log_floor = smallest_positive.filter(|_| logarithmic).map(|smallest| smallest / 16.0);
        let unscaled = Self { log_floor, mean: 0.0, deviation: 1.0 };
        let values = column.mapv(|value| unscaled.apply(value));
        let (mean, deviation) = (values.mean().unwrap_or(0.0), values.std(0.0));
        // Rounding leaves a constant column a tiny deviation, which must not be blown up to 1.
        let varies = deviation > 1e-12 * mean.abs();
        Self { log_floor, mean, deviation: if varies { deviation } else { mean.abs().max(1.0) } }
    }

    fn apply(&self, value: f64) -> f64 {
        (self.log_floor.map_or(value, |floor| value.max(floor).ln()) - self.mean) / self.deviation
    }
}

/// The scaling of each column of a matrix.
#[derive(Debug, Clone)]
pub struct Scaler {
    columns: Array1<ColumnScale>,
}

impl Scaler {
    /// Learns each column's scale from at least one row.
    pub fn fit(x: ArrayView2<f64>, scaling: Scaling) -> Self {
        Self { columns: x.columns().into_iter().map(|column| ColumnScale::fit(column, scaling)).collect() }
    }

    /// Scales one row.
    pub fn apply(&self, row: ArrayView1<f64>) -> Array1<f64> {
        Zip::from(row).and(&self.columns).map_collect(|&value, scale| scale.apply(value))
    }

    /// Scales every row.
    pub fn apply_all(&self, x: ArrayView2<f64>) -> Array2<f64> {
        Zip::from(x).and_broadcast(&self.columns).map_collect(|&value, scale| scale.apply(value))
    }
}

/// A recipe that sees scaled columns and a standardised target, and predicts in the original units.
#[derive(Debug, Clone, Copy)]
pub struct Scaled<L>(pub Scaling, pub L);

impl<L: Learner> Learner for Scaled<L> {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let scaler = Scaler::fit(data.x(), self.0);
        let target = ColumnScale::fit(data.y(), Scaling::Standard);
        let scaled = Dataset::new(scaler.apply_all(data.x()), data.y().mapv(|value| target.apply(value)))?;
        Ok(Arc::new(ScaledModel { scaler, target, inner: self.1.fit(&scaled, seed)? }))
    }
}

#[derive(Debug)]
struct ScaledModel {
    scaler: Scaler,
    target: ColumnScale,
    inner: Model,
}

impl Regressor for ScaledModel {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.target.mean + self.target.deviation * self.inner.predict(self.scaler.apply(row).view())
    }

    fn distribution(&self, row: ArrayView1<f64>) -> Option<Normal> {
        let Normal { mean, deviation } = self.inner.distribution(self.scaler.apply(row).view())?;
        let unit = self.target.deviation;
        Some(Normal { mean: self.target.mean + unit * mean, deviation: unit * deviation })
    }
}
