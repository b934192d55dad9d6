//! Reads Nextflow's trace file, with `trace.raw` on or off. A task's process is its kind.
//!
//! `rchar` is often used as a task's input size, but it is measured while the task runs, so it is only observed.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use super::History;
use super::amount::{self, BINARY_BYTES, CORES, SECONDS, known_bytes};
use super::warnings::Remarks;
use crate::data::table::Times;
use crate::data::table::{Cell, Row, Table, is_number, key};
use crate::data::{Outcome, Parameters, ReadError, Run, Setting};

/// The exit status of a task that the kernel killed.
const KILLED: &str = "137";

pub fn read(table: &Table<'_>) -> Result<History, ReadError> {
    let fields = Fields::of(table)?;
    let mut remarks = Remarks::default();
    let mut ids = HashSet::new();
    let mut runs = Vec::new();
    for row in table.rows().filter(|row| !row.repeats_header()) {
        match fields.task(&row)? {
            None => remarks.add(row.cell(fields.status), "is left out, as the task has not ended"),
            // A resumed pipeline's trace lists the earlier one's tasks again.
            Some(run) if run.id.as_ref().is_some_and(|id| !ids.insert(id.clone())) => {
                remarks.add(row.cell(fields.status), "is left out, as the same task stands above");
            }
            Some(run) => runs.push(run),
        }
    }
    Ok(History { runs, warnings: remarks.into_warnings() })
}

/// Where each field is.
struct Fields {
    status: usize,
    process: usize,
    name: Option<usize>,
    hash: Option<usize>,
    exit: Option<usize>,
    container: Option<usize>,
    cpus: Option<usize>,
    memory: Option<usize>,
    peak_rss: Option<usize>,
    realtime: Option<usize>,
    /// `complete`, or else `submit`, to which `duration` is added.
    time: Option<usize>,
    duration: Option<usize>,
    traffic: [(&'static str, Option<usize>); 2],
    times: Times,
}

impl Fields {
    fn of(table: &Table<'_>) -> Result<Self, ReadError> {
        let lacks = |field| table.header().error(format!("there is no {field} column; add it to trace.fields"));
        let complete = table.column(&["complete"]);
        let duration = table.column(&["duration"]).filter(|_| complete.is_none());
        let time = complete.or(duration.and(table.column(&["submit"])));
        Ok(Self {
            status: table.column(&["status"]).ok_or_else(|| lacks("status"))?,
            process: table.column(&["process", "name"]).ok_or_else(|| lacks("process or name"))?,
            name: table.column(&["name", "process"]),
            hash: table.column(&["hash"]),
            exit: table.column(&["exit"]),
            container: table.column(&["container"]),
            cpus: table.column(&["cpus"]),
            memory: table.column(&["memory"]),
            peak_rss: table.column(&["peakrss"]),
            realtime: table.column(&["realtime"]),
            time,
            duration,
            traffic: [("read_bytes", table.column(&["rchar"])), ("written_bytes", table.column(&["wchar"]))],
            times: Times::of(table, time),
        })
    }

    /// The run of a task that has ended.
    fn task(&self, row: &Row<'_>) -> Result<Option<Run>, ReadError> {
        let text = |column| known(row, column).map(Cell::text);
        let bytes = |column| known(row, column).map(|cell| BINARY_BYTES.read(cell)).transpose();
        let status = row.cell(self.status);
        let outcome = match key(status.text()).as_str() {
            "completed" | "cached" => Outcome::Succeeded,
            "failed" if text(self.exit) == Some(KILLED) => Outcome::Oom,
            "failed" => Outcome::Failed,
            "aborted" => Outcome::Disrupted,
            "new" | "submitted" | "running" => return Ok(None),
            _ => return Err(status.error("is not a task status such as COMPLETED")),
        };
        // A task's name is its process, then its tag or number in brackets.
        let name = row.cell(self.process).text();
        let setting = Setting {
            kind: name.split_once('(').map_or(name, |(process, _)| process.trim_end()).to_owned(),
            parameters: Parameters::new(),
            cpus: known(row, self.cpus).map(|cell| CORES.read(cell)).transpose()?,
            ranks: None,
            image: text(self.container).map(str::to_owned),
        };
        let mut run = Run {
            // The trace has only eight digits of the hash, which a large pipeline repeats.
            id: text(self.hash).zip(text(self.name)).map(|(hash, name)| format!("nextflow-{hash}-{name}")),
            setting,
            requested_memory_bytes: bytes(self.memory)?.and_then(known_bytes),
            outcome,
            peak_memory_bytes: bytes(self.peak_rss)?.and_then(known_bytes),
            runtime_seconds: known(row, self.realtime).map(seconds).transpose()?,
            finished_at: self.finished_at(row)?,
            ..Run::default()
        };
        for (name, column) in self.traffic {
            run.observed.extend(bytes(column)?.map(|bytes| (name.to_owned(), bytes.round())));
        }
        Ok(Some(run))
    }

    fn finished_at(&self, row: &Row<'_>) -> Result<Option<Timestamp>, ReadError> {
        let Some(time) = known(row, self.time).filter(|cell| cell.text() != "0") else { return Ok(None) };
        let later = known(row, self.duration).map(seconds).transpose()?.unwrap_or(0.0);
        Ok(self.times.read(time)?.checked_add(SignedDuration::from_millis((later * 1e3).round() as i64)).ok())
    }
}

/// A dash stands for no value.
fn known<'a>(row: &'a Row<'_>, column: Option<usize>) -> Option<Cell<'a>> {
    row.filled(column).filter(|cell| cell.text() != "-")
}

/// A raw trace gives milliseconds with no unit.
fn seconds(cell: Cell<'_>) -> Result<f64, ReadError> {
    if is_number(cell.text()) { SECONDS.read_part(cell, &format!("{}ms", cell.text())) } else { amount::seconds(cell) }
}
