//! Pools beside HPA on the series in `data/series`, the methods and latency classes there, and a forecaster's speed.

use std::time::Instant;

use anyhow::Context;
use itertools::Itertools;
use simsize::data::series;
use simsize::forecast::backtest::{Score, backtest};
use simsize::forecast::replay::{Cost, Loop};
use simsize::forecast::{Forecaster, LatencyClass, Method, Outlook, Policy};

const FILES: [&str; 6] = ["alibaba-cpu", "asg-cpu", "azure-arrivals", "elb-requests", "google2019-cpu", "rds-cpu"];
const POLICY: Policy = Policy { step_seconds: 300.0, horizon: 2, method: Method::Auto, class: LatencyClass::Batch };
const MEAN_REPLICAS: f64 = 20.0;
const UPDATES: usize = 200;

type Series = Vec<Option<f64>>;

fn main() -> anyhow::Result<()> {
    let read = |name: &&str| {
        let file = std::fs::read(format!("{}/data/series/{name}.csv", env!("CARGO_MANIFEST_DIR")))?;
        anyhow::Ok(series::read(&file)?.values)
    };
    let all: Vec<Series> = FILES.iter().map(read).try_collect()?;
    print_speed(&all[2]);

    println!("\n| Replica-hours (unmet) | simsize | HPA at 70% | HPA, as little unmet |");
    for (name, series) in FILES.iter().zip(&all) {
        let (outlooks, scored) = second_half(POLICY, series);
        let per_replica = scored.iter().flatten().sum::<f64>() / scored.len() as f64 / MEAN_REPLICAS;
        let pool = Loop { policy: POLICY, series: scored, per_replica };
        let own = pool.simsize(&outlooks);
        let (target, matching) = pool.hpa_matching(own.unmet).context("HPA leaves more unmet at any target")?;
        let cell = |cost: Cost| format!("{:.0} ({:.2}%)", cost.replica_hours, 100.0 * cost.unmet);
        println!("| {name} | {} | {} | {} at {:.0}% |", cell(own), cell(pool.hpa(0.7)), cell(matching), 100.0 * target);
    }

    let row = |policy, measure: fn(Score) -> f64| {
        let scores = all.iter().map(|series| second_half(policy, series));
        let scores = scores.filter_map(|(outlooks, scored)| Score::of(&outlooks, scored));
        scores.map(|score| format!("{:.1}", 100.0 * measure(score))).join(" | ")
    };
    println!("\n| Error, % | {} |", FILES.join(" | "));
    for method in Method::ALL {
        println!("| `{method}` | {} |", row(Policy { method, ..POLICY }, |score| score.error));
    }
    println!("\n| Steps short, % | {} |", FILES.join(" | "));
    for class in LatencyClass::ALL {
        println!("| `{class}` | {} |", row(Policy { class, ..POLICY }, |score| score.shortfall));
    }
    Ok(())
}

fn second_half(policy: Policy, series: &Series) -> (Vec<Outlook>, &[Option<f64>]) {
    let half = series.len() / 2;
    (backtest(policy, series, half..series.len()), &series[half..])
}

fn print_speed(series: &Series) {
    let start = Instant::now();
    let mut forecaster = Forecaster::new(POLICY, series);
    println!("A warm-up on {} steps: {:.2?}", series.len(), start.elapsed());
    let start = Instant::now();
    forecaster.refit();
    println!("A refit: {:.2?}", start.elapsed());
    let updates = series.iter().take(UPDATES).map(|&value| {
        let start = Instant::now();
        forecaster.observe(value);
        start.elapsed()
    });
    let updates = updates.sorted().collect_vec();
    println!("An update: {:.1?} at the median, {:.1?} at most", updates[UPDATES / 2], updates[UPDATES - 1]);
}
