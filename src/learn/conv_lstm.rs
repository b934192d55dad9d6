//! A convolution, an LSTM and a linear layer: from a window of two series to the next value of each.
//!
//! It is tiny, so that a search without gradients has a chance. Its weights are one flat vector, as a network's are.

use std::array::from_fn;

use ndarray::Array1;
use rand::{Rng, RngExt};

use super::network::Activation::{Relu, Sigmoid, Tanh};

/// The steps that it sees.
pub const WINDOW: usize = 8;
/// The series that it sees and predicts.
pub const CHANNELS: usize = 2;
const KERNEL: usize = 3;
const FILTERS: usize = 3;
const UNITS: usize = 3;

const CONVOLUTION: Layer<{ KERNEL * CHANNELS }, FILTERS> = Layer(0);
/// For each unit its input, forget and output gates, and its candidate.
const GATES: Layer<{ FILTERS + UNITS }, { 4 * UNITS }> = Layer(CONVOLUTION.end());
const OUTPUT: Layer<UNITS, CHANNELS> = Layer(GATES.end());

/// The oldest step first.
pub type Window = [[f64; CHANNELS]; WINDOW];

/// Fully connected units whose weights start at this place: for each unit its weights, and then its bias.
struct Layer<const IN: usize, const OUT: usize>(usize);

impl<const IN: usize, const OUT: usize> Layer<IN, OUT> {
    const fn end(&self) -> usize {
        self.0 + (IN + 1) * OUT
    }

    fn sums(&self, weights: &Array1<f64>, inputs: &[f64; IN]) -> [f64; OUT] {
        from_fn(|unit| {
            (self.0 + unit * (IN + 1)..).zip(inputs.iter().chain(&[1.0])).map(|(at, x)| weights[at] * x).sum()
        })
    }

    /// Adds to the gradient, and gives the blame of the inputs.
    fn blame(
        &self,
        weights: &Array1<f64>,
        inputs: &[f64; IN],
        sums: [f64; OUT],
        gradient: &mut Array1<f64>,
    ) -> [f64; IN] {
        let start = |unit| self.0 + unit * (IN + 1);
        for (unit, blame) in sums.into_iter().enumerate() {
            (start(unit)..).zip(inputs.iter().chain(&[1.0])).for_each(|(at, x)| gradient[at] += blame * x);
        }
        from_fn(|input| (0..OUT).map(|unit| sums[unit] * weights[start(unit) + input]).sum())
    }
}

/// What one step of the LSTM saw and did.
#[derive(Clone, Copy, Default)]
struct Step {
    patch: [f64; KERNEL * CHANNELS],
    inputs: [f64; FILTERS + UNITS],
    gates: [[f64; 4]; UNITS],
    cell_before: [f64; UNITS],
    cell: [f64; UNITS],
    hidden: [f64; UNITS],
}

/// Weights to start from.
pub fn initial_weights(rng: &mut impl Rng) -> Array1<f64> {
    Array1::from_shape_simple_fn(OUTPUT.end(), || rng.random_range(-0.5..0.5))
}

fn unroll(weights: &Array1<f64>, window: &Window) -> [Step; WINDOW - KERNEL + 1] {
    let mut last = Step::default();
    from_fn(|at| {
        let patch = from_fn(|index| window[at + index / CHANNELS][index % CHANNELS]);
        let features = CONVOLUTION.sums(weights, &patch).map(|sum| Relu.apply(sum));
        let inputs = from_fn(|index| if index < FILTERS { features[index] } else { last.hidden[index - FILTERS] });
        let sums = GATES.sums(weights, &inputs);
        let gates: [[f64; 4]; UNITS] =
            from_fn(|unit| from_fn(|gate| [Sigmoid, Sigmoid, Sigmoid, Tanh][gate].apply(sums[4 * unit + gate])));
        let cell = from_fn(|unit| gates[unit][1] * last.cell[unit] + gates[unit][0] * gates[unit][3]);
        let hidden = from_fn(|unit| gates[unit][2] * Tanh.apply(cell[unit]));
        last = Step { patch, inputs, gates, cell_before: last.cell, cell, hidden };
        last
    })
}

/// The values after the window.
pub fn predict(weights: &Array1<f64>, window: &Window) -> [f64; CHANNELS] {
    let [.., last] = unroll(weights, window);
    OUTPUT.sums(weights, &last.hidden)
}

/// Half the mean over examples of the squared error.
pub fn loss(weights: &Array1<f64>, examples: &[(Window, [f64; CHANNELS])]) -> f64 {
    let errors = examples.iter().flat_map(|(window, next)| predict(weights, window).into_iter().zip(next));
    0.5 * errors.map(|(predicted, next)| (predicted - next).powi(2)).sum::<f64>() / examples.len() as f64
}

/// The [`loss`], and its gradient by back-propagation through time.
pub fn loss_and_gradient(weights: &Array1<f64>, examples: &[(Window, [f64; CHANNELS])]) -> (f64, Array1<f64>) {
    let (mut loss, mut gradient) = (0.0, Array1::zeros(weights.len()));
    for (window, next) in examples {
        let steps @ [.., last] = unroll(weights, window);
        let predicted = OUTPUT.sums(weights, &last.hidden);
        let errors: [f64; CHANNELS] = from_fn(|channel| predicted[channel] - next[channel]);
        loss += 0.5 * errors.iter().map(|error| error * error).sum::<f64>();

        let (mut of_hidden, mut of_cell) = (OUTPUT.blame(weights, &last.hidden, errors, &mut gradient), [0.0; UNITS]);
        for step in steps.iter().rev() {
            let of_gates: [[f64; 4]; UNITS] = from_fn(|unit| {
                let ([input, forget, output, candidate], squashed) = (step.gates[unit], Tanh.apply(step.cell[unit]));
                let cell = of_cell[unit] + of_hidden[unit] * output * Tanh.slope(squashed);
                of_cell[unit] = cell * forget;
                [
                    cell * candidate * Sigmoid.slope(input),
                    cell * step.cell_before[unit] * Sigmoid.slope(forget),
                    of_hidden[unit] * squashed * Sigmoid.slope(output),
                    cell * input * Tanh.slope(candidate),
                ]
            });
            let of_inputs = GATES.blame(weights, &step.inputs, from_fn(|at| of_gates[at / 4][at % 4]), &mut gradient);
            CONVOLUTION.blame(
                weights,
                &step.patch,
                from_fn(|at| of_inputs[at] * Relu.slope(step.inputs[at])),
                &mut gradient,
            );
            of_hidden = from_fn(|unit| of_inputs[FILTERS + unit]);
        }
    }
    (loss / examples.len() as f64, gradient / examples.len() as f64)
}
