//! Whole sweeps, played through the deciding steps with no cluster.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::fixtures::{Fixture, MIB, at};
use super::judge::{Evidence, Verdict};
use super::ledger::Ledger;
use super::order::Order;
use super::settle::settle;
use super::start::{Census, start};
use crate::data::{Outcome, Run, Setting};
use crate::operator::history::{Methods, Models};

/// Later than any back-off from the step before.
const STEP_SECONDS: i64 = 1000;

fn failure(was_killed: bool) -> Verdict {
    Verdict::Failed { why: "exit code 1".into(), was_killed }
}

fn sweep_of(runs: u32) -> Value {
    json!({ "grid": [{ "name": "box", "range": { "from": 1, "to": runs } }] })
}

/// The attempts in the order that they ended, and the last ledger.
fn play(
    fixture: &Fixture,
    mut verdict_of: impl FnMut(&Attempt) -> Option<Verdict>,
) -> (Vec<(Attempt, Verdict)>, Ledger) {
    let (mut ledger, mut ended) = (Ledger::new(fixture.sweep.total()), Vec::new());
    for second in (0..).step_by(STEP_SECONDS as usize).take(10_000) {
        // As after a restart, nothing is remembered but what was stored.
        ledger = serde_json::from_slice(&serde_json::to_vec(&ledger).unwrap()).unwrap();
        let (sizer, most) = (fixture.sizer(second), *fixture.spec.parallelism.end());
        for attempt in ledger.active.clone().into_values() {
            if let Some(verdict) = verdict_of(&attempt) {
                settle(&mut ledger, attempt.run, &verdict, &Evidence::default(), sizer.frame);
                ended.push((attempt, verdict));
            }
        }
        let census = Census { running: ledger.active.keys().map(|&run| (run, at(0))).collect(), ..Census::default() };
        let order = Order::draft(&ledger, sizer)();
        start(&mut ledger, &order, &census, most, sizer);
        assert!(ledger.active.len() <= most as usize);
        if ledger.is_over(fixture.spec.max_failed_runs) {
            return (ended, ledger);
        }
    }
    panic!("the sweep never ended");
}

fn mib_given(fixture: &Fixture, verdicts: &[Verdict]) -> (Vec<u64>, Ledger) {
    let (ended, ledger) =
        play(fixture, |attempt| verdicts.get(attempt.number() as usize - 1).or(verdicts.last()).cloned());
    (ended.iter().map(|(attempt, _)| attempt.resources.memory_bytes / MIB).collect(), ledger)
}

fn trained(more: Value) -> Fixture {
    let mut fixture = Fixture::new(more);
    let run = |run: u32| Run {
        setting: Setting { parameters: fixture.sweep.parameters(run % fixture.sweep.total()), ..Setting::default() },
        outcome: Outcome::Succeeded,
        peak_memory_bytes: Some(30 * MIB),
        runtime_seconds: Some(f64::from(1 + run % fixture.sweep.total())),
        ..Run::default()
    };
    fixture.models = Models::fit("melt", (0..30).map(run).collect(), Methods::default());
    fixture
}

#[test]
fn whatever_befalls_its_attempts_every_run_ends_exactly_once() {
    let fixture = Fixture::new(json!({ "sweep": sweep_of(25), "parallelism": { "max": 12 } }));
    for seed in 0..20 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let verdicts = [
            Verdict::Succeeded,
            Verdict::OomKilled,
            failure(true),
            Verdict::Disrupted("drain".into()),
            Verdict::NeverStarted("full".into()),
            Verdict::Outdated,
        ];
        let (ended, ledger) = play(&fixture, |_| verdicts.get(random.random_range(0..9)).cloned());

        let by_run: BTreeMap<_, _> = ended.iter().into_group_map_by(|(attempt, _)| attempt.run).into_iter().collect();
        assert!(by_run.keys().copied().eq(0..25));
        for (run, attempts) in by_run {
            assert!(attempts.iter().map(|(attempt, _)| attempt.number()).eq(1..=attempts.len() as u32));
            let successes = attempts.iter().positions(|(_, verdict)| *verdict == Verdict::Succeeded).collect_vec();
            assert_eq!(successes, Vec::from_iter(ledger.succeeded.contains(run).then_some(attempts.len() - 1)));
            assert_ne!(ledger.succeeded.contains(run), ledger.failed.contains_key(&run));
        }
    }
}

