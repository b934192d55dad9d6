//! Replays memory profiles under stock sampling, and compares rules for growing a running pod.
//!
//! `cargo bench --bench growth -- PROFILES.csv` reads the columns `run_id`, `kind`, `input_size_bytes`,
//! `elapsed_seconds` and `memory_bytes`, each run's lines together. With no file it replays generated profiles.

use std::time::{Duration, Instant};

use anyhow::Context;
use itertools::Itertools;
use rand::RngExt;
use serde::Deserialize;
use simsize::data::{Setting, Value};
use simsize::learn::metrics::quantile;
use simsize::learn::seeded;
use simsize::sizing::growth::replay::{Fate, Profile, Sampling};
use simsize::sizing::growth::{MidRunModel, Trace, grown_limit};
use simsize::sizing::memory::{MemoryModel, Policy};

const SEEDS: u64 = 5;
const RULES: [&str; 3] = ["grow by half at 90%", "trend alone", "trend and history"];
const STARTS: [(&str, Option<f64>); 5] = [
    ("30% short", Some(0.7)),
    ("10% short", Some(0.9)),
    ("5% headroom", Some(1.05)),
    ("20% headroom", Some(1.2)),
    ("as predicted", None),
];

/// A run's setting and its `(seconds, bytes)` readings.
type Recording = (Setting, Vec<(f64, f64)>);

#[derive(Deserialize)]
struct Line {
    run_id: String,
    kind: String,
    input_size_bytes: f64,
    elapsed_seconds: f64,
    memory_bytes: f64,
}

fn setting(kind: &str, size: f64) -> Setting {
    Setting {
        kind: kind.into(),
        parameters: [("size".into(), Value::Number(size))].into_iter().collect(),
        ..Setting::default()
    }
}

fn read(path: &str) -> csv::Result<Vec<Recording>> {
    let lines: Vec<Line> = csv::Reader::from_path(path)?.deserialize().try_collect()?;
    let runs = lines.chunk_by(|one, other| (&one.run_id, &one.kind) == (&other.run_id, &other.kind));
    let reading = |line: &Line| (line.elapsed_seconds, line.memory_bytes);
    Ok(runs.map(|run| (setting(&run[0].kind, run[0].input_size_bytes), run.iter().map(reading).collect())).collect())
}

/// Runs whose peak and length follow their size only to within a quarter, in five shapes.
fn generated() -> Vec<Recording> {
    let shapes: [(&str, &[(f64, f64)]); 5] = [
        ("level", &[(0.0, 0.0), (0.1, 0.95), (1.0, 1.0)]),
        ("climb", &[(0.0, 0.1), (1.0, 1.0)]),
        ("steepening", &[(0.0, 0.1), (0.5, 0.2), (0.8, 0.5), (1.0, 1.0)]),
        ("stairs", &[(0.0, 0.3), (0.3, 0.3), (0.31, 0.6), (0.6, 0.6), (0.61, 1.0), (1.0, 1.0)]),
        ("late jump", &[(0.0, 0.0), (0.05, 0.5), (0.95, 0.5), (0.96, 1.0), (1.0, 1.0)]),
    ];
    let mut random = seeded(0);
    let recording = |(_, (kind, shape)): (_, (&str, &[(f64, f64)]))| {
        let size = random.random_range(0.0..3.0_f64).exp();
        let [peak, length] = [1e8 * size, 120.0 * size.sqrt()].map(|usual| usual * random.random_range(0.75..1.25));
        let reading = |&(time, share): &(f64, f64)| (time * length, share * peak * random.random_range(0.95..1.05));
        (setting(kind, size), shape.iter().map(reading).collect())
    };
    (0..100).cartesian_product(shapes).map(recording).collect()
}

/// The size that each run would be given from the runs before it.
fn predicted_sizes(recordings: &[Recording]) -> Vec<u64> {
    let mut model = MemoryModel::fit(&[], Policy::default());
    let size = |profile: Profile| {
        let size = model.size(&profile.setting, 1 << 30).bytes;
        model.observe(&profile.record());
        size
    };
    sampled(recordings, 0).map(size).collect()
}

