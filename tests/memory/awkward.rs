//! Histories that are incomplete, repeated or extreme.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use simsize::data::{Outcome, Run, Setting, Value};
use simsize::sizing::Estimate;
use simsize::sizing::memory::{Basis, MemoryModel, Policy};

use crate::support::{MIB, fit, line, run, setting};

#[test]
fn a_run_gets_the_first_guess_until_its_own_kind_is_known() {
    let other = Setting { kind: "other".to_owned(), ..setting(&[("n", 5.0)]) };
    for size in [fit(&line()[..4]).size(&setting(&[("n", 5.0)]), 999 * MIB), fit(&line()).size(&other, 999 * MIB)] {
        assert_eq!((size.bytes, size.basis, size.estimate), (999 * MIB, Basis::FirstGuess, None));
    }
}

#[test]
fn history_without_cores_ranks_or_image_sizes_runs_that_have_them() {
    let (model, bare) = (fit(&line()), setting(&[("n", 5.0)]));
    let full = Setting { cpus: Some(4.0), ranks: Some(1), image: Some("sim:1".to_owned()), ..bare.clone() };
    assert_eq!(model.size(&full, MIB), model.size(&bare, MIB));
}

#[test]
fn what_was_never_tried_gets_a_wider_margin() {
    let usual = |setting| Setting { cpus: Some(1.0), image: Some("sim:1".to_owned()), ..setting };
    let model = fit(&line().into_iter().map(|run| Run { setting: usual(run.setting), ..run }).collect_vec());
    let known = usual(setting(&[("n", 5.0)]));
    let size = |setting: &Setting| model.size(setting, MIB).bytes as f64;
    for (change, untried) in [
        ("image", Setting { image: Some("sim:2".to_owned()), ..known.clone() }),
        ("ranks", Setting { ranks: Some(2), ..known.clone() }),
        ("cores", Setting { cpus: Some(2.0), ..known.clone() }),
        ("parameter", usual(setting(&[("n", 5.0), ("copies", 2.0)]))),
    ] {
        assert!(size(&untried) > 1.3 * size(&known), "{change}");
    }
    assert_eq!(size(&Setting { cpus: Some(0.6), ..known.clone() }), size(&known), "a trimmed CPU request");
}

#[test]
fn a_run_that_is_measured_late_or_reported_twice_counts_once() {
    let named = line().into_iter().zip(0..).map(|(run, n)| Run { id: Some(format!("run-{n}")), ..run }).collect_vec();
    let repeated =
        named.iter().flat_map(|run| [Run { peak_memory_bytes: None, ..run.clone() }, run.clone(), run.clone()]);
    let setting = setting(&[("n", 7.5)]);
    let size = fit(&repeated.collect_vec()).size(&setting, MIB);
    assert_eq!((size, size.basis), (fit(&named).size(&setting, MIB), Basis::Predicted { runs: 20 }));
}

#[test]
fn a_clone_learns_apart_from_its_original() {
    let (runs, setting) = (line(), setting(&[("n", 7.5)]));
    let original = fit(&runs[..10]);
    let mut clone = original.clone();
    runs[10..].iter().for_each(|run| clone.observe(run));
    assert_eq!(clone.size(&setting, MIB), fit(&runs).size(&setting, MIB));
    assert_eq!(original.size(&setting, MIB), fit(&runs[..10]).size(&setting, MIB));
}

#[test]
fn a_long_history_still_knows_its_largest_runs() {
    let sizes = (1..=20).map(|n| 100.0 * f64::from(n)).chain((0..4000).map(|n| f64::from(1 + n % 10)));
    // The plateau cannot be guessed from the small runs.
    let runs = sizes.map(|n| run(&[("n", n)], 100.0 + 10.0 * n.min(50.0))).collect_vec();
    let size = fit(&runs).size(&setting(&[("n", 1500.0)]), MIB);
    assert!((600 * MIB..700 * MIB).contains(&size.bytes) && size.basis == Basis::Predicted { runs: 4020 }, "{size:?}");
}

fn any_run() -> impl Strategy<Value = Run> {
    let extreme = prop::sample::select(vec![0.0, 1.0, -1.0, 5e-324, 1e-300, 1e300, f64::MAX, f64::MIN]);
    let value =
        prop_oneof![extreme.prop_map(Value::Number), (-9.0..9.0).prop_map(Value::Number), "[ab]".prop_map(Value::Text)];
    let bytes = || prop::option::weighted(0.9, prop_oneof![0..3_u64, MIB..4 * MIB, any::<u64>(), Just(u64::MAX)]);
    let parameters = prop::collection::btree_map("[xyz]", value, 0..4);
    (parameters, bytes(), bytes(), prop::bool::weighted(0.15)).prop_map(|(parameters, peak, given, killed)| Run {
        setting: Setting { parameters: parameters.into_iter().collect(), ..Setting::default() },
        peak_memory_bytes: peak,
        requested_memory_bytes: given,
        outcome: if killed { Outcome::Oom } else { Outcome::Succeeded },
        ..Run::default()
    })
}

fn seeded_cases() -> ProptestConfig {
    ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn any_history_gives_sound_sizes(
        runs in prop::collection::vec(any_run(), 0..80),
        oom_risk in -0.1..1.1,
        killed_at in 0..u64::MAX,
    ) {
        let model = MemoryModel::fit(&runs[..runs.len() * 7 / 8], Policy { oom_risk, ..Policy::default() });
        for Run { setting, .. } in &runs {
            let size = model.size(setting, MIB);
            prop_assert!(size.bytes > 0);
            prop_assert!(model.size_after_oom(setting, killed_at) > killed_at);
            if let Some(Estimate { low, value, high }) = size.estimate {
                prop_assert!(0.0 < low && low <= value && value <= high && high.is_finite());
            }
        }
    }
}
