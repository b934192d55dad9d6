//! Tasks to group: from a run history, or from a cluster trace with one row a task.

use std::collections::HashMap;

use itertools::Itertools;

use super::table::{Cell, Row, Table, key};
use super::{Outcome, ReadError, Run, Value};

/// The name under which a run's wait for its start is `observed`.
pub const WAIT_SECONDS: &str = "wait_seconds";

/// Times and amounts above this are mistakes, and would overflow sums.
const MOST: f64 = 1e15;
const MOST_PODS: u32 = 10_000;
const NEEDED: [&str; 4] = ["submitseconds", "durationseconds", "cpurequest", "memoryrequest"];
const EXPECTED: &str = "names submit_seconds, duration_seconds, cpu_request and memory_request";

/// One run, as capacity planning sees it. Its times and amounts are finite and not negative.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Task {
    /// Tells the tasks of one job or kind from the others.
    pub job: usize,
    /// When it was asked for, in seconds.
    pub submitted: f64,
    /// How long it waited to start.
    pub wait_seconds: f64,
    /// How long it ran.
    pub seconds: f64,
    /// What each pod asked for: cores, or a trace's own unit.
    pub cpu: f64,
    /// Likewise: bytes, or a trace's own unit.
    pub memory: f64,
    /// How many pods.
    pub pods: u32,
    /// How badly waiting hurts.
    pub class: f64,
    /// Its scheduling priority.
    pub priority: f64,
    /// It failed, or was killed or evicted.
    pub was_rejected: bool,
}

impl Task {
    /// None for a run with no runtime or no memory. One with no time is taken to have been submitted in 1970.
    pub fn of(run: &Run, job: usize) -> Option<Self> {
        let number = |name: &str| match run.setting.parameters.get(name) {
            Some(Value::Number(number)) => *number,
            _ => run.observed.get(name).copied().unwrap_or_default(),
        };
        let [class, priority, wait_seconds] =
            ["scheduling_class", "priority", WAIT_SECONDS].map(|name| number(name).clamp(0.0, MOST));
        let seconds = run.runtime_seconds?.clamp(0.0, MOST);
        Some(Self {
            job,
            submitted: run
                .finished_at
                .map_or(0.0, |end| (end.as_duration().as_secs_f64() - seconds - wait_seconds).max(0.0)),
            wait_seconds,
            seconds,
            cpu: run.setting.cpus.unwrap_or(1.0).min(MOST),
            memory: run.requested_memory_bytes.or(run.peak_memory_bytes)? as f64,
            pods: run.setting.ranks.unwrap_or(1).clamp(1, MOST_PODS),
            class,
            priority,
            was_rejected: run.outcome != Outcome::Succeeded,
        })
    }
}

/// Reads a trace, whose optional columns are job, scheduling_class, priority, wait_seconds and outcome.
pub fn read(bytes: &[u8]) -> Result<Vec<Task>, ReadError> {
    let table = Table::open(bytes, EXPECTED, |names| {
        NEEDED.iter().all(|needed| names.iter().any(|name| key(name) == *needed))
    })?;
    let header = table.header();
    if let Some(cell) = header.cells().duplicates_by(|cell| key(cell.name())).next() {
        return Err(cell.error("names a second column"));
    }
    let needed = NEEDED.map(|name| table.column(&[name]).unwrap_or_default());
    let [job, class, priority, wait, outcome] =
        ["job", "schedulingclass", "priority", "waitseconds", "outcome"].map(|name| table.column(&[name]));
    let mut jobs = HashMap::new();
    let task = |row: Row<'_>| {
        let [submitted, seconds, cpu, memory] = needed.map(|column| amount(row.cell(column)));
        let [class, priority, wait_seconds] =
            [class, priority, wait].map(|column| row.filled(column).map_or(Ok(0.0), amount));
        let known = jobs.len();
        Ok(Task {
            job: *jobs.entry(row.filled(job).map(|cell| cell.text().to_owned())).or_insert(known),
            submitted: submitted?,
            wait_seconds: wait_seconds?,
            seconds: seconds?,
            cpu: cpu?,
            memory: memory?,
            pods: 1,
            class: class?,
            priority: priority?,
            was_rejected: row.filled(outcome).map_or(Ok(false), was_rejected)?,
        })
    };
    table.rows().filter(|row| !row.repeats_header()).map(task).collect()
}

fn amount(cell: Cell<'_>) -> Result<f64, ReadError> {
    cell.number(cell.text())?
        .filter(|amount| (0.0..=MOST).contains(amount))
        .ok_or_else(|| cell.error("is not a number from 0 to 1e15"))
}

fn was_rejected(cell: Cell<'_>) -> Result<bool, ReadError> {
    match key(cell.text()).as_str() {
        "finish" | "finished" | "succeeded" | "running" => Ok(false),
        "fail" | "failed" | "kill" | "killed" | "evict" | "evicted" | "lost" | "oom" | "disrupted" => Ok(true),
        _ => Err(cell.error("is not finish, running, fail, kill, evict or lost")),
    }
}
