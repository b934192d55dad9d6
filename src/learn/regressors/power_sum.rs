//! A sum of power laws, such as `a + b·size/cores + c·cores`.
//!
//! Programs spend their time in phases, and each phase scales with some powers of the inputs. A model of that form
//! keeps working far beyond the rows seen, where trees and neighbours go flat.

use std::sync::Arc;

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::learn::linear::Ridge;
use crate::learn::metrics::quantile;
use crate::learn::{Dataset, FitError, Learner, Model, Regressor, Scaler, Scaling, seeded};

const MAX_STEPS: usize = 40;
/// How often a step that does harm is damped and tried again before the fit counts as done.
const MAX_TRIES: usize = 8;
/// The fit is done when a step gains less log-likelihood than this.
const MIN_GAIN: f64 = 0.02;
/// Errors follow Student's t with this many degrees of freedom, so that a few stalled runs bend nothing.
const FREEDOM: f64 = 4.0;
/// The penalty on an exponent is its magnitude, rounded off within this of zero to give it a slope there.
const ROUNDING: f64 = 0.01;

/// Fits `ln Σₖ aₖ·Πⱼ xⱼ^wₖⱼ` to targets that are logarithms, with as few exponents as the rows support.
///
/// A column with negative values enters as `exp(w·x)`.
#[derive(Debug, Clone, Copy)]
pub struct PowerSum {
    /// One term is a power law. The second starts as a constant cost, and any more start at random.
    pub terms: usize,
}

impl Learner for PowerSum {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let scaler = Scaler::fit(data.x(), Scaling::Logarithmic);
        let logs = Dataset::new(scaler.apply_all(data.x()), data.y().to_owned())?;
        let mut x = Array2::ones((data.rows(), 1 + data.columns()));
        x.slice_mut(s![.., 1..]).assign(&logs.x());
        let weights = descend(x.view(), data.y(), self.start(&logs, seed)?)?;
        Ok(Arc::new(Terms { scaler, weights }))
    }
}

impl PowerSum {
    /// A row for each term: the logarithm of its factor, then its exponents.
    fn start(&self, logs: &Dataset, seed: u64) -> Result<Array2<f64>, FitError> {
        let law = Ridge { penalty: 0.1 }.solve(logs)?;
        let mut random = seeded(seed);
        let least = logs.y().fold(f64::INFINITY, |least, &y| least.min(y));
        Ok(Array2::from_shape_fn((self.terms.max(1), 1 + logs.columns()), |place| match place {
            (0, 0) => law.intercept - 0.3,
            (0, column) => law.weights[column - 1],
            (1, 0) => least - 0.7,
            (1, _) => 0.0,
            (_, 0) => law.intercept - 1.8,
            (_, column) => 0.6 * law.weights[column - 1] + 0.15 * random.sample::<f64, _>(StandardNormal),
        }))
    }
}

/// Weights, with what they make of the rows.
struct Attempt {
    weights: Array2<f64>,
    errors: Array1<f64>,
    /// Each term's share of the sum, for each row.
    shares: Array2<f64>,
}

impl Attempt {
    fn new(x: ArrayView2<f64>, y: ArrayView1<f64>, weights: Array2<f64>) -> Self {
        let mut shares = x.dot(&weights.t());
        let errors = Zip::from(shares.rows_mut()).and(y).map_collect(|mut terms, y| {
            let sum = log_sum(terms.view());
            terms.mapv_inplace(|term| (term - sum).exp());
            y - sum
        });
        Self { weights, errors, shares }
    }

    /// The deviation of the errors. Few rows can be fitted exactly by chance, so they are not taken at their word.
    fn noise(&self) -> f64 {
        let typical = quantile(self.errors.iter().map(|error| error.abs()), 0.5).unwrap_or_default();
        (1.48 * typical).max(0.01 + 1.5 / self.errors.len() as f64)
    }

    fn loss(&self, noise: f64) -> f64 {
        let misfit: f64 = self.errors.iter().map(|error| ((error / noise).powi(2) / FREEDOM).ln_1p()).sum();
        let penalty: f64 = self.weights.slice(s![.., 1..]).iter().map(|exponent| exponent.hypot(ROUNDING)).sum();
        (FREEDOM + 1.0) / 2.0 * misfit + penalty
    }

    /// The curvature and the downhill slope of the loss, over all the weights in a row.
    fn normal_equations(&self, x: ArrayView2<f64>, noise: f64) -> (Array2<f64>, Array1<f64>) {
        let trust = self.errors.mapv(|error| ((FREEDOM + 1.0) / (FREEDOM * noise * noise + error * error)).sqrt());
        let mut slopes = Array2::zeros((x.nrows(), self.weights.len()));
        for (mut term, shares) in slopes.axis_chunks_iter_mut(Axis(1), x.ncols()).zip(self.shares.columns()) {
            let factors = (&shares * &trust).insert_axis(Axis(1));
            Zip::from(&mut term).and(x).and_broadcast(&factors).for_each(|slope, x, factor| *slope = x * factor);
        }
        let mut curvature = slopes.t().dot(&slopes);
        let mut downhill = (&self.errors * &trust).dot(&slopes);
        for (place, exponent) in self.weights.iter().enumerate().filter(|(place, _)| place % x.ncols() > 0) {
            let stiffness = exponent.hypot(ROUNDING).recip();
            curvature[(place, place)] += stiffness;
            downhill[place] -= stiffness * exponent;
        }
        (curvature, downhill)
    }
}

/// Levenberg-Marquardt steps, with the rows and the penalty reweighted before each.
fn descend(x: ArrayView2<f64>, y: ArrayView1<f64>, start: Array2<f64>) -> Result<Array2<f64>, FitError> {
    let mut best = Attempt::new(x, y, start);
    let mut damping = 0.01;
    for _ in 0..MAX_STEPS {
        let noise = best.noise();
        let (loss, (curvature, downhill)) = (best.loss(noise), best.normal_equations(x, noise));
        let mut gain = 0.0;
        for _ in 0..MAX_TRIES {
            let mut damped = curvature.clone();
            damped.diag_mut().mapv_inplace(|value| value * (1.0 + damping) + 1e-6);
            let step = damped.solvec_into(downhill.clone().insert_axis(Axis(1))).map_err(FitError::solver)?;
            let step = step.into_shape_with_order(best.weights.dim()).map_err(FitError::solver)?;
            let next = Attempt::new(x, y, step + &best.weights);
            gain = loss - next.loss(noise);
            if gain > 0.0 {
                (best, damping) = (next, damping / 4.0);
                break;
            }
            damping *= 5.0;
        }
        if gain.is_nan() || gain < MIN_GAIN {
            break;
        }
    }
    Ok(best.weights)
}

/// `ln Σ exp(term)`, without overflow.
fn log_sum(terms: ArrayView1<f64>) -> f64 {
    let largest = terms.fold(f64::NEG_INFINITY, |largest, &term| largest.max(term));
    largest + terms.fold(0.0, |sum, term| sum + (term - largest).exp()).ln()
}

#[derive(Debug)]
struct Terms {
    scaler: Scaler,
    weights: Array2<f64>,
}

impl Regressor for Terms {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let exponents = self.weights.slice(s![.., 1..]);
        log_sum((exponents.dot(&self.scaler.apply(row)) + self.weights.column(0)).view())
    }
}
