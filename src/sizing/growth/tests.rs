use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::replay::{Fate, Profile, Sampling};
use super::*;
use crate::data::{Outcome, Run, Setting, Value};
use crate::learn::seeded;

const MB: f64 = 1e6;

/// `(seconds, megabytes)` readings.
type Shape<'a> = &'a [(f64, f64)];

const LEVELS_OFF: Shape = &[(0.0, 0.0), (100.0, 90.0), (600.0, 90.0)];
const JUMPS: Shape = &[(0.0, 50.0), (300.0, 50.0), (301.0, 150.0), (400.0, 150.0)];

fn profile(shape: Shape, sampling: &Sampling, seed: u64) -> Profile {
    let readings: Vec<_> = shape.iter().map(|&(seconds, megabytes)| (seconds, megabytes * MB)).collect();
    Profile::new(Setting::default(), &readings, sampling, &mut seeded(seed)).unwrap()
}

fn trained(runs: impl IntoIterator<Item = Run>) -> MidRunModel {
    let mut model = MidRunModel::default();
    runs.into_iter().for_each(|run| model.observe(&run));
    model
}

fn records(shape: Shape, count: u64) -> impl Iterator<Item = Run> {
    (0..count).map(move |seed| profile(shape, &Sampling::STOCK, 1000 + seed).record())
}

/// What becomes of a run that starts with 100 MB, under many timings of its samples.
fn fates(model: &MidRunModel, shape: Shape, sampling: &Sampling) -> Vec<Fate> {
    let rule = |trace: &Trace, limit| grown_limit(model, &Setting::default(), trace, limit);
    (0..20).map(|seed| profile(shape, sampling, seed).play(100_000_000, rule)).collect()
}

fn trace_of(samples: impl IntoIterator<Item = Sample>) -> Trace {
    let mut trace = Trace::default();
    samples.into_iter().for_each(|sample| trace.push(sample));
    trace
}

fn sample(seconds: f64, megabytes: f64) -> Sample {
    Sample { seconds, memory_bytes: megabytes * MB, ..Sample::default() }
}

#[test]
fn with_no_history_a_steady_climb_to_twice_the_limit_is_grown_in_time_and_in_few_steps() {
    for (sampling, from, seconds) in [
        (Sampling::FAST, 0.0, 20.0),
        (Sampling::FAST, 0.0, 120.0),
        (Sampling::FAST, 80.0, 60.0),
        (Sampling::STOCK, 0.0, 150.0),
        (Sampling::STOCK, 50.0, 600.0),
        (Sampling::STOCK, 0.0, 36_000.0),
    ] {
        for fate in fates(&MidRunModel::default(), &[(0.0, from), (seconds, 200.0)], &sampling) {
            let is_modest = fate.resizes <= 3 && fate.limit_bytes as f64 <= 3.3 * 200.0 * MB;
            assert!(fate.finished && is_modest, "{sampling:?}, from {from} MB for {seconds} s: {fate:?}");
        }
    }
}

#[test]
fn with_no_history_a_climb_in_small_steps_is_grown_in_time() {
    let stairs = (0..20).map(f64::from).flat_map(|step| [0.0, 4.9].map(|wait| (5.0 * step + wait, 10.0 * step)));
    let fates = fates(&MidRunModel::default(), &stairs.collect::<Vec<_>>(), &Sampling::FAST);
    assert!(fates.iter().all(|fate| fate.finished), "{fates:?}");
}

#[test]
fn a_level_heap_is_grown_once_if_nearly_full_and_else_never() {
    for sampling in [Sampling::FAST, Sampling::STOCK] {
        for (megabytes, resizes) in [(90.0, 0), (98.0, 1)] {
            let fates = fates(&MidRunModel::default(), &[(0.0, megabytes), (600.0, megabytes)], &sampling);
            assert!(fates.iter().all(|fate| fate.finished && fate.resizes == resizes), "{megabytes} MB: {fates:?}");
        }
    }
}

