//! Runtime prediction, shape choice and deadline planning meet their targets, on fewer seeds than the benchmark.

#[path = "../benches/runtime/curves.rs"]
mod curves;
#[path = "../benches/runtime/deadlines.rs"]
mod deadlines;

use itertools::Itertools;
use simsize::data::history;
use simsize::sizing::runtime::Method;
use simsize::sizing::runtime::evaluation::{Score, held_out};
use simsize::sizing::shape::{Goal, Reason};

const HEMELB: &[u8] = include_bytes!("../data/hemelb.csv");
const PHOLD: &[u8] = include_bytes!("../data/phold.csv");
const REAXFF: &[u8] = include_bytes!("../data/reaxff.csv");

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn measured_runs_are_predicted_within_a_few_percent() {
    for (file, accuracy) in [(HEMELB, 0.91), (PHOLD, 0.95), (REAXFF, 0.93)] {
        let results = held_out(&history::read(file).unwrap().runs, Method::Auto).unwrap();
        let score = Score::of(Method::Auto, &results);
        assert!(score.accuracy > accuracy && score.coverage > 0.88, "{score:?}");
    }
}

#[test]
fn fastest_is_within_5_percent_of_the_best_measured_shape() {
    let regrets = curves::measured_regrets(&history::read(HEMELB).unwrap().runs);
    assert_eq!(regrets.len(), 18);
    assert!(mean(regrets.into_iter()) < 0.05);
}

#[test]
fn an_optimum_inside_the_range_is_found_within_30_runs() {
    for (largest_size, seed) in [1.0, 4.0].into_iter().cartesian_product(0..3) {
        let program = curves::with_optimum(largest_size);
        let (size, choice) = program.sweep(29, seed).pop().unwrap();
        assert!(program.regret(size, choice.shape) < 0.02, "seed {seed}: {choice:?}");
    }
}

#[test]
fn a_serial_program_settles_on_one_core_through_the_noise() {
    for (largest_size, goal) in [(1.0, Goal::Fastest), (4.0, Goal::Efficient)] {
        let later = (0..20).flat_map(|seed| curves::serial(largest_size, goal).sweep(16, seed).split_off(10));
        let wrong = later.filter(|(_, choice)| choice.shape.cpus != 1 && choice.reason != Reason::Exploring);
        assert!(wrong.count() <= 6, "over 5% of 120 runs got two cores under {goal:?}");
    }
}

#[test]
fn feasible_deadlines_are_met_with_little_more_than_hindsight_needs() {
    let played = (0..10).map(|seed| deadlines::play(60, 60, seed).unwrap()).collect_vec();
    assert!(played.iter().filter(|sweep| sweep.met_deadline).count() >= 9);
    assert!(played.iter().filter(|sweep| sweep.first_range_held).count() >= 9);
    assert!(mean(played.iter().map(|sweep| sweep.mean_ratio)) <= 1.2);
    assert!(mean(played.iter().map(|sweep| sweep.peak_ratio)) <= 1.3);
}
