//! The rules of a replay, and of the peers beside it.

use itertools::Itertools;
use simsize::data::Run;
use simsize::sizing::memory::replay::{Sizer, Totals};

use crate::support::{MIB, measured, replayed, run};

#[test]
fn a_size_does_not_depend_on_runs_that_have_not_finished() {
    let mut runs = measured("lammps")[..40].to_vec();
    let first_sizes = |runs: &[Run]| {
        replayed(runs, 0.02)
            .iter()
            .map(|row| [Sizer::Vpa, Sizer::Krr, Sizer::Simsize].map(|sizer| row.attempts(sizer)[0]))
            .collect_vec()
    };
    let before = first_sizes(&runs);
    runs[30..].iter_mut().for_each(|run| run.peak_memory_bytes = Some(9000 * MIB));
    let after = first_sizes(&runs);
    assert_eq!(before[..34], after[..34]);
    assert_ne!(before[34], after[34]);
}

#[test]
fn the_peers_follow_their_published_rules() {
    let mut runs = vec![run(&[], 1000.0); 20];
    runs[3] = run(&[], 2000.0);
    runs[19] = run(&[], 2500.0);
    let rows = replayed(&runs, 0.02);
    let mib = |sizer| rows[19].attempts(sizer).iter().map(|bytes| bytes / MIB).collect_vec();
    // 1,000 MiB is in VPA's 38th bucket, which ends at 1,027 MiB. It adds 15%, and after a kill 20% more.
    assert_eq!(mib(Sizer::Vpa), [1181, 1630, 2249, 3104]);
    assert_eq!(mib(Sizer::Krr), [2300, 2875]);
    assert_eq!(rows[19].known_runs, 16);
}

#[test]
fn a_killed_attempt_wastes_all_that_it_held() {
    let asked = |peak, seconds| Run {
        requested_memory_bytes: Some(100 * MIB),
        runtime_seconds: Some(seconds),
        ..run(&[], peak)
    };
    let totals = Totals::of(&replayed(&[asked(50.0, 3.0), asked(150.0, 1.0)], 0.02), Sizer::Requested).unwrap();
    assert_eq!((totals.waste(), totals.oom_share()), (1.0, 0.5));
}
