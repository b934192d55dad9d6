//! Finds the terms: adds the one that helps most, then lets each earlier one change or leave.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{Array1, Zip};

use super::basis::Basis;
use super::robust_weights;
use super::term::{Factors, Term};
use crate::learn::linear::Ridge;
use crate::learn::{Dataset, FitError};

/// Costs in units of twice the log likelihood. Memory and work are sums of parts, so a term that subtracts is more
/// often a fluke.
const TERM_COST: f64 = 4.0;
const NEGATIVE_COST: f64 = 6.0;

/// A closer fit than this relative error earns nothing.
const EXACT: f64 = 5e-4;

/// How many of the most promising starts are climbed from.
const CLIMBS: usize = 3;

/// The terms for these rows, the constant first.
pub(super) fn terms(factors: &Factors, data: &Dataset, max_terms: usize) -> Result<Vec<Term>, FitError> {
    let level = data.y().mean().unwrap_or(0.0);
    let amounts = data.y().mapv(|log| (log - level).exp());
    let x = data.x();
    let powers = x.columns().into_iter().enumerate().map(|(column, values)| {
        let power = |halves| (halves, values.mapv(|value| factors.factor(column, halves, value)));
        factors.powers(column).map(power).collect()
    });
    let (hints, rough) = power_law(factors, data)?;
    let mut search = Search {
        powers: powers.collect(),
        weights: robust_weights(&amounts, &rough.mapv(|log| (log - level).exp())),
        amounts,
        // Among more columns, more fit by chance.
        length_cost: 1.0 + (data.columns() as f64).ln(),
        terms: vec![factors.constant()],
    };
    for _ in 0..max_terms.min(data.rows().saturating_sub(1) / 3) {
        if !search.add(&hints) {
            break;
        }
        search.revise();
        search.reweigh();
    }
    Ok(search.terms)
}

/// Products to start from that no single step would reach, and the power law that suggests them.
///
/// A constant beside the true product flattens every power of the law, so they are tried at several multiples.
fn power_law(factors: &Factors, data: &Dataset) -> Result<(Vec<Term>, Array1<f64>), FitError> {
    let logarithms = Dataset::new(data.x().mapv(|x| if x > 0.0 { x.ln() } else { 0.0 }), data.y().to_owned())?;
    let law = Ridge { penalty: 0.01 }.solve(&logarithms)?;
    let hints = [1.0, 1.5, 2.5, 5.0].map(|multiple| {
        let nearest = law.weights.iter().enumerate().map(|(column, power)| {
            let gap = |halves: &i8| (f64::from(*halves) - 2.0 * multiple * power).abs();
            factors.powers(column).filter(|halves| halves % 2 == 0).min_by(|a, b| gap(a).total_cmp(&gap(b)))
        });
        Term(nearest.map(Option::unwrap_or_default).collect())
    });
    Ok((hints.into_iter().dedup().collect(), logarithms.x().dot(&law.weights) + law.intercept))
}

struct Search {
    /// For each column, its values to each power that it may take.
    powers: Vec<BTreeMap<i8, Array1<f64>>>,
    amounts: Array1<f64>,
    weights: Array1<f64>,
    length_cost: f64,
    terms: Vec<Term>,
}

impl Search {
    fn add(&mut self, hints: &[Term]) -> bool {
        let basis = self.basis(None);
        let starts = self.terms.iter().filter_map(|term| self.best_step(&basis, term));
        let hinted = hints.iter().map(|hint| (self.cost(&basis, hint, &self.column(hint)), hint.clone()));
        let promising = starts.chain(hinted).sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup().take(CLIMBS);
        let best = promising.map(|start| self.climb(&basis, start)).min_by(|a, b| a.0.total_cmp(&b.0));
        let worthwhile = best.filter(|&(cost, _)| cost < self.misfit(basis.error()));
        worthwhile.map(|(_, term)| self.terms.push(term)).is_some()
    }

    /// An early term is often a compromise between two true ones, and can settle once the other has been added.
    fn revise(&mut self) {
        for _ in 0..3 {
            let before = self.terms.clone();
            for position in (1..self.terms.len()).rev() {
                let (basis, term) = (self.basis(Some(position)), self.terms[position].clone());
                match self.climb(&basis, (self.cost(&basis, &term, &self.column(&term)), term)) {
                    (cost, term) if cost < self.misfit(basis.error()) => self.terms[position] = term,
                    _ => drop(self.terms.remove(position)),
                }
            }
            if self.terms == before {
                break;
            }
        }
    }

    fn reweigh(&mut self) {
        let fitted = &self.amounts - self.basis(None).residual() / &self.weights;
        self.weights = robust_weights(&self.amounts, &fitted);
    }

    fn climb(&self, basis: &Basis, mut best: (f64, Term)) -> (f64, Term) {
        while let Some(better) = self.best_step(basis, &best.1).filter(|step| step.0 < best.0) {
            best = better;
        }
        best
    }

    /// The cheapest term that differs from this one in one column's power: by a half, by one, or by leaving it out.
    fn best_step(&self, basis: &Basis, term: &Term) -> Option<(f64, Term)> {
        let (whole, mut trial) = (self.column(term), self.weights.clone());
        let mut best: Option<(f64, Term)> = None;
        for (column, (powers, &now)) in self.powers.iter().zip(&term.0).enumerate() {
            let without = (now != 0).then(|| self.column(&term.with(column, 0)));
            let near = |halves: i8| halves == 0 || (halves - now).abs() == 2 || (now != 0 && (halves - now).abs() == 1);
            for (&halves, factor) in powers.iter().filter(|&(&halves, _)| halves != now && near(halves)) {
                let rest = without.as_ref().unwrap_or(&whole);
                Zip::from(&mut trial).and(rest).and(factor).for_each(|value, rest, factor| *value = rest * factor);
                let step = term.with(column, halves);
                let cost = self.cost(basis, &step, &trial);
                if best.as_ref().is_none_or(|best| cost < best.0) {
                    best = Some((cost, step));
                }
            }
        }
        best
    }

    /// The misfit with this term, plus the price of stating it.
    fn cost(&self, basis: &Basis, term: &Term, column: &Array1<f64>) -> f64 {
        basis.try_column(column).map_or(f64::INFINITY, |(error, negative)| {
            self.misfit(error) + TERM_COST + self.length_cost * term.length() + NEGATIVE_COST * f64::from(negative)
        })
    }

    fn misfit(&self, error: f64) -> f64 {
        let rows = self.amounts.len() as f64;
        (rows - self.terms.len() as f64) * (error / rows + EXACT * EXACT).ln()
    }

    /// The fit of the terms, less the one at `skipped`.
    fn basis(&self, skipped: Option<usize>) -> Basis {
        let mut basis = Basis::new(&self.amounts * &self.weights);
        let kept = self.terms.iter().enumerate().filter(|&(position, _)| Some(position) != skipped);
        kept.for_each(|(_, term)| basis.take(self.column(term)));
        basis
    }

    /// A term's weighted value in each row.
    fn column(&self, term: &Term) -> Array1<f64> {
        let used = self.powers.iter().zip(&term.0).filter(|&(_, &halves)| halves != 0);
        used.filter_map(|(powers, halves)| powers.get(halves)).fold(self.weights.clone(), |product, x| product * x)
    }
}
