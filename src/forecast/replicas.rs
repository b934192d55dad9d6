//! From demand to a number of replicas.
//!
//! The count comes from demand alone, never from a ratio to the replicas that are ready, so those that are still
//! starting count as the capacity that they will be.

use std::collections::VecDeque;

/// A forecast may pass the replicas by this share of one, or the faintest doubt would keep a pool from reaching zero.
const FORECAST_SLACK: f64 = 0.1;
const ROUNDING: f64 = 1e-9;

/// What holds for a pool.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    /// The fewest replicas.
    pub min: u32,
    /// The most replicas.
    pub max: u32,
    /// The demand that one replica serves.
    pub per_replica: f64,
    /// How long a replica must have been needless before it goes.
    pub calm_seconds: f64,
}

/// A pool at one moment.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Situation {
    /// The time.
    pub seconds: f64,
    /// The demand now.
    pub demand: f64,
    /// The most demand to provide for until a new replica could be ready.
    pub provision: f64,
    /// The replicas asked for, ready or not.
    pub replicas: u32,
    /// The replicas that are in the middle of work.
    pub busy: u32,
}

/// Remembers what a pool has lately needed.
#[derive(Debug, Clone, Default)]
pub struct Scaler {
    /// Times and counts, the oldest and largest first.
    needs: VecDeque<(f64, u32)>,
}

impl Scaler {
    /// The replicas to ask for. It scales up at once, and down only once the calm has passed.
    pub fn decide(
        &mut self,
        rules: &Rules,
        Situation { seconds, demand, provision, replicas, busy }: Situation,
    ) -> u32 {
        let needed =
            (demand / rules.per_replica - ROUNDING).max(provision / rules.per_replica - FORECAST_SLACK).ceil() as u32;
        // At the first look, the replicas may have been needed a moment ago.
        let recorded = if self.needs.is_empty() { needed.max(replicas) } else { needed };
        self.needs.retain(|&(at, need)| need > recorded && seconds - at <= rules.calm_seconds);
        self.needs.push_back((seconds, recorded));
        let kept = self.needs.front().map_or(0, |&(_, need)| need).max(busy).min(replicas);
        needed.max(kept).max(rules.min).min(rules.max)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const RULES: Rules = Rules { min: 0, max: 50, per_replica: 4.0, calm_seconds: 2.5 };

    /// The replicas after each of these demands and provisions, a second apart.
    fn follow(mut replicas: u32, busy: u32, steps: &[(f64, f64)]) -> Vec<u32> {
        let mut scaler = Scaler::default();
        let decisions = steps.iter().zip(0..).map(|(&(demand, provision), second)| {
            replicas =
                scaler.decide(&RULES, Situation { seconds: f64::from(second), demand, provision, replicas, busy });
            replicas
        });
        decisions.collect()
    }

    #[test]
    fn it_scales_up_at_once_and_down_calmly() {
        assert_eq!(follow(0, 0, &[(0.0, 0.0), (0.0, 12.0), (1.0, 0.0), (1.0, 0.0), (1.0, 0.0)]), [0, 3, 3, 3, 1]);
        assert_eq!(follow(8, 0, &[(0.0, 0.3); 4]), [8, 8, 8, 0], "also just after a restart, and to zero");
    }

    #[test]
    fn an_empty_queue_keeps_the_workers_that_are_mid_task() {
        assert_eq!(follow(5, 3, &[(0.0, 0.0); 5]), [5, 5, 5, 3, 3]);
    }

    #[test]
    fn replicas_that_are_slow_to_start_are_not_asked_for_again() {
        assert_eq!(follow(0, 0, &[(12.0, 12.0); 8]), [3; 8]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn present_demand_is_always_provided_for_within_the_bounds(steps in vec((0.0..300.0, 0.0..300.0), 1..20)) {
            for (replicas, (demand, _)) in follow(7, 0, &steps).into_iter().zip(steps) {
                prop_assert!(replicas <= 50 && f64::from(replicas) * 4.0 >= demand.min(200.0) - 1e-6);
            }
        }
    }
}
