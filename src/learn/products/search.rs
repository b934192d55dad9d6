//! Finds the terms, by the least description length.
//!
//! Adding the term that helps most soon ends in a compromise, such as one product where the truth is a sum of two.
//! So the best formula is then shaken at random and left to settle, until that stops finding better ones.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{Array1, Zip};
use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

use super::basis::Basis;
use super::robust_weights;
use super::term::{Factors, Term};
use crate::learn::linear::Ridge;
use crate::learn::metrics::quantile;
use crate::learn::{Dataset, FitError, seeded};

/// Prices, in units of twice the log likelihood. Memory and work are sums of parts, so a term that subtracts is more
/// often a fluke.
const TERM_COST: f64 = 4.0;
const LENGTH_COST: f64 = 0.5;
const NEGATIVE_COST: f64 = 15.0;

/// The search ends once shakes in a row have failed on this many rows in all: few rows are quick, and mislead most.
const SHAKEN_ROWS: usize = 1200;
const MIN_SHAKES: usize = 6;
const MAX_SHAKES: usize = 40;

/// A term must rest on this many rows for each unit of its length, or on this share of them all. One that rests on a
/// few noisy rows can fit them exactly, and be wrong by any factor on the next.
const ROWS_PER_LENGTH: f64 = 4.0;
const MAX_SUPPORT: f64 = 0.25;

/// A closer fit than this relative error earns nothing.
const EXACT: f64 = 5e-4;

/// A row has ended early if it lies below the power law by this factor, and by this many median errors.
const EARLY_END_FACTOR: f64 = 5.0;
const EARLY_END_ERRORS: f64 = 5.0;

/// How many of the most promising starts a new term is climbed from.
const CLIMBS: usize = 2;

/// The terms for these rows, and the price of stating them. `earlier` terms are a place to start from.
pub(super) fn terms(
    factors: &Factors,
    data: &Dataset,
    max_terms: usize,
    earlier: &[Term],
    seed: u64,
) -> Result<(Vec<Term>, f64), FitError> {
    let data = &without_early_ends(factors, data)?;
    let level = data.y().mean().unwrap_or(0.0);
    let amounts = data.y().mapv(|log| (log - level).exp());
    let x = data.x();
    let powers = x.columns().into_iter().enumerate().map(|(column, values)| {
        let raised = |power| (power, values.mapv(|value| factors.factor(column, power, value)));
        factors.powers(column).map(raised).collect()
    });
    let (hints, rough) = power_law(factors, data)?;
    let mut search = Search {
        powers: powers.collect(),
        weights: robust_weights(&amounts, &rough.mapv(|log| (log - level).exp())),
        amounts,
        hints,
        constant: factors.constant(),
        max_terms: max_terms.min(data.rows().saturating_sub(1) / 3),
        // Among more columns, more fit by chance.
        length_cost: LENGTH_COST + (data.columns() as f64).ln(),
    };
    let mut best = earlier.iter().filter(|term| factors.allows(term)).take(search.max_terms).cloned().collect_vec();
    for _ in 0..2 {
        search.revise(&mut best);
        search.extend(&mut best);
        search.reweigh(&best);
    }
    let mut rng = seeded(seed.wrapping_add(data.rows() as u64));
    let patience = (SHAKEN_ROWS / data.rows()).clamp(MIN_SHAKES, MAX_SHAKES);
    let (mut failures, mut score) = (0, search.score(&best));
    for _ in 0..4 * patience {
        let mut rival = search.shaken(&best, &mut rng);
        search.revise(&mut rival);
        if search.score(&rival) < score - 0.01 {
            search.extend(&mut rival);
            search.reweigh(&rival);
            (failures, score, best) = (0, search.score(&rival), rival);
        } else if failures == patience {
            break;
        } else {
            failures += 1;
        }
    }
    let price = best.iter().map(|term| search.price(term.length())).sum();
    Ok((best, price))
}

