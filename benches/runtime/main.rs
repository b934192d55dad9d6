//! Measures runtime prediction, shape choice and deadline planning: `cargo bench --bench runtime [-- RUNS.csv...]`.

mod curves;
mod deadlines;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use itertools::Itertools;
use simsize::data::history;
use simsize::sizing::Estimate;
use simsize::sizing::runtime::evaluation::evaluate;
use simsize::sizing::runtime::{Method, RuntimeModel};
use simsize::sizing::schedule::{Work, plan};
use simsize::sizing::shape::{Goal, Reason};

const SEEDS: u64 = 60;

fn main() -> Result<()> {
    let mut files = std::env::args().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from).collect_vec();
    if files.is_empty() {
        files = ["hemelb", "lammps", "phold", "reaxff"].map(|name| format!("data/{name}.csv").into()).into();
    }
    for file in files {
        measured(&file).with_context(|| format!("measuring {}", file.display()))?;
    }
    shapes();
    sweeps();
    planning_time();
    Ok(())
}

fn mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    let values = values.into_iter().map(Into::into).collect_vec();
    values.iter().sum::<f64>() / values.len() as f64
}

fn measured(file: &Path) -> Result<()> {
    let runs = history::read(&std::fs::read(file)?)?.runs;
    println!("{}: mean relative error on settings held out, and the share inside their interval", file.display());
    for score in evaluate(&runs, |_, _| ())?.scores {
        let name = score.method.to_string();
        println!("  {name:14}{:6.1}%{:7.1}%", 100.0 * (1.0 - score.accuracy), 100.0 * score.coverage);
    }
    let start = Instant::now();
    let model = RuntimeModel::fit(&runs, Method::Auto);
    let (fit, start) = (start.elapsed(), Instant::now());
    black_box(runs.iter().map(|run| model.estimate(&run.setting)).collect_vec());
    println!("  Auto fits in {fit:.0?}, and estimates in {:.1?}", start.elapsed().div_f64(runs.len() as f64));
    let regrets = curves::measured_regrets(&runs);
    if !regrets.is_empty() {
        println!(
            "  Fastest is {:.1}% slower than the best measured shape, over {} curves",
            100.0 * mean(regrets.clone()),
            regrets.len()
        );
    }
    Ok(())
}

fn shapes() {
    for (sizes, largest_size) in [("one size", 1.0), ("sizes that vary", 4.0)] {
        let program = curves::with_optimum(largest_size);
        let last = (0..SEEDS).filter_map(|seed| program.sweep(29, seed).pop()).collect_vec();
        println!(
            "optimum at 6 of 16 cores, {sizes}: run 29 is on it in {:.0}% of sweeps, and {:.1}% slower on average",
            100.0 * mean(last.iter().map(|(_, choice)| choice.shape.cpus == 6)),
            100.0 * mean(last.iter().map(|(size, choice)| program.regret(*size, choice.shape))),
        );
        for goal in [Goal::Efficient, Goal::Fastest] {
            let program = curves::serial(largest_size, goal);
            let later = (0..SEEDS).flat_map(|seed| program.sweep(20, seed).split_off(10));
            let chosen = later.filter(|(_, choice)| choice.reason != Reason::Exploring);
            let share = mean(chosen.map(|(_, choice)| choice.shape.cpus == 1));
            println!("serial program, {sizes}, {goal:?}: {:.1}% of runs 11 to 20 get one core", 100.0 * share);
        }
    }
}

fn sweeps() {
    for (runs, known) in [(60, 8), (60, 60), (200, 8)] {
        let played = (0..SEEDS).filter_map(|seed| deadlines::play(runs, known, seed)).collect_vec();
        println!(
            "{} sweeps of {runs} runs after {known}: {:.0}% meet their deadline, with {:.2}x hindsight's parallelism \
             on average and {:.2}x at the peak; the first range holds {:.0}% of ends",
            played.len(),
            100.0 * mean(played.iter().map(|sweep| sweep.met_deadline)),
            mean(played.iter().map(|sweep| sweep.mean_ratio)),
            mean(played.iter().map(|sweep| sweep.peak_ratio)),
            100.0 * mean(played.iter().map(|sweep| sweep.first_range_held)),
        );
    }
}

fn planning_time() {
    let about = |value: f64| Estimate { value, low: value / 1.3, high: value * 1.3 };
    let waiting_sample = (100..356).map(f64::from).map(about).collect();
    let work = Work { running: vec![(about(400.0), 100.0); 100], waiting_sample, waiting: 100_000 };
    let start = Instant::now();
    black_box(plan(&work, 1..=1000, 5.0, Some(1e5)));
    println!("a plan for 100,000 runs, up to 1,000 at once, takes {:.1?}", start.elapsed());
}
