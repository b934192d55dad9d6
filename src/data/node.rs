//! A record of one node's use: a row for each period, and columns such as `cpu_percent` or `net_in_kbps`.

use itertools::Itertools;

use super::ReadError;
use super::series::{TIME, amount, seconds};
use super::table::{Table, Times, key};

const EXPECTED: &str = "names timestamp_seconds and a column that starts with cpu";

/// The columns of a record.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// The names of all but the time, without case or punctuation.
    pub keys: Vec<String>,
    /// In order of time, without the rows that have a gap.
    pub rows: Vec<Vec<f64>>,
}

/// Reads the columns whose keys are `wanted`.
pub fn read(bytes: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Record, ReadError> {
    let is_header = |names: &[&str]| {
        let mut keys = names.iter().map(|name| key(name));
        keys.clone().any(|key| TIME.contains(&key.as_str())) && keys.any(|key| key.starts_with("cpu"))
    };
    let table = Table::open(bytes, EXPECTED, is_header)?;
    let header = table.header();
    if let Some(cell) = header.cells().duplicates_by(|cell| key(cell.name())).next() {
        return Err(cell.error("names a second column"));
    }
    let time = table.column(&TIME).ok_or(ReadError::NoHeader { expected: EXPECTED })?;
    let (columns, keys): (Vec<_>, Vec<_>) =
        table.names().iter().map(|name| key(name)).enumerate().filter(|(_, key)| wanted(key)).unzip();

    let (times, mut rows) = (Times::of(&table, Some(time)), Vec::new());
    for row in table.rows().filter(|row| !row.repeats_header()) {
        let values: Option<Vec<f64>> = columns.iter().map(|&column| amount(row.cell(column))).try_collect()?;
        rows.extend(values.zip(Some(seconds(row.cell(time), &times)?)));
    }
    Ok(Record {
        keys,
        rows: rows.into_iter().sorted_by(|a, b| a.1.total_cmp(&b.1)).map(|(values, _)| values).collect(),
    })
}
