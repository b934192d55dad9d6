//! What is learnt from the limits that runs were given.

use itertools::Itertools;
use simsize::data::{Outcome, Run};
use simsize::sizing::memory::Basis;

use crate::support::{MIB, attempts, fit, killed, line, run, setting};

#[test]
fn a_first_guess_that_is_far_too_small_kills_only_the_first_run() {
    for is_measured in [true, false] {
        let mut model = fit(&[]);
        let sweep = (0..30).map(|n| run(&[("seed", f64::from(n))], 400.0 + f64::from(n * 5 % 7)));
        let tries = sweep.map(|run| attempts(&mut model, &run, 16 * MIB, is_measured).len()).collect_vec();
        assert_eq!((tries[0], tries[1..].iter().max()), (6, Some(&1)), "measured: {is_measured}");
    }
}

#[test]
fn a_kill_is_a_floor_for_its_parameters() {
    let (mut model, setting) = (fit(&line()), setting(&[("n", 3.0)]));
    model.observe(&killed(&setting, 900 * MIB));
    assert!(model.size(&setting, MIB).bytes > 900 * MIB);
    model.observe(&run(&[("n", 3.0)], 130.0));
    let size = model.size(&setting, MIB);
    assert!(size.bytes > 900 * MIB && size.basis == Basis::AboveOom, "{size:?}");
}

#[test]
fn a_floor_lifts_after_many_runs_that_needed_less() {
    let mut model = fit(&[killed(&setting(&[]), 900 * MIB), run(&[], 950.0)]);
    (0..200).for_each(|_| model.observe(&run(&[], 130.0)));
    assert!(model.size(&setting(&[]), MIB).bytes < 200 * MIB);
}

#[test]
fn large_runs_that_are_never_measured_still_raise_their_neighbours() {
    let mut model = fit(&line());
    let large = (0..12).map(|n| run(&[("n", f64::from(30 + n))], 2000.0));
    let tries = large.map(|run| attempts(&mut model, &run, MIB, false).len()).collect_vec();
    assert!(tries[0] > 1 && tries[3..].iter().all(|&tries| tries == 1), "{tries:?}");
}

#[test]
fn retries_grow_a_little_at_first_and_then_double() {
    let sizes = attempts(&mut fit(&line()), &run(&[("n", 10.0)], 3000.0), MIB, true);
    let growth = sizes.iter().tuple_windows().map(|(&a, &b)| b as f64 / a as f64).collect_vec();
    assert!((1.19..1.5).contains(&growth[0]) && growth[1..].iter().all(|&growth| growth >= 2.0), "{growth:?}");
}

#[test]
fn a_heap_that_fills_its_limit_is_never_given_more() {
    let (template, slack) = (512 * MIB, 2 * MIB);
    for share in [1.0, 0.97, 0.8] {
        let mut model = fit(&[]);
        for n in 0..150 {
            let parameters = [("n", f64::from(n)), ("mode", f64::from(n / 50))];
            let size = model.size(&setting(&parameters), template).bytes;
            assert!(size <= template + slack, "run {n}, filling {share}, got {} MiB", size / MIB);
            let filled = run(&parameters, share * (size + slack) as f64 / MIB as f64);
            model.observe(&Run { requested_memory_bytes: Some(size + slack), ..filled });
        }
    }
}

#[test]
fn a_need_that_grows_with_the_parameters_passes_the_first_guess_without_a_kill() {
    let mut model = fit(&[]);
    for n in 1..40 {
        let run = run(&[("n", f64::from(n))], 100.0 + 23.0 * f64::from(n));
        assert_eq!(attempts(&mut model, &run, 512 * MIB, true).len(), 1, "run {n}");
    }
}

#[test]
fn failed_and_disrupted_runs_teach_nothing() {
    let ended = |outcome| Run { outcome, requested_memory_bytes: Some(MIB), ..run(&[("n", 5.0)], 9000.0) };
    let history = [line(), vec![ended(Outcome::Failed), ended(Outcome::Disrupted)]].concat();
    let setting = setting(&[("n", 5.0)]);
    assert_eq!(fit(&history).size(&setting, MIB), fit(&line()).size(&setting, MIB));
}
