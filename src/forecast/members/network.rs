//! The workload paper's network: ten samples in, twelve sigmoid units, and the next ten samples out.

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis};

use super::{SEED, WINDOW};
use crate::learn::descent::{Descent, Rate};
use crate::learn::network::{Activation, Architecture, Network};
use crate::learn::{FitError, seeded};

const HIDDEN_UNITS: usize = 12;
/// These fix the cost of a fit, whatever the length of the series.
const MAX_WINDOWS: usize = 256;
const STEPS: usize = 300;
const FIRST_RATE: f64 = 1.0;
/// The range seen is scaled to lie this far inside (0, 1), whose ends a sigmoid never reaches.
const INSET: f64 = 0.1;

#[derive(Debug, Clone)]
pub(in crate::forecast) struct WindowNetwork {
    network: Network,
    view: View,
}

/// What the network is shown of a series.
#[derive(Debug, Clone, Copy)]
struct View {
    zero: f64,
    unit: f64,
    /// With a cycle, it also sees the ten samples this far before those that it predicts.
    lag: Option<usize>,
}

impl View {
    fn reach(self) -> usize {
        self.lag.unwrap_or(WINDOW)
    }

    fn scaled(self, values: &[f64]) -> impl Iterator<Item = f64> {
        values.iter().map(move |value| (value - self.zero) / self.unit)
    }

    /// The inputs for what follows `past`, which must be as long as the reach. Centring them speeds the descent.
    fn inputs(self, past: &[f64]) -> impl Iterator<Item = f64> {
        let starts = [WINDOW].into_iter().chain(self.lag).map(|back| past.len() - back);
        starts.flat_map(move |start| self.scaled(&past[start..start + WINDOW])).map(|input| 2.0 * input - 1.0)
    }
}

impl WindowNetwork {
    pub(super) fn fit(values: &[f64], rule: Rate, period: Option<usize>) -> Result<Self, FitError> {
        let (&least, &most) = values.iter().minmax().into_option().ok_or(FitError::TooFewRows)?;
        let unit = (most - least) / (1.0 - 2.0 * INSET);
        let view = View { zero: least - INSET * unit, unit, lag: period.map(|period| WINDOW.next_multiple_of(period)) };
        let choices = (values.len() + 1).saturating_sub(view.reach() + WINDOW);
        if choices == 0 || unit <= 0.0 {
            return Err(FitError::TooFewRows);
        }

        let mut rng = seeded(SEED);
        let ends = rand::seq::index::sample(&mut rng, choices, choices.min(MAX_WINDOWS));
        let ends = ends.into_iter().map(|index| view.reach() + index).collect_vec();
        let matrix = |cells: Vec<f64>| Array2::from_shape_vec((ends.len(), cells.len() / ends.len()), cells);
        let x = matrix(ends.iter().flat_map(|&end| view.inputs(&values[..end])).collect());
        let y = matrix(ends.iter().flat_map(|&end| view.scaled(&values[end..end + WINDOW])).collect());
        let (x, y) = (x.map_err(FitError::solver)?, y.map_err(FitError::solver)?);

        let shape = Architecture::new(x.ncols(), &[HIDDEN_UNITS], WINDOW, Activation::Sigmoid).with_activated_outputs();
        let loss = |weights: &Array1<f64>| shape.loss_and_gradient(weights, x.view(), y.view());
        let weights =
            Descent { rule, rate: FIRST_RATE, steps: STEPS }.minimise(shape.initial_weights(&mut rng), loss, &mut rng);
        Ok(Self { network: shape.network(&weights), view })
    }

    /// Beyond ten steps it goes on from its own outputs.
    pub(super) fn forecast(&self, values: &[f64], horizon: usize) -> Option<f64> {
        let View { zero, unit, .. } = self.view;
        let mut series = values[values.len().checked_sub(self.view.reach())?..].to_vec();
        for _ in 0..horizon.div_ceil(WINDOW) {
            let inputs = self.view.inputs(&series).collect::<Array1<f64>>().insert_axis(Axis(0));
            series.extend(self.network.outputs(inputs.view()).iter().map(|output| zero + unit * output));
        }
        series.get(self.view.reach() + horizon - 1).copied()
    }
}
