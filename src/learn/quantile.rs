//! Linear quantile regression, by least squares that are reweighted in turn.

use ndarray::{Array1, ArrayView1, Axis, Zip};

use super::linear::solve_ridge;
use super::metrics::quantile;
use super::{Dataset, FitError};

const ROUNDS: usize = 8;
/// Residuals below this share of the median one count as that large, which keeps their weights finite.
const SMOOTHING: f64 = 0.3;

/// A line through the origin that about `share` of the targets lie below.
#[derive(Debug, Clone, Copy)]
pub struct QuantileLine {
    /// 0.5 gives the median.
    pub share: f64,
    /// The power of the residuals in the loss. 1 gives a true quantile, and more a steadier fit from few rows.
    pub power: f64,
    /// Pulls the line toward zero, as this many rows would.
    pub penalty: f64,
}

impl QuantileLine {
    /// A weight for each column, from rows that count as much as `importance` says.
    pub fn solve(&self, data: &Dataset, importance: ArrayView1<f64>) -> Result<Array1<f64>, FitError> {
        let scales = (importance.dot(&data.x().pow2()) / importance.sum()).mapv(|square| square.sqrt().max(1e-100));
        let x = &data.x() / &scales;
        let (mut weights, mut line) = (importance.to_owned(), Array1::zeros(data.columns()));
        for _ in 0..ROUNDS {
            weights /= weights.mean().unwrap_or(1.0);
            let weighted = &x * &weights.view().insert_axis(Axis(1));
            line = solve_ridge(weighted.t().dot(&x), data.y().dot(&weighted), self.penalty)?;
            let residuals = &data.y() - x.dot(&line);
            let sizes = residuals.abs();
            let usual = quantile(sizes.iter().copied(), 0.5).unwrap_or(0.0).max(0.1 * sizes.mean().unwrap_or(0.0));
            weights = Zip::from(&residuals).and(importance).map_collect(|&residual, &importance| {
                let side = if residual > 0.0 { self.share } else { 1.0 - self.share };
                importance * side * residual.abs().max(SMOOTHING * usual).max(1e-100).powf(self.power - 2.0)
            });
        }
        let line = line / scales;
        if line.iter().all(|weight| weight.is_finite()) { Ok(line) } else { Err(FitError::NotFinite) }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::learn::seeded;

    #[test]
    fn it_finds_the_quantiles_of_a_spread_that_grows_with_the_input() {
        let mut rng = seeded(0);
        let x = Array2::from_shape_simple_fn((4000, 1), || rng.random_range(1.0..10.0));
        let data = Dataset::new(x.clone(), x.column(0).mapv(|x| x * rng.random_range(0.0..1.0))).unwrap();
        for share in [0.5, 0.9] {
            let slope =
                QuantileLine { share, power: 1.0, penalty: 0.0 }.solve(&data, Array1::ones(4000).view()).unwrap();
            assert!((slope[0] - share).abs() < 0.05, "{share}: {slope}");
        }
    }
}
