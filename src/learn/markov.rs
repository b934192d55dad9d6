//! A hidden Markov model whose states each give normally distributed values, fitted by Baum-Welch.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::FitError;
use super::metrics::quantile;

const ROUNDS: usize = 6;
/// The chance, to start with, that a state lasts another step.
const STAYING: f64 = 0.8;
/// No state is narrower than this share of the series' variance, and no move or value is less likely than `UNLIKELY`.
const LEAST_VARIANCE: f64 = 1e-3;
const UNLIKELY: f64 = 1e-12;

/// The states of a series, and how it moves between them.
#[derive(Debug, Clone)]
pub struct HiddenMarkov {
    means: Array1<f64>,
    variances: Array1<f64>,
    /// The chance of going from the row's state to the column's.
    moves: Array2<f64>,
}

impl HiddenMarkov {
    /// Fits this many states to a series that varies.
    pub fn fit(series: ArrayView1<f64>, states: usize) -> Result<Self, FitError> {
        let variance = Some(series).filter(|series| series.len() > states).ok_or(FitError::TooFewRows)?.var(0.0);
        let shares = (0..states).map(|state| (state as f64 + 0.5) / states as f64);
        let mut model = Self {
            means: shares.filter_map(|share| quantile(series.iter().copied(), share)).collect(),
            variances: Array1::from_elem(states, variance / states as f64),
            moves: Array2::eye(states) * STAYING + (1.0 - STAYING) / states as f64,
        };
        (0..ROUNDS).for_each(|_| model.improve(series, LEAST_VARIANCE * variance));
        if model.means.iter().all(|mean| mean.is_finite()) { Ok(model) } else { Err(FitError::NotFinite) }
    }

    /// For each state, the value to expect this many steps later.
    pub fn expected_after(&self, steps: usize) -> Array1<f64> {
        (0..steps).fold(self.means.clone(), |values, _| self.moves.dot(&values))
    }

    /// The chance of each state at the end of a series that is not empty.
    pub fn belief(&self, series: ArrayView1<f64>) -> Array1<f64> {
        self.forward(&self.likelihoods(series)).row(series.len() - 1).to_owned()
    }

    fn likelihoods(&self, series: ArrayView1<f64>) -> Array2<f64> {
        Array2::from_shape_fn((series.len(), self.means.len()), |(at, state)| {
            let variance = self.variances[state];
            ((-0.5 * (series[at] - self.means[state]).powi(2) / variance).exp() + UNLIKELY) / variance.sqrt()
        })
    }

    /// The chance of each state at each step, from the values up to it.
    fn forward(&self, likelihoods: &Array2<f64>) -> Array2<f64> {
        let mut beliefs = likelihoods.clone();
        let mut expected = Array1::ones(self.means.len());
        for mut belief in beliefs.rows_mut() {
            belief *= &expected;
            belief /= belief.sum();
            expected = belief.dot(&self.moves);
        }
        beliefs
    }

    fn improve(&mut self, series: ArrayView1<f64>, least_variance: f64) {
        let likelihoods = self.likelihoods(series);
        let mut beliefs = self.forward(&likelihoods);
        let mut moves = Array2::from_elem(self.moves.raw_dim(), UNLIKELY);
        let mut future = Array1::<f64>::ones(self.means.len());
        for (next, at) in (0..series.len()).rev().tuple_windows() {
            let arrival = future * likelihoods.row(next);
            future = self.moves.dot(&arrival);
            let mut belief = beliefs.row_mut(at);
            let total = belief.dot(&future);
            for ((from, to), count) in moves.indexed_iter_mut() {
                *count += belief[from] * self.moves[[from, to]] * arrival[to] / total;
            }
            future /= total;
            belief *= &future;
        }
        let visits = beliefs.sum_axis(Axis(0));
        self.means = series.dot(&beliefs) / &visits;
        let squares = (&series.insert_axis(Axis(1)) - &self.means).pow2();
        self.variances = (squares * beliefs).sum_axis(Axis(0)) / visits + least_variance;
        self.moves = &moves / &moves.sum_axis(Axis(1)).insert_axis(Axis(1));
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::seeded;

    #[test]
    fn it_recovers_the_chain_that_made_a_series() {
        let (mut rng, mut is_high) = (seeded(0), false);
        let series = Array1::from_shape_simple_fn(5000, || {
            is_high ^= rng.random_bool(if is_high { 0.2 } else { 0.1 });
            (if is_high { 10.0 } else { 2.0 }) + rng.random_range(-1.0..1.0)
        });
        let model = HiddenMarkov::fit(series.view(), 2).unwrap();
        let found = [model.means[0], model.means[1], 10.0 * model.moves[[0, 1]], 10.0 * model.moves[[1, 0]]];
        assert!(found.iter().zip([2.0, 10.0, 1.0, 2.0]).all(|(found, true_)| (found - true_).abs() < 0.2), "{found:?}");
        assert!((model.belief(ndarray::array![2.0, 10.0].view()).dot(&model.expected_after(1)) - 8.4).abs() < 0.2);
    }
}
