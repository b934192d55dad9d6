//! The runs of one setting: the best evidence of how long it takes, and the only evidence of pure noise.

use std::sync::Arc;

use super::NORMAL_95;
use crate::data::Setting;
use crate::learn::metrics::quantile;

/// The newest runs kept of each setting. More would barely steady its estimate, and would be slow to follow a change.
const MAX_REPEATS: usize = 64;
/// Until settings have been repeated, runs are taken to differ by this much, with the weight of one repeat.
const FIRST_NOISE: f64 = 0.25;
/// The noise of all settings counts as at most this many repeats beside a setting's own.
const MAX_POOLED_REPEATS: f64 = 4.0;

/// A prediction of the logarithm of seconds, and half the width of its 95% interval.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess {
    pub mean: f64,
    pub reach: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Repeats {
    setting: Arc<Setting>,
    log_seconds: Vec<f64>,
    last_turn: u64,
}

impl Repeats {
    pub fn new(setting: &Setting) -> Self {
        Self { setting: Arc::new(setting.clone()), log_seconds: Vec::new(), last_turn: 0 }
    }

    /// `turn` orders the runs of all settings.
    pub fn add(&mut self, log_seconds: f64, turn: u64) {
        if self.log_seconds.len() == MAX_REPEATS {
            self.log_seconds.remove(0);
        }
        self.log_seconds.push(log_seconds);
        self.last_turn = turn;
    }

    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    pub fn log_seconds(&self) -> &[f64] {
        &self.log_seconds
    }

    pub fn last_turn(&self) -> u64 {
        self.last_turn
    }

    /// The median, which one stalled run does not move.
    pub fn centre(&self) -> f64 {
        quantile(self.log_seconds.iter().copied(), 0.5).unwrap_or_default()
    }

    /// How far these runs differ.
    pub fn noise(&self) -> Noise {
        let centre = self.centre();
        let squares = self.log_seconds.iter().map(|value| (value - centre).powi(2)).sum();
        Noise { squares, freedom: self.log_seconds.len().saturating_sub(1) as f64 }
    }

    /// Weighs a model's guess against these runs, each by its precision. `pooled` is the noise of all settings.
    pub fn refine(&self, guess: Guess, pooled: Noise) -> Guess {
        let variance = (guess.reach / NORMAL_95).powi(2);
        let pooled = Noise { squares: FIRST_NOISE.powi(2).min(variance), freedom: 1.0 }.with(pooled);
        let borrowed = pooled.freedom.min(MAX_POOLED_REPEATS);
        let usual = Noise { squares: borrowed * pooled.variance().min(variance), freedom: borrowed };
        let noise = usual.with(self.noise()).variance();

        let (own_doubt, model_doubt) = (noise / self.log_seconds.len() as f64, (variance - noise).max(variance / 4.0));
        let trust = model_doubt / (model_doubt + own_doubt);
        let reach = student_95(pooled.freedom) * (noise + trust * own_doubt).sqrt();
        // Runs of the setting leave it less certain than the model did only if they disagree.
        let reach = reach.min(guess.reach.max(NORMAL_95 * noise.sqrt()));
        Guess { mean: guess.mean + trust * (self.centre() - guess.mean), reach }
    }
}

/// A sum of squared deviations, and its degrees of freedom.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Noise {
    squares: f64,
    freedom: f64,
}

impl Noise {
    pub fn with(self, other: Self) -> Self {
        Self { squares: self.squares + other.squares, freedom: self.freedom + other.freedom }
    }

    fn variance(self) -> f64 {
        self.squares / self.freedom
    }
}

/// The first terms of the series for Student's t. Runtimes have heavy tails however many are seen, so the degrees of
/// freedom stop at ten.
fn student_95(freedom: f64) -> f64 {
    let freedom = freedom.clamp(2.0, 10.0);
    NORMAL_95 + 2.37 / freedom + 2.82 / freedom.powi(2)
}