/// Leaves out the rows far below a power law. Even a few keep the search in a compromise, however little they weigh.
fn without_early_ends(factors: &Factors, data: &Dataset) -> Result<Dataset, FitError> {
    let shortfalls = power_law(factors, data)?.1 - data.y();
    let usual = quantile(shortfalls.abs(), 0.5).unwrap_or(0.0);
    let most = EARLY_END_FACTOR.ln().max(EARLY_END_ERRORS * usual);
    data.select(&shortfalls.iter().positions(|&shortfall| shortfall <= most).collect_vec())
}

/// Products to start from that no single step would reach, and the power law that suggests them.
///
/// A constant beside the true product flattens every power of the law, so they are tried at several multiples.
fn power_law(factors: &Factors, data: &Dataset) -> Result<(Vec<Term>, Array1<f64>), FitError> {
    let logarithms = Dataset::new(data.x().mapv(|x| if x > 0.0 { x.ln() } else { 0.0 }), data.y().to_owned())?;
    let law = Ridge { penalty: 0.01 }.solve(&logarithms)?;
    let hints = [1.0, 1.5, 2.5, 5.0].map(|multiple| {
        let nearest = law.weights.iter().enumerate().map(|(column, power)| {
            let allowed = factors.powers(column);
            ((multiple * power).round() as i8).clamp(*allowed.start(), *allowed.end())
        });
        Term(nearest.collect())
    });
    Ok((hints.into_iter().dedup().collect(), logarithms.x().dot(&law.weights) + law.intercept))
}

/// How many rows a column rests on: n if its values are all alike, 1 if one dwarfs the rest.
fn support(column: &Array1<f64>) -> f64 {
    let squares = column * column;
    squares.sum().powi(2) / squares.dot(&squares)
}

struct Search {
    /// For each column, its values to each power that it may take.
    powers: Vec<BTreeMap<i8, Array1<f64>>>,
    amounts: Array1<f64>,
    weights: Array1<f64>,
    hints: Vec<Term>,
    constant: Term,
    max_terms: usize,
    length_cost: f64,
}

