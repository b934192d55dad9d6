//! Times fitting, sizing and replaying on one core, and fails where a target is missed.

use std::hint::black_box;
use std::io::Seek;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use rand::RngExt;
use rand_distr::StandardNormal;
use simsize::data::{Run, Setting, Value, history};
use simsize::learn::seeded;
use simsize::sizing::memory::replay::replay;
use simsize::sizing::memory::{MemoryModel, Policy};

use crate::waste::IN_FLIGHT;

pub fn print() -> anyhow::Result<()> {
    let runs = sweep(1000);
    let fit = least_of_five(|| MemoryModel::fit(&runs, Policy::default()));
    let peer = peer_seconds(&runs)?;
    let model = MemoryModel::fit(&runs, Policy::default());
    let sizing = least_of_five(|| runs.iter().map(|run| model.size(&run.setting, 1).bytes).max()) / runs.len() as f64;
    let [short, long] = [10_000, 100_000].map(|rows| {
        let runs = sweep(rows);
        seconds(|| replay(&runs, Policy::default(), IN_FLIGHT, |_| {}))
    });
    let figures = [
        ("Fit to 1,000 runs of 10 parameters", fit, "s", 0.3),
        ("The same, as a share of the paper's stack in scikit-learn", 100.0 * fit / peer, "%", 10.0),
        ("One sizing", 1e6 * sizing, "µs", 100.0),
        ("Replay of 100,000 rows", long, "s", 60.0),
        ("The same, over that of 10,000 rows", long / short, "times", 15.0),
        ("Peak memory, with the rows", peak_megabytes()?, "MB", 300.0),
    ];
    println!("| | Measured | At most |\n|---|---|---|");
    for (name, measured, unit, target) in figures {
        println!("| {name} | {measured:.2} {unit} | {target} {unit} |");
    }
    ensure!(figures.iter().all(|&(_, measured, _, target)| measured <= target), "a speed target is missed");
    Ok(())
}

/// Runs whose memory depends on five of their ten parameters, with 3% of noise.
fn sweep(runs: usize) -> Vec<Run> {
    let mut rng = seeded(0);
    let run = |_| {
        let x: [f64; 10] = std::array::from_fn(|_| rng.random_range(1.0..10.0));
        let noise = 1.0 + 0.03 * rng.sample::<f64, _>(StandardNormal);
        let mib = (100.0 + 4.0 * x[0] * x[1] * x[2] + 30.0 * x[3].powi(2) / x[4]) * noise;
        let parameters = x.iter().enumerate().map(|(n, &value)| (format!("p{n}"), Value::Number(value))).collect();
        Run {
            setting: Setting { parameters, ..Setting::default() },
            peak_memory_bytes: Some((mib * f64::from(1 << 20)) as u64),
            ..Run::default()
        }
    };
    (0..runs).map(run).collect()
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn least_of_five<T>(work: impl Fn() -> T) -> f64 {
    (0..5).map(|_| seconds(&work)).fold(f64::INFINITY, f64::min)
}

fn peer_seconds(runs: &[Run]) -> anyhow::Result<f64> {
    let mut file = tempfile::tempfile()?;
    history::write(runs, &file)?;
    file.rewind()?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/memory/peer.py");
    let output = Command::new("python3").arg(script).stdin(file).stderr(Stdio::inherit()).output();
    let output = output.context("cannot start python3")?;
    ensure!(output.status.success(), "peer.py failed; it needs `pip install scikit-learn`");
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

fn peak_megabytes() -> anyhow::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("the kernel reports no peak")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}
