//! Run histories in files: `RUNS.csv` both ways, and reading what Slurm and Nextflow record.

mod amount;
mod column;
mod nextflow;
mod queries;
mod runs_csv;
mod slurm;
mod text;
mod warnings;
mod write;

use std::collections::BTreeSet;

pub use queries::read_queries;
pub use write::write;

use super::table::{Table, key};
use super::{ReadError, Run};

/// The runs in a file.
#[derive(Debug, Clone, PartialEq)]
pub struct History {
    /// In the file's order.
    pub runs: Vec<Run>,
    /// What was left out or looks mistaken, for the user to see.
    pub warnings: Vec<String>,
}

/// Reads `RUNS.csv`, the output of `sacct -P` or a Nextflow trace, and tells which from the header.
pub fn read(bytes: &[u8]) -> Result<History, ReadError> {
    let expected = "names peak_memory_bytes or runtime_seconds (RUNS.csv), JobID and State (sacct -P), \
                    or status and peak_rss or realtime (a Nextflow trace)";
    let table = Table::open(bytes, expected, |names| reader_for(names).is_some())?;
    let reader = reader_for(table.names()).ok_or(ReadError::NoHeader { expected })?;
    let mut history = reader(&table)?;
    history.warnings.extend(warnings::about(&history.runs));
    Ok(history)
}

type Reader = fn(&Table<'_>) -> Result<History, ReadError>;

fn reader_for(names: &[impl AsRef<str>]) -> Option<Reader> {
    let has = |keys: &[&str]| names.iter().any(|name| keys.contains(&key(name.as_ref()).as_str()));
    if has(&["peakmemorybytes", "runtimeseconds"]) {
        Some(runs_csv::read)
    } else if has(&["jobid", "jobidraw"]) && has(&["state", "maxrss", "elapsed", "elapsedraw"]) {
        Some(slurm::read)
    } else if has(&["status"]) && has(&["peakrss", "realtime"]) {
        Some(nextflow::read)
    } else {
        None
    }
}

/// The few names that many runs repeat. `collect` would first sort every repeat, which doubles the time to read a file.
fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set
}
