//! `simsize replay`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::ensure;
use itertools::Itertools;
use serde_json::json;

use super::options::{HISTORY_HELP, MemoryOptions};
use super::progress::with_bar;
use super::report::Report;
use super::summary::{Cost, WARM_UP_RUNS, caveats};
use super::units::{count, figures, percent};
use crate::cli::files;
use crate::cli::table::{self, Output};
use crate::sizing::memory::replay::{Row, Sizer, replay};

#[derive(Debug, clap::Args)]
pub struct Replay {
    #[arg(value_name = "RUNS.csv", help = HISTORY_HELP)]
    history: PathBuf,
    /// How many runs of a kind run at once: each is sized from the rows at least this far above it
    #[arg(long, value_name = "N", default_value = "1")]
    in_flight: NonZeroUsize,
    /// Write the size of every attempt here
    #[arg(long, value_name = "PLAN.csv")]
    out: Option<PathBuf>,
    /// Write a page with charts here
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    memory: MemoryOptions,
    /// The form of the summary
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
}

impl Replay {
    pub fn run(self) -> anyhow::Result<()> {
        files::check_outputs(self.out.iter().chain(&self.report), &self.history)?;
        let runs = files::read_history(&self.history)?;
        let source = self.history.display();
        ensure!(!runs.is_empty(), "{source} has a header but no runs");
        let (policy, in_flight) = (self.memory.policy(), self.in_flight);
        let rows =
            with_bar("replaying", |progress| replay(&runs, policy, in_flight, |done| progress(done, runs.len())));
        let costs = Cost::of_each(&rows);
        if costs.is_empty() {
            let lack = format!("{source} has no succeeded run that held a measured peak_memory_bytes for any time");
            let has_result = rows.iter().any(|row| row.peak_bytes.is_some())
                || self.report.is_some() && runs.iter().any(|run| run.runtime_seconds.is_some());
            ensure!(has_result, lack);
            files::warn(lack);
        }

        if let Some(path) = &self.out {
            files::to_file(path, |out| write_plan(&rows, out))?;
        }
        if let Some(path) = &self.report {
            let source = self.history.file_name().unwrap_or_default().to_string_lossy();
            let report = Report { source: &source, runs: &runs, rows: &rows, policy, in_flight };
            let page = with_bar("drawing the report", |_| report.to_html());
            files::to_file(path, |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        self.output.print(|| summary(&costs, &caveats(&runs, &rows)), || json!({"rows": rows.len(), "sizers": costs}))
    }
}

fn write_plan(rows: &[Row], out: &mut dyn Write) -> anyhow::Result<()> {
    writeln!(out, "row,attempt,memory_bytes")?;
    for (row, number) in rows.iter().zip(1..) {
        for (bytes, attempt) in row.attempts(Sizer::Simsize).iter().zip(1..) {
            writeln!(out, "{number},{attempt},{bytes}")?;
        }
    }
    Ok(())
}

fn summary(costs: &[Cost], caveats: &[String]) -> String {
    if costs.is_empty() {
        return String::new();
    }
    let warm = format!("WASTE AFTER {WARM_UP_RUNS} RUNS");
    let header = ["SIZED BY", "RUNS", "HELD GiB-h", "USED GiB-h", "WASTE", &warm, "RUNS WITH AN OOM"];
    let lines = costs.iter().map(|cost| {
        vec![
            cost.sizer.to_string(),
            count(cost.runs),
            figures(cost.held_gib_hours),
            figures(cost.used_gib_hours),
            percent(cost.waste),
            cost.waste_after_warm_up.map_or("-".to_owned(), percent),
            format!("{} ({})", count(cost.oom_runs), percent(cost.oom_share)),
        ]
    });
    let notes = [
        "Waste is memory held but not used, killed attempts included, as a share of that used.",
        "VPA and KRR are their published rules, re-implemented.",
    ];
    let notes = notes.into_iter().chain(caveats.iter().map(String::as_str));
    format!("{}\n{}\n", table::render(&header, lines), notes.format("\n"))
}
