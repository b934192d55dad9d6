//! Gradient descent with momentum, at a fixed rate or at one that follows the error.

use ndarray::Array1;
use rand::{Rng, RngExt};

const MOMENTUM: f64 = 0.9;
/// A step that raises the error by more than this share is undone.
const TOLERATED_RISE: f64 = 0.04;
const FASTER: f64 = 1.05;
const SLOWER: f64 = 0.7;
/// How often [`Rate::RandomVariable`] follows the usual rule.
const USUAL_SHARE: f64 = 0.8;
/// Its contrary rule slows a good descent less than a bad step does, or the rate would dwindle to nothing.
const A_LITTLE_SLOWER: f64 = 0.95;

/// How the learning rate changes from step to step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rate {
    /// It stays: plain back-propagation.
    Fixed,
    /// It rises while the error falls, and drops when a step has to be undone: VLBP.
    Variable,
    /// One step in five does the contrary, which can carry it out of a local minimum: RVLBP.
    RandomVariable,
}

impl Rate {
    /// Whether to keep a step that took the error from `before` to `after`, and the factor for the rate.
    /// `draw` is uniform from 0 to 1.
    fn judge(self, before: f64, after: f64, draw: f64) -> (bool, f64) {
        match self {
            Self::Fixed => (true, 1.0),
            Self::RandomVariable if draw >= USUAL_SHARE => {
                (true, if after > before { FASTER } else { A_LITTLE_SLOWER })
            }
            _ if after > (1.0 + TOLERATED_RISE) * before => (false, SLOWER),
            _ => (true, if after < before { FASTER } else { 1.0 }),
        }
    }
}

/// A descent over all the rows at once.
#[derive(Debug, Clone, Copy)]
pub struct Descent {
    /// How the rate changes.
    pub rule: Rate,
    /// The rate at the start.
    pub rate: f64,
    /// The steps tried.
    pub steps: usize,
}

impl Descent {
    /// The weights with the least loss of those that it passes.
    pub fn minimise(
        &self,
        mut weights: Array1<f64>,
        loss_and_gradient: impl Fn(&Array1<f64>) -> (f64, Array1<f64>),
        rng: &mut impl Rng,
    ) -> Array1<f64> {
        let (mut loss, mut gradient) = loss_and_gradient(&weights);
        let (mut rate, mut velocity) = (self.rate, Array1::zeros(weights.len()));
        let mut best = (loss, weights.clone());
        for _ in 0..self.steps {
            velocity = MOMENTUM * velocity - (1.0 - MOMENTUM) * rate * &gradient;
            let tried = &weights + &velocity;
            let (new_loss, new_gradient) = loss_and_gradient(&tried);
            let (is_kept, factor) = self.rule.judge(loss, new_loss, rng.random());
            rate *= factor;
            if is_kept {
                (weights, loss, gradient) = (tried, new_loss, new_gradient);
            } else {
                velocity.fill(0.0);
            }
            if loss < best.0 {
                best = (loss, weights.clone());
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::learn::seeded;

    #[test]
    fn each_rule_answers_the_error_as_the_paper_says() {
        for (claim, rule, after, draw, want) in [
            ("a fixed rate keeps any step", Rate::Fixed, 2.0, 0.0, (true, 1.0)),
            ("a fall is kept and speeds up", Rate::Variable, 0.9, 0.9, (true, FASTER)),
            ("a small rise is kept", Rate::Variable, 1.03, 0.9, (true, 1.0)),
            ("a large rise is undone", Rate::Variable, 1.05, 0.9, (false, SLOWER)),
            ("the usual rule mostly applies", Rate::RandomVariable, 1.05, 0.79, (false, SLOWER)),
            ("otherwise a rise speeds up", Rate::RandomVariable, 1.05, 0.8, (true, FASTER)),
            ("and a fall slows down", Rate::RandomVariable, 0.9, 0.8, (true, A_LITTLE_SLOWER)),
        ] {
            assert_eq!(rule.judge(1.0, after, draw), want, "{claim}");
        }
    }

    #[test]
    fn a_variable_rate_recovers_from_a_start_that_is_far_too_slow() {
        let bowl = |at: &Array1<f64>| ((at - 3.0).pow2().sum(), 2.0 * (at - 3.0));
        let loss = |rule| {
            let descent = Descent { rule, rate: 1e-4, steps: 400 };
            bowl(&descent.minimise(array![0.0, 1.0], bowl, &mut seeded(0))).0
        };
        assert!(loss(Rate::Fixed) > 10.0 && loss(Rate::Variable) < 1e-6 && loss(Rate::RandomVariable) < 1e-6);
    }
}
