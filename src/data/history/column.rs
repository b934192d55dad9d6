//! The columns of `RUNS.csv`.

use std::collections::HashSet;

use super::text;
use crate::data::table::{Table, key};
use crate::data::{Outcome, ReadError};

const OBSERVED: &str = "observed";
/// Goes before a parameter's name that would otherwise be read as something else.
const PARAMETER: &str = "parameter:";

/// What a column holds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Column {
    Id,
    Kind,
    Image,
    Cpus,
    Ranks,
    RequestedMemory,
    Outcome,
    PeakMemory,
    Runtime,
    FinishedAt,
    Parameter(String),
    Observed(String),
    /// A data frame's row numbers, or nothing.
    Nameless,
}

impl Column {
    /// The columns that every export has.
    pub const FIXED: [Self; 10] = [
        Self::Kind,
        Self::Cpus,
        Self::Ranks,
        Self::RequestedMemory,
        Self::Outcome,
        Self::PeakMemory,
        Self::Runtime,
        Self::FinishedAt,
        Self::Image,
        Self::Id,
    ];

    /// The column with this name.
    pub fn named(name: &str) -> Self {
        if let Some(parameter) = name.strip_prefix(PARAMETER) {
            return Self::Parameter(parameter.to_owned());
        }
        let wanted = key(name);
        let fixed = Self::FIXED.into_iter().find(|column| key(&column.name()) == wanted);
        fixed.unwrap_or_else(|| match name.split_once(['_', ' ']) {
            Some((first, rest)) if first.eq_ignore_ascii_case(OBSERVED) => Self::Observed(rest.to_owned()),
            _ if name.is_empty() => Self::Nameless,
            _ => Self::Parameter(name.to_owned()),
        })
    }

    /// The name that [`Self::named`] reads back, and that no spreadsheet takes for a formula.
    pub fn name(&self) -> String {
        let fixed = match self {
            Self::Id => "id",
            Self::Kind => "kind",
            Self::Image => "image",
            Self::Cpus => "cpus",
            Self::Ranks => "ranks",
            Self::RequestedMemory => "requested_memory_bytes",
            Self::Outcome => "outcome",
            Self::PeakMemory => "peak_memory_bytes",
            Self::Runtime => "runtime_seconds",
            Self::FinishedAt => "finished_at",
            Self::Nameless => "",
            Self::Parameter(name) if Self::named(name) == *self && !text::is_unsafe(name) => name,
            Self::Parameter(name) => return format!("{PARAMETER}{name}"),
            Self::Observed(name) => return format!("{OBSERVED}_{name}"),
        };
        fixed.to_owned()
    }

    /// Each of a table's columns, as `named` reads its name. No two may be the same.
    pub fn all_of(table: &Table<'_>, named: impl Fn(&str) -> Self) -> Result<Vec<Self>, ReadError> {
        let mut seen = HashSet::new();
        let header = table.header();
        let columns = header.cells().map(|cell| match named(cell.name()) {
            column if column == Self::Nameless || seen.insert(column.clone()) => Ok(column),
            _ => Err(cell.error("names a second column")),
        });
        columns.collect()
    }
}

/// The word for an outcome.
pub fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Succeeded => "succeeded",
        Outcome::Oom => "oom",
        Outcome::Failed => "failed",
        Outcome::Disrupted => "disrupted",
    }
}

/// The outcome that a word stands for, here or in the schedulers that histories are copied from.
pub fn outcome_named(word: &str) -> Option<Outcome> {
    match key(word).as_str() {
        "succeeded" | "success" | "completed" | "complete" | "ok" => Some(Outcome::Succeeded),
        "oom" | "oomkilled" | "outofmemory" => Some(Outcome::Oom),
        "failed" | "failure" | "error" | "timeout" => Some(Outcome::Failed),
        "disrupted" | "evicted" | "preempted" | "cancelled" | "canceled" | "aborted" => Some(Outcome::Disrupted),
        _ => None,
    }
}
