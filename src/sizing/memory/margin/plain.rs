//! The rule that ignores parameters: about the largest recent peak, plus a little.
//!
//! Where memory barely varies, or has a ceiling, no model beats it.

use super::least_waste;
use crate::learn::window::Window;

/// How many peaks count as recent.
const PEAKS: usize = 300;

/// The share of the allowed risk that this rule may take. The model takes its own on top.
const RISK_SHARE: f64 = 0.5;

/// The little that is added: one part for any number of peaks, and one that is divided by their number.
const LITTLE: f64 = 0.002;
const LITTLE_AT_FIRST: f64 = 0.06;

/// While peaks are too few to show the risk, this share of the gaps among the largest is added.
const GAP_SHARE: f64 = 0.5;

#[derive(Debug, Clone)]
pub(super) struct Plain(Window);

impl Default for Plain {
    fn default() -> Self {
        Self(Window::new(PEAKS))
    }
}

impl Plain {
    pub(super) fn record(&mut self, peak: f64) {
        self.0.push(peak);
    }

    /// Infinite with fewer than two peaks.
    pub(super) fn size(&self, risk: f64) -> f64 {
        let peaks @ [_, .., largest] = self.0.ascending() else { return f64::INFINITY };
        let places = (peaks.len() + 1) as f64;
        let allowed = RISK_SHARE * risk * places;
        let size = if allowed >= 1.0 {
            let ranked = peaks.iter().rev().zip(1..).map(|(&peak, rank)| (peak, f64::from(rank) / places));
            least_waste(ranked.take(allowed as usize))
        } else {
            let depth = (peaks.len() / 2).min(5);
            let gap = (largest - peaks[peaks.len() - 1 - depth]) / (depth as f64).sqrt();
            largest - GAP_SHARE * gap * allowed.ln()
        };
        size + LITTLE + LITTLE_AT_FIRST / places
    }
}
