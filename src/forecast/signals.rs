//! What the past of a series says about a coming step, as inputs for a regression.

use ndarray::Array1;

use super::smoothed::Smoothed;
use crate::learn::metrics::quantile;

const LAGS: usize = 6;
const LEVEL_RATE: f64 = 0.25;
const SLOWER_RATES: [f64; 4] = [0.1, 0.03, 0.008, 0.002];
const UNREST_RATE: f64 = 0.02;
const PROFILE_RATES: [f64; 3] = [1.0, 0.4, 0.1];
/// A burst comes a little early or late, and a daily curve is smooth, so neighbours in the cycle count too.
const REACHES: [usize; 2] = [2, 9];

/// The shape of a cycle, and the level that goes with each of its points.
#[derive(Debug, Clone)]
struct Profile {
    shape: Smoothed,
    level: Smoothed,
}

/// A series with its averages. The inputs are relative to its level, so they hold after the level has shifted.
#[derive(Debug, Clone)]
pub(super) struct Signals {
    pub horizon: usize,
    pub periods: Vec<usize>,
    pub values: Vec<f64>,
    level: Smoothed,
    slower: [Smoothed; SLOWER_RATES.len()],
    unrest: Smoothed,
    profiles: Vec<[Profile; PROFILE_RATES.len()]>,
}

impl Signals {
    pub(super) fn new(horizon: usize, periods: Vec<usize>) -> Self {
        let profile =
            |rate, period| Profile { shape: Smoothed::by_phase(rate, period), level: Smoothed::new(LEVEL_RATE) };
        Self {
            horizon,
            values: Vec::new(),
            level: Smoothed::new(LEVEL_RATE),
            slower: SLOWER_RATES.map(Smoothed::new),
            unrest: Smoothed::new(UNREST_RATE),
            profiles: periods.iter().map(|&period| PROFILE_RATES.map(|rate| profile(rate, period))).collect(),
            periods,
        }
    }

    pub(super) fn push(&mut self, value: f64) {
        self.unrest.push((value - self.level.before(0).unwrap_or(value)).abs());
        self.values.push(value);
        for average in self.slower.iter_mut().chain([&mut self.level]) {
            average.push(value);
        }
        for Profile { shape, level } in self.profiles.iter_mut().flatten() {
            level.push(shape.push(value));
        }
    }

    /// The value this many steps before the latest, or the first where the series is shorter.
    pub(super) fn before(&self, steps: usize) -> f64 {
        self.values.iter().nth_back(steps).or(self.values.first()).copied().unwrap_or(0.0)
    }

    pub(super) fn level(&self) -> f64 {
        self.level.latest()
    }

    /// The averages over about 10 and about 125 steps.
    pub(super) fn averages(&self) -> [f64; 2] {
        [self.slower[0].latest(), self.slower[2].latest()]
    }

    /// What recent cycles of the first period held at the coming step.
    pub(super) fn seasonal(&self) -> Option<f64> {
        self.profiles.first()?[1].shape.ahead(self.horizon, 0)
    }

    pub(super) fn inputs(&self) -> Array1<f64> {
        let (level, recent) = (self.level(), (0..LAGS).map(|lag| self.before(lag)));
        let median = quantile(recent.clone().take(LAGS - 1), 0.5);
        let amounts = recent.chain(self.slower.iter().map(Smoothed::latest)).chain(median);
        let mut inputs: Vec<_> = amounts.map(|amount| amount - level).chain([self.unrest.latest()]).collect();
        for (profiles @ [.., slowest], &period) in self.profiles.iter().zip(&self.periods) {
            let rise = |profile: &Profile, steps, reach| {
                profile.shape.ahead(steps, reach).zip(profile.level.before(period)).map_or(0.0, |(to, from)| to - from)
            };
            inputs.extend(profiles.iter().map(|profile| rise(profile, self.horizon, 0)));
            inputs.extend(REACHES.map(|reach| rise(slowest, self.horizon, reach)));
            inputs.extend([rise(slowest, 0, 0), slowest.level.before(period).map_or(0.0, |usual| usual - level)]);
        }
        inputs.into()
    }
}
