//! Reads the output of `sacct -P`: a line for each job, and below it a line for each of its steps.
//!
//! A job becomes a run and a node becomes a pod. The job's line says what was asked for, and only its steps say what
//! memory was used.

use std::collections::HashMap;

use super::History;
use super::amount::{self, BINARY_BYTES, clock_seconds, known_bytes};
use super::warnings::Remarks;
use crate::data::table::Times;
use crate::data::table::{Cell, Mark, Row, Table, key};
use crate::data::{Outcome, Parameters, ReadError, Run, Setting, Value};

const FORMAT: &str = "sacct -P --format=JobID,JobName,State,Elapsed,End,NNodes,NTasks,AllocCPUS,ReqMem,MaxRSS";

pub fn read(table: &Table<'_>) -> Result<History, ReadError> {
    let fields = Fields::of(table)?;
    let mut remarks = Remarks::default();
    let mut runs: Vec<Run> = Vec::new();
    // A job that was queued again appears again, and steps belong to its latest line. An unfinished job has no run.
    let mut jobs: HashMap<String, Option<usize>> = HashMap::new();
    for row in table.rows().filter(|row| !row.repeats_header()) {
        let id = row.cell(fields.id);
        match id.text().split_once('.') {
            None => {
                let run = fields.job(&row)?;
                if run.is_none() {
                    remarks.add(row.cell(fields.state), "is left out, as the job has not ended");
                }
                jobs.insert(id.text().to_owned(), run.is_some().then_some(runs.len()));
                runs.extend(run);
            }
            Some((job, step)) => match jobs.get(job) {
                Some(Some(index)) => fields.add_step(&mut runs[*index], &row, step, &mut remarks)?,
                Some(None) => {}
                None => remarks.add(id, "is left out, as it is a step with no job above it"),
            },
        }
    }
    let mut warnings = remarks.into_warnings();
    if !runs.is_empty() && runs.iter().all(|run| run.peak_memory_bytes.is_none()) {
        warnings.push(format!("no job has a MaxRSS, which only steps carry; leave out -X and use {FORMAT}"));
    }
    Ok(History { runs, warnings })
}