#[test]
fn history_foresees_a_jump_that_the_trend_cannot() {
    let saved = |model| fates(&model, JUMPS, &Sampling::STOCK).iter().filter(|fate| fate.finished).count();
    assert_eq!((saved(MidRunModel::default()), saved(trained(records(JUMPS, 5)))), (0, 20));
}

#[test]
fn history_spares_a_ramp_that_is_known_to_level_off() {
    let grown = |model| fates(&model, LEVELS_OFF, &Sampling::STOCK).iter().filter(|fate| fate.resizes > 0).count();
    assert_eq!((grown(MidRunModel::default()), grown(trained(records(LEVELS_OFF, 30)))), (20, 0));
}

#[test]
fn history_does_not_hold_back_a_climb_that_has_no_precedent() {
    let model = trained(records(&[(0.0, 60.0), (2000.0, 60.0)], 30));
    for sampling in [Sampling::FAST, Sampling::STOCK] {
        let fates = fates(&model, &[(0.0, 60.0), (200.0, 60.0), (800.0, 200.0)], &sampling);
        assert!(fates.iter().all(|fate| fate.finished), "{fates:?}");
    }
}

#[test]
fn a_run_larger_than_any_before_is_expected_to_end_larger() {
    let trace = trace_of([sample(20.0, 100.0), sample(40.0, 100.0)]);
    let estimate = trained(records(JUMPS, 10)).estimate(&Setting::default(), &trace).unwrap();
    assert!((estimate.value / MB - 300.0).abs() < 3.0, "{estimate:?}");
}

#[test]
fn a_parameter_or_an_early_rate_tells_apart_runs_that_hold_the_same() {
    type Sign = fn(&mut Setting, &mut Sample, f64);
    let signs: [(&str, Sign); 4] = [
        ("parameter", |setting, _, load| setting.parameters.extend([("steps".into(), Value::Number(load))])),
        ("CPU", |_, sample, load| sample.cpu_seconds = Some(load * 10.0)),
        ("I/O", |_, sample, load| sample.io_bytes = Some(load * 1e9)),
        ("network", |_, sample, load| sample.network_bytes = Some(load * 1e6)),
    ];
    for (name, sign) in signs {
        let start = |load| {
            let (mut setting, mut sample) = (Setting::default(), sample(40.0, 50.0));
            sign(&mut setting, &mut sample, load);
            (setting, trace_of([sample]))
        };
        let mut random = seeded(0);
        let model = trained((0..60).map(|_| {
            let load = random.random_range(1.0..4.0);
            let (setting, trace) = start(load);
            Run { setting, observed: trace.landmarks(), peak_memory_bytes: Some((load * 1e8) as u64), ..Run::default() }
        }));
        for load in [1.5, 3.5] {
            let (setting, trace) = start(load);
            let estimate = model.estimate(&setting, &trace).unwrap();
            assert!((estimate.value / (load * 1e8) - 1.0).abs() < 0.05, "{name} at {load}: {estimate:?}");
        }
    }
}

#[test]
fn only_distinct_measured_successes_of_the_same_kind_and_age_are_evidence() {
    type Change = fn(&mut Run);
    let cases: [(&str, Change, f64, bool); 7] = [
        ("five successes are", |_| (), 20.0, true),
        ("younger runs are not", |_| (), 500.0, false),
        ("killed runs are not", |run| run.outcome = Outcome::Oom, 20.0, false),
        ("unmeasured runs are not", |run| run.peak_memory_bytes = None, 20.0, false),
        ("runs without landmarks are not", |run| run.observed.clear(), 20.0, false),
        ("another kind is not", |run| run.setting.kind = "other".into(), 20.0, false),
        ("one run five times is not", |run| run.id = Some("same".into()), 20.0, false),
    ];
    for (claim, change, seconds, is_evidence) in cases {
        let mut runs: Vec<_> = records(JUMPS, 5).collect();
        runs.iter_mut().for_each(change);
        let estimate = trained(runs).estimate(&Setting::default(), &trace_of([sample(seconds, 50.0)]));
        assert_eq!(estimate.is_some(), is_evidence, "{claim}");
    }
}