#[test]
fn oom_kills_climb_to_the_maximum_and_then_name_it() {
    let (sizes, ledger) = mib_given(&Fixture::new(json!({ "retries": 0 })), &[Verdict::OomKilled]);
    assert!(sizes.is_sorted_by(|a, b| a < b) && sizes.len() <= 5, "{sizes:?}");
    assert_eq!((sizes.first(), sizes.last()), (Some(&100), Some(&1000)));
    assert!(ledger.failures[0].ends_with("it needs more memory than the profile's max allows"));
}

#[test]
fn a_failure_is_retried_at_no_less_than_the_template() {
    let (sizes, ledger) = mib_given(&trained(json!({})), &[failure(false)]);
    assert!(sizes[0] < 50 && sizes[1..] == [100, 100], "{sizes:?}");
    assert_eq!(ledger.failed[&0], 3);
}

#[test]
fn a_kill_at_a_size_that_simsize_cut_costs_no_retry() {
    let fixture = trained(json!({ "retries": 0 }));
    assert_eq!(mib_given(&fixture, &[failure(true)]).0.len(), 2);
    assert_eq!(mib_given(&fixture, &[failure(false)]).0.len(), 1);
}

#[test]
fn disruptions_have_a_cap_of_their_own() {
    let (sizes, _) = mib_given(&Fixture::new(json!({ "retries": 0 })), &[Verdict::Disrupted("drain".into())]);
    assert_eq!(sizes, [100; 20]);
}

#[test]
fn a_new_profile_starts_with_the_extremes_and_a_trained_one_with_the_longest() {
    let spec = json!({ "sweep": sweep_of(9), "parallelism": { "max": 1 } });
    let order =
        |fixture| play(&fixture, |_| Some(Verdict::Succeeded)).0.iter().map(|(attempt, _)| attempt.run).collect_vec();
    assert_eq!(order(Fixture::new(spec.clone()))[..3], [8, 0, 4]);
    assert_eq!(order(trained(spec)), [8, 7, 6, 5, 4, 3, 2, 1, 0]);
}

#[test]
fn a_run_that_cannot_start_does_not_hold_up_the_others() {
    let fixture = Fixture::new(json!({ "sweep": sweep_of(3), "parallelism": { "max": 1 } }));
    let is_stuck = |attempt: &Attempt| attempt.run == 2 && attempt.number() < 3;
    let (ended, _) = play(&fixture, |attempt| {
        Some(if is_stuck(attempt) { Verdict::NeverStarted("full".into()) } else { Verdict::Succeeded })
    });
    assert_eq!(ended.iter().map(|(attempt, _)| attempt.run).collect_vec(), [2, 0, 1, 2, 2]);
}

#[test]
fn a_retry_waits_until_the_last_attempts_pod_is_dead() {
    let fixture = Fixture::new(json!({}));
    let (mut ledger, sizer) = (Ledger::new(1), fixture.sizer(0));
    ledger.start(fixture.first_attempt());
    settle(&mut ledger, 0, &Verdict::Disrupted("drain".into()), &Evidence::default(), sizer.frame);
    let order = Order::draft(&ledger, sizer)();
    start(&mut ledger, &order, &Census { with_live_pods: [0].into(), ..Census::default() }, 1, sizer);
    assert!(ledger.active.is_empty());
    start(&mut ledger, &order, &Census::default(), 1, sizer);
    assert_eq!(ledger.active[&0].number(), 2);
}
