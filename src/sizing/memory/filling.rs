//! Tells a heap that fills a share of whatever it is given from a need that the parameters set.
//!
//! Each forecast of such a heap makes itself come true, so a trend in its peaks is no reason to give it more.

use crate::learn::window::Window;

/// The runs that are compared, and the fewest that show anything.
const RUNS: usize = 20;
const LEAST_RUNS: usize = 6;

/// The limit must foretell peaks this many times better than the forecast does.
const BETTER: f64 = 4.0;

/// The logarithms of recent peaks over their limits, and over their forecasts.
#[derive(Debug, Clone)]
pub(super) struct Filling {
    of_limit: Window,
    of_forecast: Window,
}

impl Default for Filling {
    fn default() -> Self {
        Self { of_limit: Window::new(RUNS), of_forecast: Window::new(RUNS) }
    }
}

impl Filling {
    pub(super) fn record(&mut self, log_peak: f64, limit: Option<f64>, log_forecast: f64) {
        if let Some(limit) = limit {
            self.of_limit.push(log_peak - limit.ln());
            self.of_forecast.push(log_peak - log_forecast);
        }
    }

    pub(super) fn follows_the_limit(&self) -> bool {
        let spread = |window: &Window| match window.ascending() {
            all @ [least, .., most] if all.len() >= LEAST_RUNS => most - least,
            _ => 0.0,
        };
        BETTER * spread(&self.of_limit) < spread(&self.of_forecast)
    }
}