#[test]
fn a_long_trace_stays_small_and_its_landmarks_keep_its_corners() {
    let whole = |seconds: f64| seconds.min(100.0) + (seconds - 9000.0).clamp(0.0, 50.0);
    let trace = trace_of((1..10_000).map(f64::from).map(|seconds| sample(seconds, whole(seconds))));
    assert!(trace.memory.points().len() <= 64);
    let outline = Trace::from_landmarks(&trace.landmarks()).memory;
    for seconds in [50.0, 100.0, 9000.0, 9025.0, 9999.0] {
        assert!((outline.at(seconds) / MB - whole(seconds)).abs() < 0.01, "at {seconds} s");
    }
}

#[test]
fn a_cpu_request_is_trimmed_to_the_busiest_span_only_when_far_above_it() {
    for (claim, cpu_seconds, request, trimmed) in [
        ("20 s is no evidence", &[0.0, 10.0, 20.0][..], 4.0, None),
        ("idle cores are trimmed", &[0.0, 10.0, 20.0, 30.0], 4.0, Some(1.25)),
        ("a trimmed request stays", &[0.0, 10.0, 20.0, 30.0], 1.25, None),
        ("a small gain is not worth a resize", &[0.0, 10.0, 20.0, 30.0], 2.0, None),
        ("one busy span keeps the request", &[0.0, 40.0, 40.0, 40.0, 40.0, 40.0], 4.0, None),
        ("a waiting run keeps a little", &[0.0; 4], 1.0, Some(0.05)),
        ("a counter that was reset is no evidence", &[50.0, 60.0, 0.0, 10.0], 4.0, None),
        ("missing use is not zero", &[f64::NAN; 9], 4.0, None),
    ] {
        let moments = (0..).map(|index| sample(10.0 * f64::from(index), 1.0));
        let samples = moments.zip(cpu_seconds).map(|(sample, &cpu)| Sample { cpu_seconds: Some(cpu), ..sample });
        assert_eq!(trimmed_cores(&trace_of(samples), request), trimmed, "{claim}");
    }
}

fn any_trace() -> impl Strategy<Value = Trace> {
    let number = || prop_oneof![4 => 0.0..1000.0, 1 => prop::num::f64::ANY];
    let sample = (number(), number(), prop::array::uniform3(prop::option::of(number()))).prop_map(
        |(seconds, memory_bytes, [cpu_seconds, io_bytes, network_bytes])| Sample {
            seconds,
            memory_bytes,
            cpu_seconds,
            io_bytes,
            network_bytes,
        },
    );
    prop::collection::vec(sample, 0..20).prop_map(trace_of)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn whatever_the_samples_a_limit_only_grows_and_every_number_is_sound(
        history in prop::collection::vec((any_trace(), 0..5000_u64), 0..30),
        trace in any_trace(),
        limit in prop_oneof![0..2000_u64, any::<u64>()],
    ) {
        let model = trained(history.iter().map(|(trace, peak)| {
            Run { observed: trace.landmarks(), peak_memory_bytes: Some(*peak), ..Run::default() }
        }));
        let setting = Setting::default();
        prop_assert!(grown_limit(&model, &setting, &trace, limit).is_none_or(|grown| grown > limit));
        prop_assert!(trimmed_cores(&trace, 4.0).is_none_or(|cores| 0.0 < cores && cores < 4.0));
        let landmarks = trace.landmarks();
        prop_assert!(landmarks.len() <= 13 && landmarks.values().all(|number| number.is_finite()));
        if let Some(estimate) = model.estimate(&setting, &trace) {
            let ascending = [trace.peak_bytes().unwrap(), estimate.low, estimate.value, estimate.high, f64::MAX];
            prop_assert!(ascending.is_sorted(), "{:?}", ascending);
        }
    }
}
