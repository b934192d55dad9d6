//! How alike the targets of two rows are expected to be, and how that depends on the kernel's knobs.
//!
//! ```text
//! covariance(a, b) = size(a)·size(b)·(1 + r)·exp(-r) + Σⱼ effectⱼ·[aⱼ = bⱼ]
//!               r² = Σⱼ roughnessⱼ·(aⱼ - bⱼ)² + stepⱼ·[aⱼ ≠ bⱼ]
//! ```
//!
//! That is a Matérn 3/2 kernel. Steps and effects are for codes: columns with a few values, which may be names in
//! disguise, such as a solver's number. Size and noise follow a trend of their own, since runs are often erratic in
//! one corner and steady elsewhere.

use ndarray::{Array1, ArrayView1, ArrayView2, Zip};

/// Keeps the covariances invertible where the targets have no noise at all.
const MIN_NOISE: f64 = 1e-5;
/// The knobs that belong to no column.
const SHARED_KNOBS: usize = 2;
/// The knobs of each column.
const COLUMN_KNOBS: usize = 5;

/// What is believed of a knob before any row is seen. Knobs are logarithms, so every value is valid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prior {
    pub mean: f64,
    pub deviation: f64,
}

#[derive(Debug, Clone, Copy)]
struct Column {
    is_code: bool,
    roughness: f64,
    step: f64,
    effect: f64,
    size_slope: f64,
    noise_slope: f64,
}

/// A kernel over standardised columns.
#[derive(Debug, Clone)]
pub(super) struct Kernel {
    log_size: f64,
    log_noise_ratio: f64,
    columns: Vec<Column>,
}

/// What the kernel makes of one row and each of several others.
pub(super) struct Pairs {
    /// The Matérn part of the covariance.
    pub smooth: Array1<f64>,
    /// The slope of that part in `r²`.
    pub slope: Array1<f64>,
    /// The part that comes from sharing codes.
    pub effects: Array1<f64>,
}

impl Kernel {
    /// A prior for each knob, in the order that [`Self::new`] reads them, from each column's share of importance.
    pub fn priors(importances: ArrayView1<f64>) -> Vec<Prior> {
        let vague = |mean| Prior { mean, deviation: 2.5 };
        let flat = |deviation| Prior { mean: 0.0, deviation };
        let columns = importances.iter().flat_map(|share| {
            let roughness = (2.0 * share + 0.3 / importances.len() as f64).ln();
            [vague(roughness), vague(roughness - 0.7), vague(-4.0), flat(0.4), flat(0.4)]
        });
        [vague(0.0), vague(-2.0)].into_iter().chain(columns).collect()
    }

    pub fn new(knobs: &[f64], is_code: &[bool]) -> Self {
        let (columns, _) = knobs[SHARED_KNOBS..].as_chunks::<COLUMN_KNOBS>();
        let columns =
            columns.iter().zip(is_code).map(|(&[roughness, step, effect, size_slope, noise_slope], &is_code)| {
                let [roughness, step, effect] = [roughness, step, effect].map(f64::exp);
                Column { is_code, roughness, step, effect, size_slope, noise_slope }
            });
        Self { log_size: knobs[0], log_noise_ratio: knobs[1], columns: columns.collect() }
    }

    /// The deviation of the smooth part at a row.
    pub fn size(&self, row: ArrayView1<f64>) -> f64 {
        ((self.log_size + self.trend(row, |column| column.size_slope)) / 2.0).exp()
    }

    /// The variance of the noise at a row.
    pub fn noise(&self, row: ArrayView1<f64>) -> f64 {
        let ratio = (self.log_noise_ratio + self.trend(row, |column| column.noise_slope)).exp();
        MIN_NOISE + ratio * self.size(row).powi(2)
    }

    /// Size and noise are not extrapolated far: they level off three deviations from the mean.
    fn trend(&self, row: ArrayView1<f64>, slope: impl Fn(&Column) -> f64) -> f64 {
        self.columns.iter().zip(row).map(|(column, &value)| slope(column) * levelled(value)).sum()
    }

    /// `others` has a row for each column, which lets the loops run over adjacent numbers.
    pub fn pairs(&self, row: ArrayView1<f64>, others: ArrayView2<f64>, sizes: ArrayView1<f64>) -> Pairs {
        let mut smooth = Array1::<f64>::zeros(sizes.len());
        let (mut slope, mut effects) = (smooth.clone(), smooth.clone());
        for ((column, &value), others) in self.columns.iter().zip(row).zip(others.rows()) {
            let Column { roughness, step, effect, .. } = *column;
            smooth.zip_mut_with(&others, |square, other| *square += roughness * (other - value).powi(2));
            if column.is_code {
                smooth.zip_mut_with(&others, |square, &other| *square += if other == value { 0.0 } else { step });
                effects.zip_mut_with(&others, |sum, &other| *sum += if other == value { effect } else { 0.0 });
            }
        }
        let size = self.size(row);
        Zip::from(&mut smooth).and(&mut slope).and(sizes).for_each(|smooth, slope, other_size| {
            let distance = smooth.sqrt();
            let decayed = size * other_size * (-distance).exp();
            (*smooth, *slope) = (decayed * (1.0 + distance), -decayed / 2.0);
        });
        Pairs { smooth, slope, effects }
    }

    /// Adds to `gradient` the slope in each knob of `Σ weight·covariance(row, other)` over `pairs`, and of
    /// `noise_weight·noise(row)`.
    pub fn add_gradient(
        &self,
        gradient: &mut [f64],
        (row, others, pairs): (ArrayView1<f64>, ArrayView2<f64>, &Pairs),
        (weights, noise_weight): (ArrayView1<f64>, f64),
    ) {
        let (by_square, by_size) = (&weights * &pairs.slope, &weights * &pairs.smooth);
        let (all_sizes, by_noise) = (by_size.sum(), noise_weight * (self.noise(row) - MIN_NOISE));
        gradient[0] += all_sizes + by_noise;
        gradient[1] += by_noise;
        let (knobs, _) = gradient[SHARED_KNOBS..].as_chunks_mut::<COLUMN_KNOBS>();
        for (((knobs, column), &value), others) in knobs.iter_mut().zip(&self.columns).zip(row).zip(others.rows()) {
            let [roughness, step, effect, size_slope, noise_slope] = knobs;
            *roughness += column.roughness * by_square.dot(&others.mapv(|other| (other - value).powi(2)));
            if column.is_code {
                let same = others.mapv(|other| f64::from(other == value));
                *step += column.step * (by_square.sum() - by_square.dot(&same));
                *effect += column.effect * weights.dot(&same);
            }
            *size_slope += (all_sizes / 2.0 + by_noise) * levelled(value) + by_size.dot(&others.mapv(levelled)) / 2.0;
            *noise_slope += by_noise * levelled(value);
        }
    }
}

fn levelled(value: f64) -> f64 {
    value.clamp(-3.0, 3.0)
}
