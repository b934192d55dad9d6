//! A short sum of products of the columns, such as `a + b·nx·ny·nz·cutoff³/cores`.
//!
//! The memory and the work of a simulation usually have this form, and unlike a forest it holds outside the range
//! that was seen. The terms are found greedily, and each must pay for its length with a better fit.

mod basis;
mod search;
mod term;

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, Axis};

use self::term::{Factors, Term};
use super::linear::least_squares;
use super::metrics::quantile;
use super::{CrossFit, Dataset, FitError, Folds, Learner, Model, Regressor};

/// The search for terms sees at most this many rows. Their coefficients are fitted to all.
const SEARCH_ROWS: usize = 256;

/// From this many rows on, the choice of terms owes too little to any one row to be worth repeating for each fold.
const SETTLED_ROWS: usize = 64;

/// A sum that falls below this share of the smallest target is held there, as it has no logarithm below zero.
const FLOOR_SHARE: f64 = 0.5;

/// Fits the sum to positive amounts. The targets, and so the predictions, are the natural logarithms of those.
#[derive(Debug, Clone, Copy)]
pub struct Products {
    /// The most terms beside the constant.
    pub max_terms: usize,
}

impl Products {
    /// The formula, with the prediction for each row of coefficients that were fitted without it.
    fn solve(&self, data: &Dataset, seed: u64) -> Result<CrossFit, FitError> {
        let factors = Factors::fit(data.x());
        let sample = data.at_most(SEARCH_ROWS, seed)?;
        let terms = search::terms(&factors, &sample, self.max_terms)?;
        let level = data.y().mean().unwrap_or(0.0);
        let amounts = data.y().mapv(|log| (log - level).exp());
        let floor = FLOOR_SHARE * amounts.fold(f64::MAX, |least, &amount| least.min(amount));
        let design =
            Array2::from_shape_fn((data.rows(), terms.len()), |(i, k)| factors.evaluate(&terms[k], data.x().row(i)));
        let (coefficients, held_out) = fit_relative(&design, &amounts)?;
        let formula = Formula { factors, terms: terms.into_iter().zip(coefficients).collect(), level, floor };
        Ok(CrossFit { held_out: held_out.mapv(|sum| formula.logarithm(sum)), model: Arc::new(formula) })
    }
}

impl Learner for Products {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        Ok(self.solve(data, seed)?.model)
    }

    fn cross_fit(&self, data: &Dataset, folds: &Folds, seed: u64) -> Result<CrossFit, FitError> {
        let mut fit = self.solve(data, seed)?;
        if data.rows() < SETTLED_ROWS {
            fit.held_out = folds.predict(data, |train| self.fit(train, seed))?;
        }
        Ok(fit)
    }
}

/// Weights under which least squares measures relative error, and a row far from `fitted` counts for less.
///
/// Dividing by the amount alone would let one run that ended early, at a hundredth of the usual, decide the fit.
fn robust_weights(amounts: &Array1<f64>, fitted: &Array1<f64>) -> Array1<f64> {
    let scales = ndarray::Zip::from(amounts).and(fitted).map_collect(|&amount, &fit| amount.max(amount.midpoint(fit)));
    let errors = ((amounts - fitted) / &scales).mapv(f64::abs);
    let usual = (4.0 * quantile(errors.iter().copied(), 0.5).unwrap_or(0.0)).max(0.01);
    errors.mapv(|error| (usual / error).min(1.0).sqrt()) / scales
}

/// Coefficients with the least relative error, and each row's sum had it been left out.
fn fit_relative(design: &Array2<f64>, amounts: &Array1<f64>) -> Result<(Array1<f64>, Array1<f64>), FitError> {
    let solve = |weights: Array1<f64>| {
        let weighted = design * &weights.view().insert_axis(Axis(1));
        least_squares(weighted.view(), (amounts * &weights).view(), 0.0)
    };
    let mut fit = solve(amounts.mapv(|amount| 1.0 / amount.max(1.0)))?;
    for _ in 0..3 {
        fit = solve(robust_weights(amounts, &design.dot(&fit.weights)))?;
    }
    let held_out = amounts - (amounts - design.dot(&fit.weights)) * fit.inflation;
    Ok((fit.weights, held_out))
}

#[derive(Debug)]
struct Formula {
    factors: Factors,
    terms: Vec<(Term, f64)>,
    /// The logarithm of the unit that the sum is in.
    level: f64,
    floor: f64,
}

impl Formula {
    fn logarithm(&self, sum: f64) -> f64 {
        self.level + sum.max(self.floor).min(f64::MAX).ln()
    }
}

impl Regressor for Formula {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.logarithm(self.terms.iter().map(|(term, weight)| weight * self.factors.evaluate(term, row)).sum())
    }
}
