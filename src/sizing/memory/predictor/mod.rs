//! From measured runs to a forecast of the logarithm of a peak, by any [`Method`].

mod auto;
mod bases;
mod explored;
mod neighbours;
pub(super) mod paper;

use ndarray::Array1;

use self::auto::Auto;
use self::explored::Explored;
use self::paper::Paper;
use super::Method;
use crate::data::Setting;
use crate::learn::{Dataset, FitError};
use crate::sizing::features::Encoder;

/// Every fit uses this seed, so that the same history gives the same sizes.
const SEED: u64 = 0;

/// A step beyond a range that has varied is this much as uncertain as a step in what never has.
const BEYOND_SHARE: f64 = 0.15;

/// Signs that a forecast may be wrong, each a squared error of the logarithm.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Doubts {
    /// The held-out error that a forest expects in this region.
    pub regional: f64,
    /// The held-out error of similar runs.
    pub nearby: f64,
    /// How far the members differ.
    pub disagreement: f64,
    /// How far the setting lies beyond the range of parameters that have varied.
    pub beyond: f64,
    /// How much it changes what has never varied.
    pub untried: f64,
}

impl Doubts {
    /// The logarithm of the factor by which the setting might need more than any that was explored.
    pub(super) fn novelty(&self) -> f64 {
        (self.untried + BEYOND_SHARE * self.beyond).sqrt()
    }
}

/// The expected logarithm of a peak.
#[derive(Debug, Clone, Copy)]
pub(super) struct Forecast {
    pub mean: f64,
    pub doubts: Doubts,
}

#[derive(Debug, Clone)]
enum Fitted {
    Auto(Box<Auto>),
    Paper(Paper),
}

/// A method, fitted to the runs of one kind.
#[derive(Debug, Clone)]
pub(super) struct Predictor {
    encoder: Encoder,
    explored: Explored,
    fitted: Fitted,
}

impl Predictor {
    /// Fits the method to settings, the oldest first. It may start from what an `earlier` fit found.
    pub(super) fn fit(
        method: Method,
        settings: &[&Setting],
        log_peaks: Array1<f64>,
        earlier: Option<&Self>,
    ) -> Result<Self, FitError> {
        let encoder = Encoder::fit(settings);
        let data = Dataset::new(encoder.encode_all(settings), log_peaks)?;
        let fitted = match paper::recipe(method) {
            Some(recipe) => Fitted::Paper(Paper::fit(recipe.as_ref(), &data, SEED)?),
            None => Fitted::Auto(Box::new(Auto::fit(&data, earlier.and_then(Self::auto), SEED)?)),
        };
        Ok(Self { encoder, explored: Explored::of(settings), fitted })
    }

    fn auto(&self) -> Option<&Auto> {
        if let Fitted::Auto(auto) = &self.fitted { Some(auto) } else { None }
    }

    /// `None` where the setting is so extreme that the arithmetic overflows.
    pub(super) fn forecast(&self, setting: &Setting) -> Option<Forecast> {
        let row = self.encoder.encode(setting);
        let mut forecast = match &self.fitted {
            Fitted::Auto(auto) => auto.forecast(row.view()),
            Fitted::Paper(paper) => paper.forecast(row.view()),
        };
        (forecast.doubts.beyond, forecast.doubts.untried) = self.explored.novelty(setting);
        forecast.mean.is_finite().then_some(forecast)
    }

    /// Learns what can be learnt from one run without a refit. `error` is that of its forecast.
    pub(super) fn remember(&mut self, setting: &Setting, log_peak: f64, error: f64) {
        if let Fitted::Auto(auto) = &mut self.fitted {
            auto.remember(self.encoder.encode(setting).view(), log_peak, error);
        }
    }
}
