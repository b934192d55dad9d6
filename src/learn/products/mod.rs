//! A short sum of products of the columns, such as `a + b·nx·ny·nz·cutoff³/cores`.
//!
//! The memory and the work of a simulation usually have this form, and unlike a forest it holds outside the range
//! that was seen. Each term must pay for its length with a better fit.

mod basis;
mod search;
mod steps;
mod term;

use std::iter::once;
use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use self::steps::Steps;
use self::term::{Factors, Term};
use super::linear::least_squares;
use super::metrics::quantile;
use super::{CrossFit, Dataset, FitError, Folds, Learner, Model, Regressor};

/// The search for terms sees at most this many rows. Their coefficients are fitted to all.
const SEARCH_ROWS: usize = 256;

/// How much of a formula's price is taken to be fit that chance gave it.
const FLATTERY: f64 = 0.3;

/// A row whose error is past this many median errors loses weight, by this power of the excess.
const OUTLYING: f64 = 3.0;
const DISCOUNT: f64 = 0.75;

/// A sum that falls below this share of the smallest target is held there, as it has no logarithm below zero.
const FLOOR_SHARE: f64 = 0.5;

/// Fits the sum to positive amounts. The targets, and so the predictions, are the natural logarithms of those.
#[derive(Debug, Clone, Copy)]
pub struct Products {
    /// The most terms beside the constant.
    pub max_terms: usize,
}

impl Products {
    /// The formula, with an estimate of what it would predict for each row had that row been left out.
    ///
    /// The search starts from the terms of an `earlier` formula, so a series of refits adds up to one long search.
    pub fn refine(
        &self,
        data: &Dataset,
        earlier: Option<&Formula>,
        seed: u64,
    ) -> Result<(Formula, Array1<f64>), FitError> {
        let (mut formula, mut held_out) = self.smooth(data, earlier, seed)?;
        if let Some((_, rises)) = Steps::find(&formula, data.x(), &(&data.y() - &held_out)) {
            // Without the steps in the way, smaller terms can be told from noise.
            (formula, held_out) = self.smooth(&data.with_targets(&data.y() - &rises)?, Some(&formula), seed)?;
            if let Some((steps, rises)) = Steps::find(&formula, data.x(), &(&data.y() - &held_out)) {
                formula.steps = Some(steps);
                held_out += &rises;
            }
        }
        Ok((formula, held_out))
    }

    fn smooth(&self, data: &Dataset, earlier: Option<&Formula>, seed: u64) -> Result<(Formula, Array1<f64>), FitError> {
        let factors = Factors::fit(data.x());
        let earlier = earlier.iter().flat_map(|formula| &formula.terms).skip(1).map(|(term, _)| term.clone());
        let sample = data.at_most(SEARCH_ROWS, seed)?;
        let (terms, price) = search::terms(&factors, &sample, self.max_terms, &earlier.collect_vec(), seed)?;
        let terms = once(factors.constant()).chain(terms).collect_vec();
        let level = data.y().mean().unwrap_or(0.0);
        let amounts = data.y().mapv(|log| (log - level).exp());
        let floor = FLOOR_SHARE * amounts.fold(f64::MAX, |least, &amount| least.min(amount));
        let design =
            Array2::from_shape_fn((data.rows(), terms.len()), |(i, k)| factors.evaluate(&terms[k], data.x().row(i)));
        let (coefficients, sums) = fit_relative(&design, &amounts)?;
        let formula =
            Formula { factors, terms: terms.into_iter().zip(coefficients).collect(), level, floor, steps: None };
        // The terms were chosen with every row in sight. Their price bounds how much that flatters them.
        let flattery = (FLATTERY * price / data.rows() as f64).exp();
        let held_out = &data.y() - (&data.y() - sums.mapv(|sum| formula.logarithm(sum))) * flattery;
        Ok((formula, held_out))
    }
}

impl Learner for Products {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        Ok(Arc::new(self.refine(data, None, seed)?.0))
    }

    /// Leaves out one row at a time, in closed form, whatever the folds.
    fn cross_fit(&self, data: &Dataset, _folds: &Folds, seed: u64) -> Result<CrossFit, FitError> {
        let (formula, held_out) = self.refine(data, None, seed)?;
        Ok(CrossFit { model: Arc::new(formula), held_out })
    }
}

/// Weights under which least squares measures relative error, and a row far from `fitted` counts for less.
///
/// Dividing by the amount alone would let one run that ended early, at a hundredth of the usual, decide the fit.
fn robust_weights(amounts: &Array1<f64>, fitted: &Array1<f64>) -> Array1<f64> {
    let scales = ndarray::Zip::from(amounts).and(fitted).map_collect(|&amount, &fit| amount.max(amount.midpoint(fit)));
    let errors = ((amounts - fitted) / &scales).mapv(f64::abs);
    let usual = (OUTLYING * quantile(errors.iter().copied(), 0.5).unwrap_or(0.0)).max(0.01);
    errors.mapv(|error| (usual / error).min(1.0).powf(DISCOUNT)) / scales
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

/// A fitted sum of products.
#[derive(Debug, Clone)]
pub struct Formula {
    factors: Factors,
    /// The constant comes first.
    terms: Vec<(Term, f64)>,
    /// The logarithm of the unit that the sum is in.
    level: f64,
    floor: f64,
    steps: Option<Steps>,
}

impl Formula {
    fn parts(&self, row: ArrayView1<f64>) -> Array1<f64> {
        self.terms.iter().map(|(term, weight)| weight * self.factors.evaluate(term, row)).collect()
    }

    fn logarithm(&self, sum: f64) -> f64 {
        self.level + sum.max(self.floor).min(f64::MAX).ln()
    }
}

impl Regressor for Formula {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let parts = self.parts(row);
        self.logarithm(parts.sum()) + self.steps.as_ref().map_or(0.0, |steps| steps.rise(row, &parts))
    }
}