impl Search {
    /// Adds terms for as long as they pay.
    fn extend(&self, terms: &mut Vec<Term>) {
        for _ in terms.len()..self.max_terms {
            let basis = self.basis(terms.iter());
            let starts = terms.iter().chain([&self.constant]).filter_map(|term| self.best_step(&basis, term));
            let hinted = self.hints.iter().map(|hint| self.costed(&basis, hint));
            let promising = starts.chain(hinted).sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup().take(CLIMBS);
            let best = promising.map(|start| self.climb(&basis, start)).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, term)) = best.filter(|&(cost, _)| cost < self.misfit(basis.error())) else { return };
            terms.push(term);
            self.revise(terms);
        }
    }

    /// Lets each term in turn change or leave, given the others.
    fn revise(&self, terms: &mut Vec<Term>) {
        let (mut position, mut settled) = (0, 0);
        for _ in 0..4 * terms.len() {
            if settled >= terms.len() {
                return;
            }
            position %= terms.len();
            let before = terms.remove(position);
            let basis = self.basis(terms.iter());
            let (cost, term) = self.climb(&basis, self.costed(&basis, &before));
            if cost < self.misfit(basis.error()) {
                settled = if term == before { settled + 1 } else { 1 };
                terms.insert(position, term);
                position += 1;
            } else {
                settled = 0;
            }
        }
    }

    /// The terms with one of them split in two, or with one replaced by a fresh guess.
    fn shaken(&self, terms: &[Term], rng: &mut impl Rng) -> Vec<Term> {
        let mut shaken = terms.to_vec();
        let chosen = (0..terms.len()).choose(rng).map_or_else(|| self.constant.clone(), |n| shaken.remove(n));
        let column = chosen.0.iter().positions(|&power| power != 0).choose(rng).unwrap_or(0);
        let mut thinned = |term: &Term, keep: f64| {
            Term(term.0.iter().map(|&power| power.signum() * i8::from(rng.random_bool(keep))).collect())
        };
        let all = Term(vec![1; chosen.0.len()]);
        let splits = [
            [chosen.with(column, 0), self.constant.with(column, chosen.0[column].signum())],
            [chosen.clone(), thinned(&chosen, 0.6)],
            [chosen.clone(), Term(chosen.0.iter().map(|&power| i8::from(power == 1)).collect())],
            [thinned(&all, 0.5), thinned(&chosen, 0.3)],
        ];
        let new = splits.into_iter().choose(rng).into_iter().flatten();
        new.chain(shaken).filter(|term| *term != self.constant).take(self.max_terms).collect()
    }

    fn reweigh(&mut self, terms: &[Term]) {
        let fitted = &self.amounts - self.basis(terms.iter()).residual() / &self.weights;
        self.weights = robust_weights(&self.amounts, &fitted);
    }

    fn climb(&self, basis: &Basis, mut best: (f64, Term)) -> (f64, Term) {
        while let Some(better) = self.best_step(basis, &best.1).filter(|step| step.0 < best.0 - 1e-6) {
            best = better;
        }
        best
    }

    /// The cheapest term that differs from this one in one column's power: by one, or by leaving it out.
    fn best_step(&self, basis: &Basis, term: &Term) -> Option<(f64, Term)> {
        let (whole, mut trial, length) = (self.column(term), self.weights.clone(), term.length());
        let mut best: Option<(f64, usize, i8)> = None;
        for (column, (powers, &now)) in self.powers.iter().zip(&term.0).enumerate() {
            let without = (now != 0).then(|| self.column(&term.with(column, 0)));
            let near = |power: i8| power == 0 || (power - now).abs() == 1;
            for (&power, factor) in powers.iter().filter(|&(&power, _)| power != now && near(power)) {
                let rest = without.as_ref().unwrap_or(&whole);
                Zip::from(&mut trial).and(rest).and(factor).for_each(|value, rest, factor| *value = rest * factor);
                let cost = self.cost(basis, length - Term::length_of(now) + Term::length_of(power), &trial);
                if best.is_none_or(|best| cost < best.0) {
                    best = Some((cost, column, power));
                }
            }
        }
        best.map(|(cost, column, power)| (cost, term.with(column, power)))
    }

    fn costed(&self, basis: &Basis, term: &Term) -> (f64, Term) {
        (self.cost(basis, term.length(), &self.column(term)), term.clone())
    }

    /// The misfit with one more term, plus its price.
    fn cost(&self, basis: &Basis, length: f64, column: &Array1<f64>) -> f64 {
        let needed = (ROWS_PER_LENGTH * length).min(MAX_SUPPORT * column.len() as f64);
        basis.try_column(column).filter(|_| support(column) >= needed).map_or(f64::INFINITY, |(error, negative)| {
            self.misfit(error) + self.price(length) + NEGATIVE_COST * f64::from(negative)
        })
    }

    /// The misfit of a whole formula, plus the prices of its terms.
    fn score(&self, terms: &[Term]) -> f64 {
        let misfit = self.misfit(self.basis(terms.iter()).error());
        let prices = terms
            .iter()
            .map(|term| self.costed(&self.basis(terms.iter().filter(|&other| other != term)), term).0 - misfit);
        misfit + prices.sum::<f64>()
    }

    fn price(&self, length: f64) -> f64 {
        TERM_COST + self.length_cost * length
    }

    fn misfit(&self, error: f64) -> f64 {
        let rows = self.amounts.len() as f64;
        (rows - 2.0) * (error / rows + EXACT * EXACT).ln()
    }

    /// The fit of the constant and these terms.
    fn basis<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> Basis {
        let mut basis = Basis::new(&self.amounts * &self.weights);
        basis.take(self.weights.clone());
        terms.for_each(|term| basis.take(self.column(term)));
        basis
    }

    /// A term's weighted value in each row.
    fn column(&self, term: &Term) -> Array1<f64> {
        let used = self.powers.iter().zip(&term.0).filter(|&(_, &power)| power != 0);
        used.filter_map(|(powers, power)| powers.get(power)).fold(self.weights.clone(), |product, x| product * x)
    }
}
