//! Least squares that grows a column at a time, so that trying a column costs one pass for each column taken.

use ndarray::Array1;

/// A column that keeps less than this share of its square, once those taken are removed from it, is one of them.
const DEPENDENT: f64 = 1e-9;

/// Orthonormal columns, and the part of the target that they leave.
#[derive(Debug, Clone)]
pub(super) struct Basis {
    columns: Vec<Array1<f64>>,
    residual: Array1<f64>,
    error: f64,
}

impl Basis {
    pub(super) fn new(target: Array1<f64>) -> Self {
        Self { columns: Vec::new(), error: target.dot(&target), residual: target }
    }

    pub(super) fn residual(&self) -> &Array1<f64> {
        &self.residual
    }

    /// The sum of squared errors.
    pub(super) fn error(&self) -> f64 {
        self.error
    }

    /// The error if this column were taken too, and whether its coefficient would be negative.
    pub(super) fn try_column(&self, column: &Array1<f64>) -> Option<(f64, bool)> {
        let square = column.dot(column);
        let new = square - self.columns.iter().map(|taken| taken.dot(column).powi(2)).sum::<f64>();
        let along = self.residual.dot(column);
        (new > DEPENDENT * square).then(|| ((self.error - along * along / new).max(0.0), along < 0.0))
    }

    pub(super) fn take(&mut self, mut column: Array1<f64>) {
        let square = column.dot(&column);
        for taken in &self.columns {
            column.scaled_add(-taken.dot(&column), taken);
        }
        let new = column.dot(&column);
        if new > DEPENDENT * square {
            column /= new.sqrt();
            self.residual.scaled_add(-self.residual.dot(&column), &column);
            self.error = self.residual.dot(&self.residual);
            self.columns.push(column);
        }
    }
}