fn sampled(recordings: &[Recording], seed: u64) -> impl Iterator<Item = Profile> {
    let mut random = seeded(seed);
    recordings
        .iter()
        .filter_map(move |(setting, readings)| Profile::new(setting.clone(), readings, &Sampling::STOCK, &mut random))
}

#[derive(Default)]
struct Tally {
    short: usize,
    saved: usize,
    fitting: usize,
    grown_needlessly: usize,
    limit_over_peak: Vec<f64>,
}

impl Tally {
    fn add(&mut self, peak: f64, first_limit: u64, fate: Fate) {
        if peak > first_limit as f64 {
            self.short += 1;
            self.saved += usize::from(fate.finished);
        } else {
            self.fitting += 1;
            self.grown_needlessly += usize::from(fate.resizes > 0);
        }
        self.limit_over_peak.extend(fate.finished.then_some(fate.limit_bytes as f64 / peak));
    }

    fn print(&self, start: &str, rule: &str) {
        let percent = |part: usize, whole: usize| match whole {
            0 => "-".to_owned(),
            _ => format!("{:.1}% of {whole}", 100.0 * part as f64 / whole as f64),
        };
        let (saved, grown) = (percent(self.saved, self.short), percent(self.grown_needlessly, self.fitting));
        let ratio = quantile(self.limit_over_peak.iter().copied(), 0.5).unwrap_or(f64::NAN);
        println!("{start:14}{rule:22}{saved:>16}{grown:>18}{ratio:>20.2}");
    }
}

fn main() -> anyhow::Result<()> {
    let recordings = match std::env::args().skip(1).find(|argument| argument != "--bench") {
        Some(path) => read(&path).with_context(|| format!("cannot read {path}"))?,
        None => generated(),
    };
    let predicted = predicted_sizes(&recordings);
    let mut tallies: [[Tally; RULES.len()]; STARTS.len()] = Default::default();
    let (mut decisions, mut deciding) = (0, Duration::ZERO);
    let mut estimates = Vec::new();
    let untrained = MidRunModel::default();
    for seed in 0..SEEDS {
        let mut model = MidRunModel::default();
        for (profile, &predicted) in sampled(&recordings, seed).zip(&predicted) {
            for ((_, share), [threshold, trend, both]) in STARTS.iter().zip(&mut tallies) {
                let (setting, peak) = (&profile.setting, profile.peak_bytes());
                let first = share.map_or(predicted, |share| (share * peak) as u64);
                let at_90_percent =
                    |trace: &Trace, limit| (trace.peak_bytes()? >= 0.9 * limit as f64).then_some(limit + limit / 2);
                threshold.add(peak, first, profile.play(first, at_90_percent));
                trend.add(
                    peak,
                    first,
                    profile.play(first, |trace, limit| grown_limit(&untrained, setting, trace, limit)),
                );
                let started = Instant::now();
                let fate = profile.play(first, |trace, limit| {
                    decisions += 1;
                    grown_limit(&model, setting, trace, limit)
                });
                deciding += started.elapsed();
                both.add(peak, first, fate);
            }
            profile.play(u64::MAX, |trace, _| {
                estimates.extend(model.estimate(&profile.setting, trace).map(|guess| (guess, profile.peak_bytes())));
                None
            });
            model.observe(&profile.record());
        }
    }
    println!("{:14}{:22}{:>16}{:>18}{:>20}", "first limit", "rule", "saved", "grown needlessly", "median limit/peak");
    for ((start, _), tallies) in STARTS.iter().zip(&tallies) {
        RULES.iter().zip(tallies).for_each(|(rule, tally)| tally.print(start, rule));
    }
    let errors = estimates.iter().map(|(guess, peak)| (guess.value / peak - 1.0).abs());
    let held = estimates.iter().filter(|(guess, peak)| (guess.low.floor()..=guess.high.ceil()).contains(peak)).count();
    let percent = |sum: f64| 100.0 * sum / estimates.len() as f64;
    println!(
        "over all samples, the estimate is {:.1}% off on average, and its interval holds {:.1}% of peaks",
        percent(errors.sum()),
        percent(held as f64)
    );
    println!("{:.0?} a decision", deciding / decisions.max(1));
    Ok(())
}
