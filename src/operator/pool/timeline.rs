//! A pool's demand in even steps, and its forecast.

use super::spec::Spec;
use crate::forecast::{Forecaster, Policy, REMEMBERED_STEPS};

/// Steps lengthen until the lead time is at most this many, so that the steps remembered span days.
const MOST_LEAD_STEPS: f64 = 4.0;

/// How to forecast for a lead time. What is asked for now must serve the whole step in which it becomes ready.
pub fn policy(spec: &Spec, lead_seconds: f64) -> Policy {
    let interval = spec.interval_seconds as f64;
    let step_seconds = interval * (lead_seconds / interval / MOST_LEAD_STEPS).log2().ceil().max(0.0).exp2();
    Policy {
        step_seconds,
        horizon: (lead_seconds / step_seconds).ceil() as usize + 1,
        method: spec.method,
        class: spec.class,
    }
}

/// The number of the latest step that has ended by this Unix time. A step ends at a multiple of its length.
pub fn step_at(policy: Policy, seconds: f64) -> i64 {
    (seconds / policy.step_seconds).floor() as i64
}

pub struct Timeline {
    pub policy: Policy,
    pub forecaster: Forecaster,
    latest_step: i64,
    peak_since: Option<f64>,
}

impl Timeline {
    /// `history` ends with the step `latest_step`.
    pub fn new(policy: Policy, history: &[Option<f64>], latest_step: i64) -> Self {
        Self { policy, forecaster: Forecaster::new(policy, history), latest_step, peak_since: None }
    }

    /// Takes in a measurement. A step's demand is the most measured in it.
    pub fn record(&mut self, seconds: f64, demand: f64) {
        let (step, peak) = (step_at(self.policy, seconds), self.peak_since.take().unwrap_or_default().max(demand));
        if step <= self.latest_step {
            self.peak_since = Some(peak);
            return;
        }
        (self.latest_step + 1..step).take(REMEMBERED_STEPS).for_each(|_| self.forecaster.observe(None));
        self.forecaster.observe(Some(peak));
        self.latest_step = step;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forecast::{LatencyClass, Method};

    #[test]
    fn steps_follow_the_lead_time_and_hold_the_peak_of_their_samples() {
        let spec = Spec {
            min: 1,
            max: 1,
            gauge: None,
            per_replica: None,
            sizing: None,
            lead_seconds: None,
            interval_seconds: 30,
            class: LatencyClass::Batch,
            method: Method::Latest,
            applies: true,
        };
        let steps = [0.0, 5.0, 120.0, 600.0].map(|lead| policy(&spec, lead)).map(|it| (it.step_seconds, it.horizon));
        assert_eq!(steps, [(30.0, 1), (30.0, 2), (30.0, 5), (240.0, 4)]);

        let mut timeline = Timeline::new(policy(&spec, 600.0), &[Some(1.0)], 0);
        let forecasts = [(30.0, 7.0), (210.0, 2.0), (240.0, 3.0), (2400.0, 4.0)].map(|(seconds, demand)| {
            timeline.record(seconds, demand);
            timeline.forecaster.outlook().forecast
        });
        assert_eq!(forecasts, [1.0, 1.0, 7.0, 4.0]);
    }
}
