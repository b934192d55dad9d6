//! How wrong a forecast is likely to be: a weighted sum of its doubts, with weights that each error adjusts.

use crate::sizing::memory::predictor::Doubts;

/// The weights that a kind starts with, for each of the [`Doubts`] and for the latest errors.
const REGIONAL: f64 = 1.0;
const NEARBY: f64 = 1.5;
const DISAGREEMENT: f64 = 0.5;
const BEYOND: f64 = 0.02;
const UNTRIED: f64 = 0.25;
const LATEST: f64 = 0.25;
const SIGNS: usize = 6;

/// No forecast is trusted more closely than this.
const MIN_DEVIATION: f64 = 0.001;

/// Errors are taken to follow Student's t with this many degrees of freedom, so that no one error moves a weight far.
const FREEDOM: f64 = 3.0;

/// The first step of a weight's logarithm. Later steps shrink with the evidence, but only so far.
const STEP: f64 = 0.3;
const MAX_EVIDENCE: f64 = 400.0;

/// A squared error warns of the next only by what it exceeds this many of its own variances, and only so much.
const EXPLAINED: f64 = 4.0;
const MAX_LATEST: f64 = 0.25;

/// The share that the newest error has among the latest.
const NEWEST_SHARE: f64 = 0.3;

#[derive(Debug, Clone)]
pub(super) struct Spread {
    weights: [f64; SIGNS],
    evidence: [f64; SIGNS],
    /// The mean square by which the latest peaks have passed their forecasts, beyond what their doubts explain.
    latest: f64,
}

impl Default for Spread {
    fn default() -> Self {
        Self { weights: [REGIONAL, NEARBY, DISAGREEMENT, BEYOND, UNTRIED, LATEST], evidence: [0.0; SIGNS], latest: 0.0 }
    }
}

impl Spread {
    fn parts(&self, doubts: &Doubts) -> [f64; SIGNS] {
        let Doubts { regional, nearby, disagreement, beyond, untried } = *doubts;
        let signs = [regional, nearby, disagreement, beyond, untried, self.latest];
        std::array::from_fn(|n| self.weights[n] * signs[n])
    }

    /// The scale of the forecast's error.
    pub(super) fn deviation(&self, doubts: &Doubts) -> f64 {
        (self.parts(doubts).iter().sum::<f64>() + MIN_DEVIATION * MIN_DEVIATION).sqrt()
    }

    /// Takes one step up the likelihood of this error.
    pub(super) fn learn(&mut self, doubts: &Doubts, error: f64) {
        let variance = self.deviation(doubts).powi(2);
        let squared = error * error / variance;
        let slope = (FREEDOM + 1.0) * squared / (FREEDOM + squared) - 1.0;
        for (n, part) in self.parts(doubts).into_iter().enumerate() {
            let share = part / variance;
            self.evidence[n] = (self.evidence[n] + share * share).min(MAX_EVIDENCE);
            self.weights[n] *= (STEP * share * slope / (1.0 + self.evidence[n]).sqrt()).exp();
        }
        let excess = error.max(0.0).powi(2) - EXPLAINED * (variance - self.weights[SIGNS - 1] * self.latest);
        self.latest += NEWEST_SHARE * (excess.clamp(0.0, MAX_LATEST) - self.latest);
    }
}
