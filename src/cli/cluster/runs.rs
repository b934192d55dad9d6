//! `simsize runs`.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use kube::Api;
use serde::Serialize;

use super::access::{self, Place, object_name};
use crate::cli::table::{Output, render};
use crate::data::duration;
use crate::data::quantity::format_bytes;
use crate::operator::history::{self, Origin, Record};
use crate::operator::job::{Ledger, Storage, Sweep, sweep_id};

#[derive(Debug, clap::Args)]
pub struct Runs {
    /// The SimulationJob
    #[arg(value_parser = object_name)]
    job: String,
    /// How to print the runs
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
    #[command(flatten)]
    place: Place,
}

/// A run, and its latest attempt.
#[derive(Debug, Default, Serialize)]
struct Line<'a> {
    run: u32,
    parameters: BTreeMap<&'a str, &'a str>,
    outcome: &'static str,
    attempts: u32,
    cpus: Option<f64>,
    ranks: Option<u32>,
    memory_bytes: Option<u64>,
    predicted_peak_memory_bytes: Option<u64>,
    peak_memory_bytes: Option<u64>,
    predicted_runtime_seconds: Option<f64>,
    runtime_seconds: Option<f64>,
    fault: Option<&'a str>,
}

impl Runs {
    pub async fn run(self) -> Result<()> {
        let client = self.place.client().await?;
        let job = access::job(&client, &self.job).await?;
        let storage = Storage::open(&client, &job).await?;
        let (sweep, _) = storage.read_sweep().await?;
        let ledger = storage.ledger().cloned().unwrap_or_default();
        let archive = history::Storage::new(Api::default_namespaced(client), job.profile_name()).load().await?;

        let (id, records) = (sweep_id(&job), archive.records().collect_vec());
        let own =
            records.iter().filter_map(|record| Some((record.origin.as_ref().filter(|it| it.sweep == id)?, record)));
        let latest = own.into_grouping_map_by(|(origin, _)| origin.run).max_by_key(|_, (origin, _)| origin.attempt);
        let lines = (0..sweep.total()).map(|run| line(run, &sweep, &ledger, latest.get(&run).copied())).collect_vec();
        self.output.print(|| table(&sweep, &lines), || &lines)
    }
}

fn line<'a>(run: u32, sweep: &'a Sweep, ledger: &Ledger, recorded: Option<(&'a Origin, &'a Record)>) -> Line<'a> {
    let mut line = Line { run, parameters: sweep.values(run).collect(), ..Line::default() };
    if let Some(attempt) = ledger.active.get(&run) {
        return Line {
            outcome: "active",
            attempts: attempt.number(),
            cpus: attempt.cpus,
            ranks: Some(attempt.ranks),
            memory_bytes: Some(attempt.resources.memory_bytes),
            predicted_peak_memory_bytes: attempt.predicted_peak_bytes,
            predicted_runtime_seconds: attempt.predicted_seconds,
            ..line
        };
    }
    line.outcome = match () {
        () if ledger.succeeded.contains(run) => "succeeded",
        () if ledger.failed.contains_key(&run) => "failed",
        () if ledger.retries.contains_key(&run) => "retrying",
        () => "waiting",
    };
    let Some((origin, Record { run: record, .. })) = recorded else { return line };
    Line {
        attempts: origin.attempt,
        cpus: record.setting.cpus,
        ranks: record.setting.ranks,
        memory_bytes: record.requested_memory_bytes,
        predicted_peak_memory_bytes: origin.predicted_peak_bytes,
        peak_memory_bytes: record.peak_memory_bytes,
        predicted_runtime_seconds: origin.predicted_seconds,
        runtime_seconds: record.runtime_seconds,
        fault: origin.fault.as_deref(),
        ..line
    }
}

fn table(sweep: &Sweep, lines: &[Line]) -> String {
    let fixed =
        ["OUTCOME", "ATTEMPTS", "CPUS", "RANKS", "MEMORY", "PREDICTED", "PEAK", "PREDICTED", "RUNTIME", "FAULT"];
    let header = ["RUN"].into_iter().chain(sweep.names().iter().map(String::as_str)).chain(fixed).collect_vec();
    let row = |line: &Line| {
        let known = [
            Some(line.outcome.to_owned()),
            (line.attempts > 0).then(|| line.attempts.to_string()),
            line.cpus.map(|cpus| cpus.to_string()),
            line.ranks.map(|ranks| ranks.to_string()),
            line.memory_bytes.map(format_bytes),
            line.predicted_peak_memory_bytes.map(format_bytes),
            line.peak_memory_bytes.map(format_bytes),
            line.predicted_runtime_seconds.map(duration::format),
            line.runtime_seconds.map(duration::format),
            Some(line.fault.unwrap_or_default().to_owned()),
        ];
        let values = sweep.values(line.run).map(|(_, value)| value.to_owned());
        [line.run.to_string()].into_iter().chain(values).chain(known.map(|cell| cell.unwrap_or("-".into()))).collect()
    };
    render(&header, lines.iter().map(row))
}
