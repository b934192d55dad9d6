//! How large errors get, learnt from the errors that were made.
//!
//! Errors are recorded in units of the deviation that was predicted for them. With many on record the answer is their
//! conformal quantile. With few it leans on a heavy-tailed prior, and past the largest it follows a Pareto tail.

use super::window::Window;

/// The most errors on record. The oldest leave first.
const CAPACITY: usize = 1000;

/// The prior counts as this many errors.
const PRIOR_ERRORS: f64 = 40.0;

/// How many of the largest errors shape the tail, and how heavy it is taken to be.
const TAIL_ERRORS: usize = 6;
const TAIL_INDEX: f64 = 0.2;

/// The tail's scale, as a share of the mean excess of those errors, which the very largest inflates.
const TAIL_SCALE: f64 = 0.5;

/// The distribution of a predictor's standardised errors.
#[derive(Debug, Clone)]
pub struct Calibration(Window);

impl Default for Calibration {
    fn default() -> Self {
        Self(Window::new(CAPACITY))
    }
}

impl FromIterator<f64> for Calibration {
    fn from_iter<I: IntoIterator<Item = f64>>(errors: I) -> Self {
        let mut calibration = Self::default();
        errors.into_iter().for_each(|error| calibration.record(error));
        calibration
    }
}

impl Calibration {
    /// Records the truth less its prediction, over the predicted deviation. An error that is not finite is ignored.
    pub fn record(&mut self, error: f64) {
        self.0.push(error);
    }

    /// The error that the next one exceeds with this chance, which must be above 0 and at most a half.
    pub fn above(&self, chance: f64) -> f64 {
        self.extreme(chance, |rank| self.0.ascending()[self.0.ascending().len() - rank])
    }

    /// The error that the next one falls below with this chance, which must be above 0 and at most a half.
    pub fn below(&self, chance: f64) -> f64 {
        -self.extreme(chance, |rank| -self.0.ascending()[rank - 1])
    }

    /// `ranked(1)` is the most extreme error, `ranked(2)` the next, and so on.
    fn extreme(&self, chance: f64, ranked: impl Fn(usize) -> f64) -> f64 {
        let count = self.0.ascending().len();
        if count < 2 {
            return student_4(chance);
        }
        // The next error is as likely to take any place among those on record.
        let rank = chance * (count + 1) as f64;
        let seen = if rank >= 1.0 {
            let whole = (rank as usize).min(count - 1);
            ranked(whole) + rank.fract() * (ranked(whole + 1) - ranked(whole))
        } else {
            let tail = TAIL_ERRORS.min(count / 2);
            let excess = (1..=tail).map(|rank| ranked(rank) - ranked(tail + 1)).sum::<f64>() / tail as f64;
            ranked(1) + TAIL_SCALE * excess * (rank.powf(-TAIL_INDEX) - 1.0) / TAIL_INDEX
        };
        (count as f64 * seen + PRIOR_ERRORS * student_4(chance)) / (count as f64 + PRIOR_ERRORS)
    }
}

/// The upper quantile of Student's t with four degrees of freedom, which has a closed form.
fn student_4(chance: f64) -> f64 {
    let root = (4.0 * chance * (1.0 - chance)).sqrt();
    2.0 * ((root.acos() / 3.0).cos() / root - 1.0).max(0.0).sqrt()
}
