//! The ways to train a group's Conv+LSTM network.

use ndarray::Array1;

use crate::learn::adam::Adam;
use crate::learn::conv_lstm::{self, CHANNELS, Window};
use crate::learn::descent::{Descent, Rate};
use crate::learn::pelicans::Pelicans;
use crate::learn::seeded;

const SEED: u64 = 0;
/// The paper's largest search.
const PELICANS: Pelicans = Pelicans { flock: 20, rounds: 20, order: 0.7 };
const PELICAN_REACH: f64 = 1.0;
const STEPS: usize = 200;
const DESCENT: Descent = Descent { rule: Rate::Fixed, rate: 0.5, steps: STEPS };
const ADAM_RATE: f64 = 0.03;

/// How the weights are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trainer {
    /// Fractional pelican optimisation alone, as in the paper.
    Pelicans,
    /// Gradient descent with momentum.
    GradientDescent,
    /// Adam.
    Adam,
    /// Adam, from where the pelicans ended.
    PelicansThenAdam,
}

impl Trainer {
    /// Every trainer.
    pub const ALL: [Self; 4] = [Self::Pelicans, Self::GradientDescent, Self::Adam, Self::PelicansThenAdam];

    pub(super) fn train(self, examples: &[(Window, [f64; CHANNELS])]) -> Array1<f64> {
        let rng = &mut seeded(SEED);
        let slopes = |weights: &Array1<f64>| conv_lstm::loss_and_gradient(weights, examples);
        let mut weights = conv_lstm::initial_weights(rng);
        if matches!(self, Self::Pelicans | Self::PelicansThenAdam) {
            weights = PELICANS.minimise(weights, PELICAN_REACH, |weights| conv_lstm::loss(weights, examples), rng);
        }
        match self {
            Self::Pelicans => weights,
            Self::GradientDescent => DESCENT.minimise(weights, slopes, rng),
            Self::Adam | Self::PelicansThenAdam => {
                let mut adam = Adam::new(weights.len());
                for step in 0..STEPS {
                    let (_, gradient) = slopes(&weights);
                    adam.step(&mut weights, &gradient, ADAM_RATE * (1.0 - step as f64 / STEPS as f64));
                }
                weights
            }
        }
    }
}
