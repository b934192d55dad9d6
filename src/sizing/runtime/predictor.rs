//! A fitted method, with intervals that its own errors have calibrated.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array1;

use super::familiarity::Familiarity;
use super::history::History;
use super::repeats::{Guess, Noise, Repeats};
use super::training::Training;
use super::{Method, NORMAL_95, auto, paper};
use crate::data::Setting;
use crate::learn::calibration::Calibration;
use crate::learn::linear::Linear;
use crate::learn::metrics::quantile;
use crate::learn::{CrossFit, FitError, Model, Normal};
use crate::sizing::Estimate;
use crate::sizing::features::Encoder;

/// Errors on a few settings can all be small by luck, so this is added, divided by the number of settings.
const FEW_SETTINGS_DEVIATION: f64 = 2.0;
/// Caches overflow and memory runs short as runs grow: this much is added for each e-fold past the long runs seen.
const GROWTH_DOUBT: f64 = 0.15;
/// Runs count as long from this quantile on.
const LONG_RUNS: f64 = 0.95;
/// Held-out errors also chose the model, so they run a little small: aiming at 4% misses gives about 5%.
const MISS_RATE: f64 = 0.04;
/// The runs of one setting that calibrate intervals, so that a much repeated one does not speak for all.
const CALIBRATING_REPEATS: usize = 5;
/// No interval is narrower than 1% either way, or wider than a factor of 1,000.
const REACH: (f64, f64) = (0.01, 6.9);
/// No estimate lies more than a factor of 100,000 outside the runtimes seen.
const MAX_EXTRAPOLATION: f64 = 11.5;

/// A model, and what it makes of each training row when that row is left out.
pub(super) struct Fit {
    pub model: Model,
    pub held_out: Vec<Normal>,
}

impl From<CrossFit> for Fit {
    fn from(fit: CrossFit) -> Self {
        Self { model: fit.model, held_out: fit.held_out.into_iter().map(evenly_hard).collect() }
    }
}

/// Stands in for the distribution of a model that cannot tell hard rows from easy ones. Calibration sets the scale.
fn evenly_hard(mean: f64) -> Normal {
    Normal { mean, deviation: 1.0 }
}

#[derive(Debug)]
pub(super) struct Predictor {
    encoder: Encoder,
    model: Model,
    /// How many of the model's deviations held 95% of the runs left out.
    deviations: f64,
    settings: usize,
    noise: Noise,
    familiarity: Familiarity,
    shortest: f64,
    long: f64,
    longest: f64,
}

impl Predictor {
    /// None for an empty history.
    pub fn fit(history: &History, method: Method) -> Option<Self> {
        let training = Training::of(history)?;
        let fit = match method {
            Method::Auto => auto::fit(&training.data),
            _ => paper::fit(&training.data, method).map(Fit::from),
        };
        Self::calibrate(&training, fit)
    }

    /// Where no model could be fitted, as with a single setting, the median runtime stands in for one.
    pub fn calibrate(training: &Training, fit: Result<Fit, FitError>) -> Option<Self> {
        let at = |share| quantile(training.data.y().iter().copied(), share);
        let (median, settings) = (at(0.5)?, training.settings.len());
        let fit = fit.unwrap_or_else(|_| Fit {
            model: Arc::new(Linear { intercept: median, weights: Array1::zeros(training.data.columns()) }),
            held_out: vec![evenly_hard(median); settings],
        });
        Some(Self {
            encoder: training.encoder.clone(),
            deviations: deviations_for_95(training, &fit.held_out),
            model: fit.model,
            settings,
            noise: training.settings.iter().map(|repeats| repeats.noise()).fold(Noise::default(), Noise::with),
            familiarity: Familiarity::of(&training.settings.iter().map(|repeats| repeats.setting()).collect_vec()),
            shortest: at(0.0)?,
            long: at(LONG_RUNS)?,
            longest: at(1.0)?,
        })
    }

    /// `repeats` are the runs of this very setting, if it has had any.
    pub fn estimate(&self, setting: &Setting, repeats: Option<&Repeats>) -> Estimate {
        let guess = self.guess(setting);
        let Guess { mean, reach } = repeats.map_or(guess, |repeats| repeats.refine(guess, self.noise));
        let reach = reach.clamp(REACH.0, REACH.1);
        Estimate { value: mean.exp(), low: (mean - reach).exp(), high: (mean + reach).exp() }
    }

    fn guess(&self, setting: &Setting) -> Guess {
        let row = self.encoder.encode(setting);
        let Normal { mean, deviation } =
            self.model.distribution(row.view()).unwrap_or_else(|| evenly_hard(self.model.predict(row.view())));
        // Unlike `clamp`, `min` and `max` also put a NaN in range.
        let mean = mean.min(self.longest + MAX_EXTRAPOLATION).max(self.shortest - MAX_EXTRAPOLATION);
        let deviations = [
            self.deviations * deviation / NORMAL_95,
            FEW_SETTINGS_DEVIATION / self.settings as f64,
            GROWTH_DOUBT * (mean - self.long).max(0.0),
        ];
        let variance = self.familiarity.variance(setting) + deviations.iter().map(|value| value * value).sum::<f64>();
        Guess { mean, reach: (NORMAL_95 * variance.sqrt()).min(REACH.1) }
    }
}

/// Measured on single runs and not on medians, as an interval is for one run.
fn deviations_for_95(training: &Training, held_out: &[Normal]) -> f64 {
    let errors = training.settings.iter().zip(held_out).flat_map(|(repeats, guess)| {
        let newest = repeats.log_seconds().iter().rev().take(CALIBRATING_REPEATS);
        newest.map(|truth| (truth - guess.mean).abs() / guess.deviation)
    });
    let errors = errors.collect_vec();
    let unit = (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
    unit * errors.iter().map(|error| error / unit).collect::<Calibration>().above(MISS_RATE)
}
