//! Runs to learn from, and a cluster in miniature to run them on.

use std::num::NonZeroUsize;

use simsize::data::{Outcome, Run, Setting, Value, history};
use simsize::sizing::memory::replay::{Row, replay};
use simsize::sizing::memory::{MemoryModel, Policy};

pub const MIB: u64 = 1 << 20;

pub fn measured(name: &str) -> Vec<Run> {
    history::read(&std::fs::read(format!("{}/data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()).unwrap().runs
}

pub fn setting(parameters: &[(&str, f64)]) -> Setting {
    let parameters = parameters.iter().map(|&(name, value)| (name.to_owned(), Value::Number(value))).collect();
    Setting { parameters, ..Setting::default() }
}

pub fn run(parameters: &[(&str, f64)], peak_mib: f64) -> Run {
    Run { setting: setting(parameters), peak_memory_bytes: Some((peak_mib * MIB as f64) as u64), ..Run::default() }
}

/// Twenty runs that need 100 MiB, and 10 more for each step of `n`.
pub fn line() -> Vec<Run> {
    (0..20).map(|n| f64::from(1 + n * 7 % 20)).map(|n| run(&[("n", n)], 100.0 + 10.0 * n)).collect()
}

pub fn fit(runs: &[Run]) -> MemoryModel {
    MemoryModel::fit(runs, Policy::default())
}

/// The rows of a replay with four runs in flight.
pub fn replayed(runs: &[Run], oom_risk: f64) -> Vec<Row> {
    replay(runs, Policy { oom_risk, ..Policy::default() }, NonZeroUsize::new(4).unwrap(), |_| {})
}

pub fn killed(setting: &Setting, at_bytes: u64) -> Run {
    Run { setting: setting.clone(), outcome: Outcome::Oom, requested_memory_bytes: Some(at_bytes), ..Run::default() }
}

/// Runs one run as the operator does, retrying until it fits, and gives the size of each attempt.
pub fn attempts(model: &mut MemoryModel, run: &Run, first_guess: u64, is_measured: bool) -> Vec<u64> {
    let mut sizes = vec![model.size(&run.setting, first_guess).bytes];
    while let Some(&size) = sizes.last().filter(|&&size| Some(size) < run.peak_memory_bytes) {
        model.observe(&killed(&run.setting, size));
        sizes.push(model.size_after_oom(&run.setting, size));
    }
    let peak_memory_bytes = run.peak_memory_bytes.filter(|_| is_measured);
    model.observe(&Run { requested_memory_bytes: sizes.last().copied(), peak_memory_bytes, ..run.clone() });
    sizes
}
