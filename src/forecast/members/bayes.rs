//! Naive Bayes: the coming level is the class that makes the latest samples likeliest, each taken by itself.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::WINDOW;
use crate::learn::FitError;

/// The classes hold equal shares of the series, so their priors are equal.
const CLASSES: usize = 10;
const LEAST_WINDOWS: usize = 3;
/// No class is narrower than this share of the series' variance.
const LEAST_VARIANCE: f64 = 1e-4;

#[derive(Debug, Clone)]
struct Class {
    level: f64,
    means: Array1<f64>,
    variances: Array1<f64>,
}

#[derive(Debug, Clone)]
pub(in crate::forecast) struct NaiveBayes(Vec<Class>);

impl NaiveBayes {
    pub(super) fn fit(values: &[f64], horizon: usize) -> Result<Self, FitError> {
        let outcome = |window: &[f64]| window[WINDOW + horizon - 1];
        let windows =
            values.windows(WINDOW + horizon).sorted_by(|a, b| outcome(a).total_cmp(&outcome(b))).collect_vec();
        let least_variance = LEAST_VARIANCE * ArrayView1::from(values).var(0.0);
        let class = |windows: &[&[f64]]| {
            let x = Array2::from_shape_fn((windows.len(), WINDOW), |(row, lag)| windows[row][lag]);
            Some(Class {
                level: outcome(windows[windows.len() / 2]),
                means: x.mean_axis(Axis(0))?,
                variances: x.var_axis(Axis(0), 0.0) + least_variance,
            })
        };
        let classes = windows.chunks(windows.len().div_ceil(CLASSES).max(LEAST_WINDOWS)).filter_map(class).collect();
        if least_variance > 0.0 { Ok(Self(classes)) } else { Err(FitError::TooFewRows) }
    }

    pub(super) fn forecast(&self, window: ArrayView1<f64>) -> Option<f64> {
        let surprise =
            |Class { means, variances, .. }: &Class| ((&window - means).pow2() / variances + variances.ln()).sum();
        let scored = self.0.iter().map(|class| (surprise(class), class.level));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, level)| level)
    }
}
