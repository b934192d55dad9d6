//! `simsize predict`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::options::{HISTORY_HELP, MemoryOptions};
use super::progress::with_bar;
use super::units;
use crate::cli::files;
use crate::cli::table::{self, Output};
use crate::data::{Outcome, Run, duration, history};
use crate::sizing::Estimate;
use crate::sizing::memory::replay::DEFAULT_FIRST_GUESS_BYTES;
use crate::sizing::memory::{MemoryModel, Size};
use crate::sizing::runtime::{self, RuntimeModel};

#[derive(Debug, clap::Args)]
pub struct Predict {
    /// A row for each run to predict, with the history's parameter columns
    #[arg(value_name = "QUERIES.csv")]
    queries: PathBuf,
    #[arg(long, value_name = "RUNS.csv", help = HISTORY_HELP)]
    history: PathBuf,
    /// Write the predictions here as CSV, in place of printing them
    #[arg(long, value_name = "OUT.csv", conflicts_with = "output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    memory: MemoryOptions,
    /// How runtimes are predicted: Auto, or a row of `evaluate --target runtime`
    #[arg(long, value_name = "METHOD", default_value_t)]
    runtime_method: runtime::Method,
    /// The form of the predictions
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
}

/// The answer to one query. Each part is absent where the history lacks that outcome altogether.
struct Prediction {
    memory: Option<Size>,
    runtime: Option<Option<Estimate>>,
}

impl Predict {
    pub fn run(self) -> anyhow::Result<()> {
        if let Some(out) = &self.out {
            files::check_output(out, &[&self.history, &self.queries])?;
        }
        let runs = files::read_history(&self.history)?;
        let succeeded = || runs.iter().filter(|run| run.outcome == Outcome::Succeeded);
        let has_memory = succeeded().any(|run| run.peak_memory_bytes.is_some());
        let has_runtime = succeeded().any(|run| run.runtime_seconds.is_some());
        ensure!(has_memory || has_runtime, "{} has no succeeded run with a peak or a runtime", self.history.display());
        let queries = files::read_runs(&self.queries, |bytes| history::read_queries(bytes, &runs))?;
        ensure!(!queries.is_empty(), "{} has a header but no queries", self.queries.display());

        let predictions = with_bar("predicting", |progress| {
            let (memory, runtime) = rayon::join(
                || has_memory.then(|| MemoryModel::fit(&runs, self.memory.policy())),
                || has_runtime.then(|| RuntimeModel::fit(&runs, self.runtime_method)),
            );
            let done = AtomicUsize::new(0);
            let predict = |query: &Run| {
                progress(done.fetch_add(1, Ordering::Relaxed), queries.len());
                let first_guess = query.requested_memory_bytes.unwrap_or(DEFAULT_FIRST_GUESS_BYTES);
                Prediction {
                    memory: memory.as_ref().map(|model| model.size(&query.setting, first_guess)),
                    runtime: runtime.as_ref().map(|model| model.estimate(&query.setting)),
                }
            };
            queries.par_iter().map(predict).collect::<Vec<_>>()
        });
        warn_of_gaps(&queries, &predictions);
        match &self.out {
            Some(out) => files::to_file(out, |out| write_csv(&predictions, out)),
            None => self.output.print(|| as_table(&queries, &predictions), || as_json(&predictions)),
        }
    }
}

impl Prediction {
    fn has_gap(&self) -> bool {
        self.memory.is_some_and(|size| size.estimate.is_none()) || self.runtime == Some(None)
    }

    /// The output's columns by name, with null for what could not be predicted.
    fn fields(&self, row: usize) -> Vec<(String, Value)> {
        let interval = |name: &str, estimate: Option<Estimate>, write: fn(f64) -> Value| {
            let parts = [
                ("", estimate.map(|e| e.value)),
                ("_low", estimate.map(|e| e.low)),
                ("_high", estimate.map(|e| e.high)),
            ];
            parts.map(|(suffix, amount)| (format!("{name}{suffix}"), amount.map_or(Value::Null, write)))
        };
        let mut fields = vec![("row".to_owned(), json!(row))];
        if let Some(size) = self.memory {
            fields.extend(interval("peak_memory_bytes", size.estimate, |bytes| json!(bytes.round() as u64)));
            fields.push(("memory_bytes".to_owned(), json!(size.bytes)));
        }
        if let Some(estimate) = self.runtime {
            fields.extend(interval("runtime_seconds", estimate, |seconds| json!(seconds)));
        }
        fields
    }
}

fn warn_of_gaps(queries: &[Run], predictions: &[Prediction]) {
    let mut gaps = predictions.iter().positions(Prediction::has_gap);
    if let Some(first) = gaps.next() {
        let (row, kind, all) = (first + 1, table::harmless(&queries[first].setting.kind), gaps.count() + 1);
        let of_kind = if kind.is_empty() { "with no kind".to_owned() } else { format!("of the kind \"{kind}\"") };
        files::warn(format_args!(
            "the history has too few measured runs {of_kind} to predict query {row} ({all} of {} queries lack a \
             prediction)",
            queries.len()
        ));
    }
}

fn write_csv(predictions: &[Prediction], out: &mut dyn Write) -> anyhow::Result<()> {
    for (prediction, row) in predictions.iter().zip(1..) {
        let fields = prediction.fields(row);
        if row == 1 {
            writeln!(out, "{}", fields.iter().map(|(name, _)| name).format(","))?;
        }
        let cells = fields.iter().map(|(_, value)| if value.is_null() { String::new() } else { value.to_string() });
        writeln!(out, "{}", cells.format(","))?;
    }
    Ok(())
}

fn as_json(predictions: &[Prediction]) -> Vec<Map<String, Value>> {
    predictions.iter().zip(1..).map(|(prediction, row)| prediction.fields(row).into_iter().collect()).collect()
}

fn as_table(queries: &[Run], predictions: &[Prediction]) -> String {
    let cells = |estimate: Option<Estimate>, show: fn(f64) -> String| match estimate {
        Some(Estimate { value, low, high }) => [show(value), format!("{} to {}", show(low), show(high))],
        None => ["-", "-"].map(str::to_owned),
    };
    let mut header = vec!["ROW"];
    if predictions.iter().any(|prediction| prediction.memory.is_some()) {
        header.extend(["PEAK", "95% RANGE", "SIZE"]);
    }
    if predictions.iter().any(|prediction| prediction.runtime.is_some()) {
        header.extend(["RUNTIME", "95% RANGE"]);
    }
    header.push("QUERY");
    let lines = queries.iter().zip(predictions).zip(1_usize..).map(|((query, prediction), row)| {
        let mut line = vec![row.to_string()];
        if let Some(size) = prediction.memory {
            line.extend(cells(size.estimate, units::bytes));
            line.push(units::bytes(size.bytes as f64));
        }
        line.extend(prediction.runtime.into_iter().flat_map(|estimate| cells(estimate, duration::format)));
        line.push(units::setting(&query.setting));
        line
    });
    table::render(&header, lines)
}
