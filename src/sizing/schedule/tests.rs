use proptest::prelude::*;

use super::*;

fn about(value: f64, factor: f64) -> Estimate {
    Estimate { value, low: value / factor, high: value * factor }
}

fn waiting(runs: u64, each: Estimate) -> Work {
    Work { running: Vec::new(), waiting_sample: vec![each; runs.min(1000) as usize], waiting: runs }
}

#[test]
fn certain_runs_get_exactly_the_slots_that_they_need() {
    for (claim, deadline, parallelism, seconds, meets_deadline) in [
        ("no deadline takes the most", None, 6, 200.0, true),
        ("a loose one takes the least", Some(1e6), 2, 600.0, true),
        ("three rounds fit", Some(399.0), 4, 300.0, true),
        ("an impossible one is called", Some(150.0), 6, 200.0, false),
        ("so is one that has passed", Some(-5.0), 6, 200.0, false),
    ] {
        let want = Plan { parallelism, seconds_left: about(seconds, 1.0), meets_deadline };
        assert_eq!(plan(&waiting(12, about(90.0, 1.0)), 2..=6, 10.0, deadline), want, "{claim}");
    }
}

#[test]
fn doubt_buys_more_slots() {
    let slots = |factor| plan(&waiting(100, about(100.0, factor)), 1..=100, 0.0, Some(1000.0)).parallelism;
    assert_eq!(slots(1.0), 10);
    assert!((11..slots(2.0)).contains(&slots(1.2)));
}

#[test]
fn the_longest_run_starts_first() {
    let waiting_sample = [10.0, 10.0, 10.0, 30.0].map(|seconds| about(seconds, 1.0)).into();
    let work = Work { running: Vec::new(), waiting_sample, waiting: 4 };
    assert_eq!(plan(&work, 2..=2, 0.0, None).seconds_left.value, 30.0);
}

#[test]
fn runs_in_progress_finish_even_where_they_outnumber_the_slots() {
    let running = [10.0, 50.0, 90.0].map(|elapsed| (about(100.0, 1.0), elapsed)).into();
    let work = Work { running, ..waiting(1, about(20.0, 1.0)) };
    assert_eq!(plan(&work, 1..=1, 0.0, None).seconds_left.value, 110.0);
}

#[test]
fn an_overdue_run_is_not_taken_for_finished() {
    let work = Work { running: vec![(about(10.0, 1.1), 1000.0)], ..Work::default() };
    assert!(plan(&work, 1..=1, 0.0, None).seconds_left.value > 10.0);
}

#[test]
fn a_sample_stands_for_a_large_sweep() {
    let plan = plan(&waiting(100_000, about(10.0, 1.0)), 1..=1000, 0.0, Some(10_050.0));
    assert_eq!(plan.parallelism, 100);
    assert!((10_000.0..10_050.0).contains(&plan.seconds_left.value));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn a_later_deadline_never_needs_more_slots(
        runs in prop::collection::vec((1.0..1e3, 1.0..3.0), 0..30),
        deadline in 0.0..1e4,
        later_by in 0.0..1e3,
    ) {
        let waiting_sample = runs.iter().map(|&(seconds, factor)| about(seconds, factor)).collect();
        let work = Work { running: Vec::new(), waiting_sample, waiting: runs.len() as u64 };
        let [tight, loose] = [deadline, deadline + later_by].map(|deadline| plan(&work, 1..=20, 1.0, Some(deadline)));
        prop_assert!(loose.parallelism <= tight.parallelism);
        prop_assert!([0.0, tight.seconds_left.low, tight.seconds_left.value, tight.seconds_left.high].is_sorted());
    }

    #[test]
    fn any_numbers_give_a_parallelism_in_range(
        [value, low, high, elapsed, overhead, deadline] in prop::array::uniform6(prop::num::f64::ANY),
        (least, most, runs) in any::<(u32, u32, u64)>(),
    ) {
        let estimate = Estimate { value, low, high };
        let work = Work { running: vec![(estimate, elapsed)], waiting_sample: vec![estimate; 3], waiting: runs };
        let parallelism = plan(&work, least..=most, overhead, Some(deadline)).parallelism;
        prop_assert!((least.max(1)..=most.max(least).max(1)).contains(&parallelism));
    }
}
