//! Feed-forward networks. All weights live in one flat vector, so that any optimiser can train them.

use std::iter::once;
use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::adam::Adam;
use super::{Dataset, FitError, Learner, Model, Regressor, seeded};

/// What a hidden unit does to its weighted sum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    /// Zero below zero.
    Relu,
    /// The logistic curve, from 0 to 1.
    Sigmoid,
    /// The hyperbolic tangent, from -1 to 1.
    Tanh,
}

impl Activation {
    pub(super) fn apply(self, sum: f64) -> f64 {
        match self {
            Self::Relu => sum.max(0.0),
            Self::Sigmoid => 1.0 / (1.0 + (-sum).exp()),
            // Several times faster than `tanh`, which takes more care near zero than a network needs.
            Self::Tanh => 2.0 / (1.0 + (-2.0 * sum).exp()) - 1.0,
        }
    }

    /// The derivative where the unit gave `output`.
    pub(super) fn slope(self, output: f64) -> f64 {
        match self {
            Self::Relu => f64::from(output > 0.0),
            Self::Sigmoid => output * (1.0 - output),
            Self::Tanh => 1.0 - output * output,
        }
    }
}

/// Fully connected layers, the last of which is linear unless it is [`activated`](Self::with_activated_outputs).
///
/// The flat weights hold each layer in turn: a row of weights for each input, and then a row of biases.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Architecture {
    widths: Vec<usize>,
    activation: Activation,
    activates_outputs: bool,
}

impl Architecture {
    /// A network with these numbers of units.
    pub fn new(inputs: usize, hidden: &[usize], outputs: usize, activation: Activation) -> Self {
        let widths = once(inputs).chain(hidden.iter().copied()).chain(once(outputs)).collect();
        Self { widths, activation, activates_outputs: false }
    }

    /// The same network, with output units like the hidden ones.
    #[must_use]
    pub fn with_activated_outputs(self) -> Self {
        Self { activates_outputs: true, ..self }
    }

    /// Weights to start from, drawn so that signals keep their size from layer to layer.
    pub fn initial_weights(&self, rng: &mut impl Rng) -> Array1<f64> {
        let bounds = self.widths.iter().tuple_windows().flat_map(|(inputs, units)| {
            std::iter::repeat_n((6.0 / (inputs + units) as f64).sqrt(), (inputs + 1) * units)
        });
        bounds.map(|bound| bound * rng.random_range(-1.0..1.0)).collect()
    }

    /// Each layer's weights and biases.
    fn layers(&self, weights: &Array1<f64>) -> Vec<(Array2<f64>, Array1<f64>)> {
        let mut rest = weights.iter().copied();
        let mut next = || rest.next().unwrap_or(0.0);
        let layers = self.widths.iter().tuple_windows().map(|(&inputs, &units)| {
            (Array2::from_shape_simple_fn((inputs, units), &mut next), Array1::from_shape_simple_fn(units, &mut next))
        });
        layers.collect()
    }

    /// The network that these weights make.
    pub fn network(&self, weights: &Array1<f64>) -> Network {
        Network { layers: self.layers(weights), activation: self.activation, activates_outputs: self.activates_outputs }
    }

    /// Half the mean over rows of the squared error, and its gradient by back-propagation.
    pub fn loss_and_gradient(
        &self,
        weights: &Array1<f64>,
        x: ArrayView2<f64>,
        y: ArrayView2<f64>,
    ) -> (f64, Array1<f64>) {
        let (loss, gradient, _) = self.network(weights).backward(x, |output| squared_error(output, y));
        (loss, gradient)
    }

    /// Any loss, with its gradients by the weights and by the inputs, so that networks can be chained.
    /// `judge` takes the outputs, and gives the loss and its gradient by them.
    pub fn pull_back(
        &self,
        weights: &Array1<f64>,
        x: ArrayView2<f64>,
        judge: impl FnOnce(&Array2<f64>) -> (f64, Array2<f64>),
    ) -> (f64, Array1<f64>, Array2<f64>) {
        let network = self.network(weights);
        let (loss, gradient, blame) = network.backward(x, judge);
        (loss, gradient, blame.dot(&network.layers[0].0.t()))
    }
}

