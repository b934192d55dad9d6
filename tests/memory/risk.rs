//! Asking for a risk gives at most about that, without buying it with waste.

use rand::RngExt;
use rand_distr::{StandardNormal, StudentT};
use simsize::data::{Run, Value};
use simsize::learn::seeded;
use simsize::sizing::memory::replay::{Sizer, Totals};

use crate::support::{replayed, run};

const RUNS: usize = 400;
const SWEEPS: u64 = 3;

/// The first runs of a sweep have the first guess, whatever the risk.
const WARM_UP: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Trouble {
    Ascending,
    HeavyTails,
    NewImage,
    UnannouncedJump,
    IrrelevantAndMissingParameters,
}

fn sweep(trouble: Trouble, seed: u64) -> Vec<Run> {
    let mut rng = seeded(seed);
    let runs = (0..RUNS).map(|n| {
        let along = if trouble == Trouble::Ascending { n as f64 / RUNS as f64 } else { rng.random() };
        let (size, depth) = (10.0 + 90.0 * along, rng.random_range(1.0..4.0));
        let noise = match trouble {
            Trouble::HeavyTails => 0.08 * rng.sample(StudentT::new(2.5).unwrap()),
            _ => 0.03 * rng.sample::<f64, _>(StandardNormal),
        };
        let jumped = matches!(trouble, Trouble::NewImage | Trouble::UnannouncedJump) && n >= RUNS / 2;
        let peak = (200.0 + 0.5 * size * size * depth) * f64::exp(noise) * if jumped { 1.5 } else { 1.0 };
        let mut run = run(&[("size", size), ("depth", depth)], peak);
        run.setting.image = Some(if jumped && trouble == Trouble::NewImage { "sim:2" } else { "sim:1" }.to_owned());
        if trouble == Trouble::IrrelevantAndMissingParameters {
            let parameters = &mut run.setting.parameters;
            parameters.extend((0..5).map(|n| (format!("label{n}"), Value::Number(rng.random_range(0.0..100.0)))));
            parameters.retain(|name, _| name != "depth" || rng.random_bool(0.85));
        }
        run
    });
    runs.collect()
}

fn assert_calibrated(trouble: Trouble, most_waste: f64) {
    for risk in [0.005, 0.02, 0.05] {
        let rows = (0..SWEEPS).flat_map(|seed| replayed(&sweep(trouble, seed), risk).split_off(WARM_UP));
        let totals = Totals::of(&rows.collect::<Vec<_>>(), Sizer::Simsize).unwrap();
        println!(
            "{trouble:?} at {:.1}%: {:.2}% killed, {:.0}% waste",
            100.0 * risk,
            100.0 * totals.oom_share(),
            100.0 * totals.waste()
        );
        // Two deviations of the count by chance, and the runs that are in flight at a jump that nothing announces.
        let expected = risk * totals.runs as f64;
        let blind = if trouble == Trouble::UnannouncedJump { 4.0 * SWEEPS as f64 } else { 0.0 };
        assert!(totals.oom_runs as f64 <= expected + 2.0 * expected.sqrt() + blind);
        assert!(risk < 0.02 || totals.waste() < most_waste);
    }
}

#[test]
fn risk_holds_in_ascending_order() {
    assert_calibrated(Trouble::Ascending, 0.15);
}

#[test]
fn risk_holds_with_heavy_tails() {
    assert_calibrated(Trouble::HeavyTails, 0.7);
}

#[test]
fn risk_holds_when_a_new_image_needs_half_as_much_again() {
    assert_calibrated(Trouble::NewImage, 0.25);
}

#[test]
fn risk_returns_after_a_jump_that_nothing_announces() {
    assert_calibrated(Trouble::UnannouncedJump, 0.5);
}

#[test]
fn risk_holds_with_irrelevant_and_missing_parameters() {
    assert_calibrated(Trouble::IrrelevantAndMissingParameters, 0.6);
}
