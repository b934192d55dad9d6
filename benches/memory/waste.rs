//! Waste and OOM kills on the histories in `data/`, beside the rules of VPA and KRR.

use std::num::NonZeroUsize;

use anyhow::Context;
use itertools::Itertools;
use simsize::data::{Run, history};
use simsize::sizing::memory::Policy;
use simsize::sizing::memory::replay::{Sizer, Totals, replay};

const FILES: [&str; 6] = ["gemmaker", "hemelb", "kinc", "lammps", "phold", "seismic"];
const SIZERS: [Sizer; 3] = [Sizer::Vpa, Sizer::Krr, Sizer::Simsize];

pub const IN_FLIGHT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(3);

/// The first runs of each kind are not scored, as they measure the first guess more than the rule.
const WARM_UP: usize = 16;

pub fn print() -> anyhow::Result<()> {
    println!("| Waste (OOM) | {} |\n|---|---|---|---|", SIZERS.iter().join(" | "));
    let mut table = Vec::new();
    for name in FILES {
        let file = std::fs::read(format!("{}/data/{name}.csv", env!("CARGO_MANIFEST_DIR")))?;
        let runs = enlarged(history::read(&file)?.runs);
        let rows = replay(&runs, Policy::default(), IN_FLIGHT, |_| {});
        let scored = || rows.iter().filter(|row| row.known_runs + IN_FLIGHT.get() > WARM_UP);
        let totals: Option<Vec<Totals>> = SIZERS.into_iter().map(|sizer| Totals::of(scored(), sizer)).collect();
        let totals = totals.with_context(|| format!("{name} has no runs to score"))?;
        print_row(name, totals.iter().map(|totals| (totals.waste(), totals.oom_share())));
        table.push(totals);
    }
    let mean = |n: usize, of: fn(&Totals) -> f64| table.iter().map(|row| of(&row[n])).sum::<f64>() / table.len() as f64;
    let means = (0..SIZERS.len()).map(|n| (mean(n, |totals| totals.waste().ln()).exp(), mean(n, Totals::oom_share)));
    print_row("geometric mean (mean)", means);
    Ok(())
}

fn print_row(name: &str, cells: impl Iterator<Item = (f64, f64)>) {
    let mut cells = cells.map(|(waste, oom)| format!("{:.1}% ({:.1}%)", 100.0 * waste, 100.0 * oom));
    println!("| {name} | {} |", cells.join(" | "));
}

/// The runs scaled up to about 4 GiB, so that the least size that a peer gives does not count against it.
fn enlarged(mut runs: Vec<Run>) -> Vec<Run> {
    let seconds = |run: &Run| run.runtime_seconds.unwrap_or(1.0);
    let used: f64 = runs.iter().map(|run| run.peak_memory_bytes.unwrap_or(0) as f64 * seconds(run)).sum();
    let factor = ((4_u64 << 30) as f64 * runs.iter().map(seconds).sum::<f64>() / used).round().max(1.0) as u64;
    for run in &mut runs {
        run.peak_memory_bytes.iter_mut().chain(&mut run.requested_memory_bytes).for_each(|bytes| *bytes *= factor);
    }
    runs
}
