//! A pool on a recorded series, with whole replicas that take a horizon to start, beside HPA's algorithm.

use super::replicas::{Rules, Scaler, Situation};
use super::{Outlook, Policy};

/// HPA's defaults: it ignores a use this close to its target, and scales down to the most of the last five minutes.
const HPA_TOLERANCE: f64 = 0.1;
const HPA_CALM_SECONDS: f64 = 300.0;

/// What a scaler cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct Cost {
    /// With those that are starting.
    pub replica_hours: f64,
    /// The share of demand that found no ready replica.
    pub unmet: f64,
    /// The share of steps in which some did.
    pub shortfall: f64,
}

/// A series, and the pool that serves it.
#[derive(Debug, Clone, Copy)]
pub struct Loop<'a> {
    /// Gives the step and the horizon.
    pub policy: Policy,
    /// The demand at each step. A scaler holds where it is missing.
    pub series: &'a [Option<f64>],
    /// The demand that one replica serves.
    pub per_replica: f64,
}

impl Loop<'_> {
    /// simsize's own decision, given the backtest's outlook for each step.
    pub fn simsize(&self, outlooks: &[Outlook]) -> Cost {
        let rules = Rules { min: 1, max: u32::MAX, per_replica: self.per_replica, calm_seconds: HPA_CALM_SECONDS };
        let mut scaler = Scaler::default();
        self.run(|step, demand, replicas| {
            let coming = outlooks.iter().skip(step + 1).take(self.policy.horizon);
            let provision = coming.map(|outlook| outlook.upper).fold(0.0, f64::max);
            scaler.decide(&rules, Situation { seconds: self.seconds(step), demand, provision, replicas, busy: 0 })
        })
    }

    /// HPA's published algorithm, re-implemented, aiming at this share of each replica's capacity.
    pub fn hpa(&self, target: f64) -> Cost {
        let per_replica = target * self.per_replica;
        let rules = Rules { min: 1, max: u32::MAX, per_replica, calm_seconds: HPA_CALM_SECONDS };
        let mut scaler = Scaler::default();
        self.run(|step, demand, replicas| {
            let aimed_at = f64::from(replicas) * per_replica;
            let demand = if (demand / aimed_at - 1.0).abs() <= HPA_TOLERANCE { aimed_at } else { demand };
            scaler.decide(&rules, Situation { seconds: self.seconds(step), demand, replicas, ..Situation::default() })
        })
    }

    /// The highest whole percent at which HPA leaves no more than this share of demand unmet, with its cost there.
    pub fn hpa_matching(&self, unmet: f64) -> Option<(f64, Cost)> {
        let targets = (1..=100).rev().map(|percent| f64::from(percent) / 100.0);
        targets.map(|target| (target, self.hpa(target))).find(|(_, cost)| cost.unmet <= unmet)
    }

    fn seconds(&self, step: usize) -> f64 {
        step as f64 * self.policy.step_seconds
    }

    fn run(&self, mut decide: impl FnMut(usize, f64, u32) -> u32) -> Cost {
        let opening = self.series.iter().take(self.policy.horizon).flatten().copied().fold(0.0, f64::max);
        let mut asked = vec![((opening / self.per_replica).ceil() as u32).max(1)];
        let (mut cost, mut total, mut measured) = (Cost::default(), 0.0, 0.0);
        for (step, &demand) in self.series.iter().enumerate() {
            let replicas = asked[step];
            let ready = asked.iter().rev().take(self.policy.horizon).fold(replicas, |least, &each| least.min(each));
            cost.replica_hours += f64::from(replicas) * self.policy.step_seconds / 3600.0;
            if let Some(demand) = demand {
                let unmet = (demand - f64::from(ready) * self.per_replica).max(0.0);
                (cost.unmet, cost.shortfall) = (cost.unmet + unmet, cost.shortfall + f64::from(unmet > 0.0));
                (total, measured) = (total + demand, measured + 1.0);
            }
            asked.push(demand.map_or(replicas, |demand| decide(step, demand, replicas)));
        }
        Cost {
            unmet: cost.unmet / f64::max(total, f64::MIN_POSITIVE),
            shortfall: cost.shortfall / f64::max(measured, 1.0),
            ..cost
        }
    }
}
