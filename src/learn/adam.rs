//! The Adam optimiser, over one flat vector of weights.

use ndarray::{Array1, Zip};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;

/// Gradient descent in which each weight's step is scaled by the size of its recent gradients.
#[derive(Debug, Clone)]
pub struct Adam {
    steps: i32,
    mean: Array1<f64>,
    square: Array1<f64>,
}

impl Adam {
    /// An optimiser for this many weights.
    pub fn new(weights: usize) -> Self {
        Self { steps: 0, mean: Array1::zeros(weights), square: Array1::zeros(weights) }
    }

    /// Moves the weights against the gradient, none by much more than `rate`.
    pub fn step(&mut self, weights: &mut Array1<f64>, gradient: &Array1<f64>, rate: f64) {
        self.steps = self.steps.saturating_add(1);
        // Both averages start at zero, which this corrects for.
        let rate = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt() / (1.0 - MEAN_DECAY.powi(self.steps));
        Zip::from(weights).and(gradient).and(&mut self.mean).and(&mut self.square).for_each(
            |weight, &slope, mean, square| {
                *mean += (1.0 - MEAN_DECAY) * (slope - *mean);
                *square += (1.0 - SQUARE_DECAY) * (slope * slope - *square);
                *weight -= rate * *mean / (square.sqrt() + 1e-8);
            },
        );
    }
}