/// Where each field is.
struct Fields {
    id: usize,
    state: usize,
    name: Option<usize>,
    elapsed: Option<usize>,
    end: Option<usize>,
    nodes: Option<usize>,
    tasks: Option<usize>,
    cpus: Option<usize>,
    requested_memory: Option<usize>,
    resources: Option<usize>,
    max_rss: Option<usize>,
    cpu_time: Option<usize>,
    time_limit: Option<usize>,
    comment: Option<usize>,
    categories: [(&'static str, Option<usize>); 2],
    times: Times,
}

impl Fields {
    fn of(table: &Table<'_>) -> Result<Self, ReadError> {
        let lacks = |field| table.header().error(format!("there is no {field} column; use {FORMAT}"));
        let (elapsed, max_rss) = (table.column(&["elapsedraw", "elapsed"]), table.column(&["maxrss"]));
        elapsed.or(max_rss).ok_or_else(|| lacks("MaxRSS or Elapsed"))?;
        let end = table.column(&["end"]);
        Ok(Self {
            id: table.column(&["jobid", "jobidraw"]).ok_or_else(|| lacks("JobID"))?,
            state: table.column(&["state"]).ok_or_else(|| lacks("State"))?,
            name: table.column(&["jobname"]),
            elapsed,
            end,
            nodes: table.column(&["nnodes", "allocnodes"]),
            tasks: table.column(&["ntasks"]),
            cpus: table.column(&["alloccpus", "ncpus", "reqcpus"]),
            requested_memory: table.column(&["reqmem"]),
            resources: table.column(&["alloctres", "reqtres"]),
            max_rss,
            cpu_time: table.column(&["totalcpu"]),
            time_limit: table.column(&["timelimit"]),
            comment: table.column(&["comment"]),
            categories: ["partition", "user"].map(|name| (name, table.column(&[name]))),
            times: Times::of(table, end),
        })
    }

    /// The run of a job that has ended.
    fn job(&self, row: &Row<'_>) -> Result<Option<Run>, ReadError> {
        let Some(outcome) = outcome(row.cell(self.state))? else { return Ok(None) };
        let ranks = self.count(row, self.nodes, "node")?;
        let nodes = f64::from(ranks.unwrap_or(1));
        let cpus = self.count(row, self.cpus, "cpu")?.map(|cpus| f64::from(cpus) / nodes);
        let end = row.filled(self.end).filter(|cell| !["unknown", "none"].contains(&key(cell.text()).as_str()));
        let finished_at = end.map(|cell| self.times.read(cell)).transpose()?;
        let kind = row.filled(self.name).map_or("", Cell::text).to_owned();
        let cpu_seconds = row.filled(self.cpu_time).and_then(|cell| slurm_seconds(cell.text()));
        // Job numbers wrap round, and differ from cluster to cluster.
        let end = finished_at.map(|time| format!("-{}", time.as_second())).unwrap_or_default();
        Ok(Some(Run {
            id: Some(format!("slurm-{}{end}", row.cell(self.id).text())),
            setting: Setting { kind, parameters: self.parameters(row), cpus, ranks, image: None },
            requested_memory_bytes: self.request_per_node(row, nodes, cpus)?.and_then(known_bytes),
            outcome,
            peak_memory_bytes: row
                .filled(self.max_rss)
                .map(|c| BINARY_BYTES.read(c))
                .transpose()?
                .and_then(known_bytes),
            runtime_seconds: row
                .filled(self.elapsed)
                .filter(|cell| cell.text() != "INVALID")
                .map(elapsed_seconds)
                .transpose()?,
            finished_at,
            observed: cpu_seconds.map(|seconds| ("cpu_seconds".to_owned(), seconds)).into_iter().collect(),
        }))
    }

    /// Only what was known when the job was submitted.
    fn parameters(&self, row: &Row<'_>) -> Parameters {
        let comment = row.filled(self.comment).map_or("", Cell::text);
        let pairs =
            comment.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter_map(|pair| pair.split_once('='));
        let noted = pairs.filter(|(name, _)| !name.is_empty()).map(|(name, value)| (name, Mark::Point.read(value)));
        let asked = [
            ("time_limit_seconds", row.filled(self.time_limit).and_then(|cell| slurm_seconds(cell.text()))),
            ("gpus", self.resource(row, "gres/gpu").and_then(|(_, count)| Mark::Point.read(count))),
        ];
        let numbers = noted.chain(asked).filter_map(|(name, number)| Some((name, Value::Number(number?))));
        let category = |&(name, column)| Some((name, Value::Text(row.filled(column)?.text().to_owned())));
        let all = numbers.chain(self.categories.iter().filter_map(category));
        all.map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// Before Slurm 21.08 `ReqMem` ends in `n` (a node) or `c` (a core). Since then it is the whole job's.
    fn request_per_node(&self, row: &Row<'_>, nodes: f64, cpus: Option<f64>) -> Result<Option<f64>, ReadError> {
        let stated = row.filled(self.requested_memory).filter(|cell| cell.text() != "0?");
        let Some((cell, text)) = stated.map(|cell| (cell, cell.text())).or_else(|| self.resource(row, "mem")) else {
            return Ok(None);
        };
        let (size, times) = match (text.strip_suffix('n'), text.strip_suffix('c'), cpus) {
            (Some(size), _, _) => (size, 1.0),
            (_, Some(size), Some(cpus)) => (size, cpus),
            (_, Some(_), None) => return Err(cell.error("is for each core, so the file needs AllocCPUS too")),
            (None, None, _) => (text, 1.0 / nodes),
        };
        Ok(Some(BINARY_BYTES.read_part(cell, size)? * times))
    }

    fn add_step(&self, run: &mut Run, row: &Row<'_>, step: &str, remarks: &mut Remarks) -> Result<(), ReadError> {
        // A script carries on after a step is killed, so its job can still end as COMPLETED. The extern step is
        // marked for kills anywhere in the job, and for some that never were.
        if step != "extern" && outcome(row.cell(self.state))? == Some(Outcome::Oom) {
            run.outcome = Outcome::Oom;
        }
        let Some(max_rss) = row.filled(self.max_rss) else { return Ok(()) };
        if self.tasks.is_none() && step.starts_with(|c: char| c.is_ascii_digit()) {
            remarks
                .add(max_rss, "is one task's peak, and is taken for its node's; add NTasks and NNodes to the format");
        }
        let tasks = row.filled(self.tasks).map(scaled_count).transpose()?.unwrap_or(1).max(1);
        let tasks_per_node = tasks.div_ceil(self.count(row, self.nodes, "node")?.unwrap_or(1));
        let largest_task = BINARY_BYTES.read(max_rss)?;
        // Not every task is as large as the largest, and together they did fit in what the job had.
        let room = run.requested_memory_bytes.map_or(f64::INFINITY, |bytes| bytes as f64).max(largest_task);
        let peak = (largest_task * f64::from(tasks_per_node)).min(room);
        run.peak_memory_bytes = run.peak_memory_bytes.max(known_bytes(peak));
        Ok(())
    }

    /// A count above zero, from its own column or else from the list of resources.
    fn count(&self, row: &Row<'_>, column: Option<usize>, resource: &str) -> Result<Option<u32>, ReadError> {
        let stated = row.filled(column).map(scaled_count).transpose()?;
        Ok(stated.or_else(|| self.resource(row, resource)?.1.parse().ok()).filter(|&count| count > 0))
    }

    /// One entry of a list such as `cpu=8,mem=16G,node=1`.
    fn resource<'a>(&self, row: &'a Row<'_>, name: &str) -> Option<(Cell<'a>, &'a str)> {
        let cell = row.filled(self.resources)?;
        Some((cell, cell.text().split(',').find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))?))
    }
}

/// `sacct` shortens 2048 nodes to `2K`.
fn scaled_count(cell: Cell<'_>) -> Result<u32, ReadError> {
    if cell.text().ends_with('K') { Ok(BINARY_BYTES.read(cell)? as u32) } else { amount::count(cell) }
}

fn elapsed_seconds(cell: Cell<'_>) -> Result<f64, ReadError> {
    slurm_seconds(cell.text()).map_or_else(|| amount::seconds(cell), Ok)
}

/// Seconds in `[days-][hours:]minutes:seconds`.
fn slurm_seconds(text: &str) -> Option<f64> {
    clock_seconds(text).or_else(|| clock_seconds(&format!("0:{text}")))
}

/// How a job or a step ended, if it has.
fn outcome(state: Cell<'_>) -> Result<Option<Outcome>, ReadError> {
    // As in "CANCELLED by 1234".
    let word = state.text().split(' ').next().unwrap_or_default();
    Ok(match key(word).as_str() {
        "completed" => Some(Outcome::Succeeded),
        "outofmemory" | "outofme" => Some(Outcome::Oom),
        "failed" | "timeout" | "deadline" | "specialexit" => Some(Outcome::Failed),
        "cancelled" | "nodefail" | "bootfail" | "preempted" | "requeued" | "revoked" | "resizing" => {
            Some(Outcome::Disrupted)
        }
        "pending" | "running" | "suspended" | "completing" | "configuring" | "stopped" => None,
        _ => return Err(state.error("is not a Slurm job state such as COMPLETED")),
    })
}
