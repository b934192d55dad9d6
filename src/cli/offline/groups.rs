//! `simsize groups`.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;

use super::progress::with_bar;
use super::report;
use super::study::Study;
use crate::cli::files;
use crate::cli::table::{self, Output};
use crate::data::tasks::{self, Task};
use crate::data::{ReadError, Run, history};
use crate::groups::DEFAULT_GROUPS;

/// Runs with no times are taken to have gone this many at once, as a sweep's do by default.
const PARALLELISM: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Groups {
    /// A history, or a trace with submit_seconds, duration_seconds, cpu_request and memory_request
    #[arg(value_name = "RUNS.csv")]
    runs: PathBuf,
    /// The most groups, up to 10
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GROUPS as u8, value_parser = clap::value_parser!(u8).range(1..=10))]
    max_groups: u8,
    /// Write a page with plots here
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
}

impl Groups {
    pub fn run(self) -> anyhow::Result<()> {
        files::check_outputs(self.report.iter(), &self.runs)?;
        let (mut tasks, is_in_bytes) = files::read(&self.runs, read)?;
        tasks.sort_by(|a, b| a.submitted.total_cmp(&b.submitted));
        let study = with_bar("grouping", |_| Study::of(&tasks, self.max_groups.into(), is_in_bytes))?;
        if let Some(path) = &self.report {
            let page =
                report::groups::page(&self.runs.file_name().unwrap_or_default().to_string_lossy(), &tasks, &study);
            files::to_file(path, |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        let text = || {
            study
                .tables()
                .into_iter()
                .map(|it| format!("{}{}\n", table::render(it.columns, it.rows), it.note))
                .join("\n")
        };
        self.output.print(text, || &study)
    }
}

/// The tasks, and whether their memory is in bytes.
fn read(bytes: &[u8]) -> Result<(Vec<Task>, bool), ReadError> {
    match tasks::read(bytes) {
        Err(ReadError::NoHeader { .. }) => {}
        trace => return Ok((trace?, false)),
    }
    let history = history::read(bytes).map_err(|error| match error {
        ReadError::NoHeader { .. } => ReadError::NoHeader {
            expected: "names runtime_seconds (a history), or submit_seconds, duration_seconds, cpu_request and memory_request",
        },
        error => error,
    })?;
    history.warnings.iter().for_each(files::warn);
    Ok((tasks_of(&history.runs), true))
}

fn tasks_of(runs: &[Run]) -> Vec<Task> {
    let jobs: HashMap<_, _> = runs.iter().map(|run| &run.setting.kind).unique().zip(0..).collect();
    let has_times = runs.iter().any(|run| run.finished_at.is_some());
    let timed = runs.iter().filter(|run| run.finished_at.is_some() == has_times);
    let mut tasks = timed.filter_map(|run| Task::of(run, jobs[&run.setting.kind])).collect_vec();
    if tasks.len() < runs.len() {
        files::warn(format_args!(
            "{} runs lack a runtime, a memory size or finished_at, and are left out",
            runs.len() - tasks.len()
        ));
    }
    if !has_times {
        files::warn(format_args!(
            "there is no finished_at, so the runs are taken to have gone in order, {PARALLELISM} at a time"
        ));
        let mut free_at = [0.0_f64; PARALLELISM];
        for task in &mut tasks {
            task.submitted = free_at[0];
            free_at[0] += task.wait_seconds + task.seconds;
            free_at.sort_by(f64::total_cmp);
        }
    }
    tasks
}