/// Half the mean over rows of the squared error, and its gradient by the outputs.
pub fn squared_error(outputs: &Array2<f64>, y: ArrayView2<f64>) -> (f64, Array2<f64>) {
    let (errors, rows) = (outputs - &y, y.nrows() as f64);
    (0.5 * errors.iter().map(|error| error * error).sum::<f64>() / rows, errors / rows)
}

/// A network with its weights.
#[derive(Debug, Clone)]
pub struct Network {
    layers: Vec<(Array2<f64>, Array1<f64>)>,
    activation: Activation,
    activates_outputs: bool,
}

impl Network {
    /// A row of outputs for each row of inputs.
    pub fn outputs(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.forward(x).1
    }

    /// The loss, and its gradients by the weights and by the first layer's sums.
    fn backward(
        &self,
        x: ArrayView2<f64>,
        judge: impl FnOnce(&Array2<f64>) -> (f64, Array2<f64>),
    ) -> (f64, Array1<f64>, Array2<f64>) {
        let (inputs, output) = self.forward(x);
        let (loss, mut blame) = judge(&output);
        if self.activates_outputs {
            blame.zip_mut_with(&output, |blame, &output| *blame *= self.activation.slope(output));
        }
        let mut backwards = Vec::new();
        for (depth, (input, (matrix, _))) in inputs.iter().zip(&self.layers).enumerate().rev() {
            backwards.push((input.t().dot(&blame), blame.sum_axis(Axis(0))));
            if depth > 0 {
                blame = blame.dot(&matrix.t());
                blame.zip_mut_with(input, |blame, &output| *blame *= self.activation.slope(output));
            }
        }
        let mut gradient = Vec::new();
        for (matrix, biases) in backwards.iter().rev() {
            matrix.iter().chain(biases).for_each(|&slope| gradient.push(slope));
        }
        (loss, gradient.into(), blame)
    }

    /// What enters each layer, and what leaves the last.
    fn forward(&self, x: ArrayView2<f64>) -> (Vec<Array2<f64>>, Array2<f64>) {
        let (mut inputs, mut signal) = (Vec::new(), x.to_owned());
        for (matrix, biases) in &self.layers {
            if !inputs.is_empty() {
                signal.mapv_inplace(|sum| self.activation.apply(sum));
            }
            let sums = signal.dot(matrix) + biases;
            inputs.push(std::mem::replace(&mut signal, sums));
        }
        if self.activates_outputs {
            signal.mapv_inplace(|sum| self.activation.apply(sum));
        }
        (inputs, signal)
    }
}

impl Regressor for Network {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.outputs(row.insert_axis(Axis(0))).sum()
    }
}

/// A network of one output, trained by Adam on shuffled batches. It needs [`Scaled`](super::Scaled) data.
#[derive(Debug, Clone, Copy)]
pub struct BackPropagation {
    /// The units in each hidden layer.
    pub hidden: &'static [usize],
    /// What the hidden units do.
    pub activation: Activation,
    /// Adam's learning rate at the start. It falls evenly to zero.
    pub rate: f64,
    /// The penalty on half the sum of squared weights, beside the mean loss.
    pub penalty: f64,
    /// The most rows in one step.
    pub batch: usize,
    /// The steps taken, which fix the cost whatever the number of rows.
    pub steps: usize,
}

impl Learner for BackPropagation {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let architecture = Architecture::new(data.columns(), self.hidden, 1, self.activation);
        let mut rng = seeded(seed);
        let mut weights = architecture.initial_weights(&mut rng);
        let mut adam = Adam::new(weights.len());
        let mut rows = (0..data.rows()).collect_vec();
        for step in 0..self.steps {
            let batch = data.select(rows.partial_shuffle(&mut rng, self.batch).0)?;
            let (_, mut gradient) = architecture.loss_and_gradient(&weights, batch.x(), batch.y().insert_axis(Axis(1)));
            gradient.scaled_add(self.penalty, &weights);
            adam.step(&mut weights, &gradient, self.rate * (1.0 - step as f64 / self.steps as f64));
        }
        Ok(Arc::new(architecture.network(&weights)))
    }
}
