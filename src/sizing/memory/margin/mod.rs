//! From a forecast to the size that wastes least, killed attempts included, within the risk that is allowed.
//!
//! All of it is learnt from forecasts that were made before their runs had finished, so it holds for any method, and
//! for sweeps that grow or drift. Sizes and peaks are logarithms of bytes throughout.

mod contest;
mod plain;
mod spread;

use std::iter::successors;

use self::contest::Contest;
use self::plain::Plain;
use self::spread::Spread;
use super::predictor::Forecast;
use crate::learn::calibration::Calibration;
use crate::sizing::Estimate;

/// The share of the allowed risk that is aimed at. The rest is for runs in flight, which share each surprise.
const AIM: f64 = 0.9;

/// The chance aimed at beyond each end of a 95% interval, a little low because recent errors are few.
const TAIL: f64 = 0.016;

/// Each kill beyond those that the risk allows lowers the aim by about this share, until it is made up for.
const REPAYMENT: f64 = 0.05;

/// What a kill costs, in multiples of the size: the attempt itself, the larger retry, and the time lost.
const KILL_COST: f64 = 2.5;

/// The share of its margin that a forecast keeps where the plain rule would give it less.
const KEPT_MARGIN: f64 = 0.12;

/// An error of this many deviations means that the model has something to learn.
const SURPRISE: f64 = 3.0;

/// The first retry grows by at least this factor.
const MIN_GROWTH: f64 = 1.2;

/// What the errors so far say about the next one.
#[derive(Debug, Clone)]
pub(super) struct Margin {
    risk: f64,
    spread: Spread,
    errors: Calibration,
    plain: Plain,
    contest: Contest,
    /// The kills that the sizes would have met, less those aimed at.
    excess_kills: f64,
}

impl Margin {
    pub(super) fn new(risk: f64) -> Self {
        Self {
            risk,
            spread: Spread::default(),
            errors: Calibration::default(),
            plain: Plain::default(),
            contest: Contest::default(),
            excess_kills: 0.0,
        }
    }

    /// Learns from a peak and from what was forecast for it, and tells whether that was a surprise.
    pub(super) fn learn(&mut self, forecast: Option<&Forecast>, peak: f64) -> bool {
        let surprised = forecast.is_some_and(|forecast| {
            let (error, deviation) = (peak - forecast.mean, self.spread.deviation(&forecast.doubts));
            let offers = self.offers(forecast);
            let killed = f64::from(self.contest.blend(offers) < peak);
            self.excess_kills = (self.excess_kills + killed - AIM * self.risk).max(-1.0);
            self.contest.score(offers, peak);
            self.errors.record(if error > 0.0 { error.exp_m1() } else { error } / deviation);
            self.spread.learn(&forecast.doubts, error);
            error.abs() > SURPRISE * deviation
        });
        self.plain.record(peak);
        surprised
    }

    /// The size for a first attempt.
    pub(super) fn size(&self, forecast: &Forecast) -> f64 {
        self.contest.blend(self.offers(forecast))
    }

    /// The factor by which to grow a size that was killed: enough for a rare error, or double once that has failed.
    pub(super) fn growth(&self, forecast: &Forecast, killed_at: f64) -> f64 {
        if killed_at > self.size(forecast) + 0.5 * MIN_GROWTH.ln() {
            return 2.0;
        }
        (self.exceeded(forecast, self.risk / 4.0) - killed_at).exp().clamp(MIN_GROWTH, 2.0)
    }

    /// The expected peak and its 95% interval, in bytes.
    pub(super) fn estimate(&self, forecast: &Forecast) -> Estimate {
        let low = forecast.mean + self.spread.deviation(&forecast.doubts) * self.errors.below(TAIL).min(0.0);
        let [value, low, high] = [forecast.mean, low, self.exceeded(forecast, TAIL)].map(|log| log.exp().max(1.0));
        Estimate { value, low, high }
    }

    /// The size that the peak exceeds with this chance.
    ///
    /// Errors above the forecast count as shares of it. As logarithms, a heavy tail times a wide deviation would ask
    /// for thousands of times the need.
    fn exceeded(&self, forecast: &Forecast, chance: f64) -> f64 {
        forecast.mean + (self.spread.deviation(&forecast.doubts) * self.errors.above(chance).max(0.0)).ln_1p()
    }

    /// The model's size held down to the plain rule's, and the model's size itself.
    fn offers(&self, forecast: &Forecast) -> (f64, f64) {
        let risk = AIM * self.risk / (1.0 + REPAYMENT * self.excess_kills.max(0.0));
        let chances = successors(Some(risk), |chance| Some(0.7 * chance)).take(14);
        let modelled = least_waste(chances.map(|chance| (self.exceeded(forecast, chance), chance)));
        let plain = self.plain.size(self.risk) + forecast.doubts.novelty();
        (plain.max(forecast.mean + KEPT_MARGIN * (modelled - forecast.mean)).min(modelled), modelled)
    }
}

/// Of sizes with their chances of a kill, the one that is expected to hold least; infinite where there are none.
///
/// Where peaks are predicted closely, a wider margin costs less than the kills that it prevents. So the risk that is
/// taken is often well below the risk that is allowed.
fn least_waste(sizes: impl Iterator<Item = (f64, f64)>) -> f64 {
    let costed = sizes.map(|(size, chance)| (size + (KILL_COST * chance).ln_1p(), size));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(f64::INFINITY, |(_, size)| size)
}
