//! How well real simulators are predicted and sized.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use simsize::data::Run;
use simsize::learn::{Folds, seeded};
use simsize::sizing::memory::evaluation::{EvaluationError, evaluate};
use simsize::sizing::memory::replay::{Sizer, Totals};
use simsize::sizing::memory::{MemoryModel, Method, Policy, importance};

use crate::support::{MIB, attempts, fit, line, measured, replayed, run, setting};

#[test]
fn held_out_peaks_are_predicted_closely_and_fall_in_their_intervals() {
    for name in ["lammps", "phold"] {
        let runs = measured(name);
        let (mut error, mut covered) = (0.0, 0.0);
        for (train, test) in Folds::shuffled(runs.len(), 5, 1).splits() {
            let model = fit(&train.iter().map(|&row| runs[row].clone()).collect_vec());
            for run in test.iter().map(|&row| &runs[row]) {
                let (estimate, peak) = (model.estimate(&run.setting).unwrap(), run.peak_memory_bytes.unwrap() as f64);
                error += (estimate.value / peak - 1.0).abs() / runs.len() as f64;
                covered += f64::from((estimate.low..=estimate.high).contains(&peak)) / runs.len() as f64;
            }
        }
        assert!(error <= 0.012 && (0.93..=0.98).contains(&covered), "{name}: error {error}, coverage {covered}");
    }
}

#[test]
fn simulators_waste_at_most_a_tenth() {
    for name in ["lammps", "phold"] {
        let totals = Totals::of(&replayed(&measured(name), 0.02)[16..], Sizer::Simsize).unwrap();
        assert!(totals.waste() <= 0.1 && totals.oom_share() <= 0.02, "{name}: {totals:?}, {}", totals.waste());
    }
}

#[test]
fn a_pilot_of_eight_runs_sizes_the_rest_of_its_sweep() {
    let mut rng = seeded(0);
    let melt = |(side, cutoff): (i32, f64)| {
        let (side, reach) = (f64::from(side), cutoff + 0.3);
        let bytes = 520.0 * (side + 1.2 * reach).powi(3) + side.powi(3) * (240.0 + 28.0 * reach.powi(3));
        run(&[("box", side), ("cutoff", cutoff)], 24.0 + bytes / MIB as f64 + rng.random_range(0.0..3.0))
    };
    let sweep = iproduct!((12..72).step_by(3), [2.5, 3.0, 3.5]).map(melt).collect_vec();
    let (template, pilot) = (1024 * MIB, [0, 59, 57, 2, 31, 15, 44, 49]);
    let mut model = fit(&[]);
    for position in pilot {
        attempts(&mut model, &sweep[position], template, true);
    }
    let rest = (0..sweep.len()).rev().filter(|position| !pilot.contains(position)).map(|position| &sweep[position]);
    let used: u64 = rest.clone().filter_map(|run| run.peak_memory_bytes).sum();
    let held: u64 = rest.flat_map(|run| attempts(&mut model, run, template, true)).sum();
    assert!((held as f64) < 1.2 * used as f64, "{held} held for {used} used");
}

#[test]
fn every_method_learns_a_line_and_sizes_above_it() {
    for method in Method::ALL {
        let model = MemoryModel::fit(&[line(), line()].concat(), Policy { method, ..Policy::default() });
        let size = model.size(&setting(&[("n", 12.5)]), 1);
        let need = 225.0 * MIB as f64;
        assert!((size.estimate.unwrap().value / need - 1.0).abs() < 0.06, "{method}: {size:?}");
        assert!((need..1.5 * need).contains(&(size.bytes as f64)), "{method}: {size:?}");
        assert_eq!(method.to_string().to_lowercase().parse(), Ok(method));
    }
}

#[test]
fn the_papers_comparisons_rank_the_stack_between_a_forest_and_auto() {
    let mut steps = Vec::new();
    let evaluation = evaluate(&measured("phold")[..50], |done, all| steps.push((done, all))).unwrap();
    let error = |method| evaluation.methods.iter().find(|scored| scored.0 == method).unwrap().1.mre.mean;
    assert!(error(Method::Auto) < error(Method::Stack) && error(Method::Stack) < error(Method::RandomForest));
    assert!(evaluation.kernels.iter().map(|(_, scores)| scores.mre.mean.to_bits()).all_unique());
    assert_eq!((evaluation.runs, evaluation.ensemble_sizes.len(), steps.last()), (50, 5, Some(&(5, 5))));
    assert_eq!(evaluate(&line()[..14], |_, _| {}), Err(EvaluationError::TooFewRuns(14)));
}

#[test]
fn importance_names_what_decides_memory_and_nothing_in_noise() {
    let names = |runs: &[Run]| importance(runs).into_iter().map(|found| found.name).collect_vec();
    assert_eq!(names(&measured("phold"))[..2], ["entities", "events"]);
    let mut rng = seeded(0);
    let noise = (0..200).map(|n| run(&[("seed", f64::from(n))], rng.random_range(100.0..200.0))).collect_vec();
    assert_eq!(names(&noise), [""; 0]);
}
