//! `SERIES.csv`: demand over time.

use itertools::Itertools;

use super::ReadError;
use super::table::{Cell, Table, Times, key};

/// Two years of minutes, gaps included.
pub const MAX_STEPS: usize = 1_100_000;
const MAX_VALUE: f64 = 1e18;
/// A larger number is in milliseconds, as Grafana exports it.
const LATEST_SECONDS: f64 = 1e11;

pub(super) const TIME: [&str; 5] = ["timestampseconds", "timestamp", "time", "datetime", "date"];
const VALUE: [&str; 2] = ["value", "demand"];
const MISSING: [&str; 5] = ["nan", "na", "null", "none", "undefined"];
const EXPECTED: &str = "names timestamp_seconds and value";

/// Samples at even steps.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// The usual time between two rows.
    pub step_seconds: f64,
    /// One for each step, with `None` where a value or a whole row is missing.
    pub values: Vec<Option<f64>>,
    /// The step of each row, in order of time.
    pub steps_of_rows: Vec<usize>,
}

/// Reads a series whose rows may be in any order, a little uneven, or missing.
pub fn read(bytes: &[u8]) -> Result<Series, ReadError> {
    let is_header =
        |names: &[&str]| [&TIME[..], &VALUE].iter().all(|keys| names.iter().any(|name| keys.contains(&&*key(name))));
    let table = Table::open(bytes, EXPECTED, is_header)?;
    let (time, value) =
        table.column(&TIME).zip(table.column(&VALUE)).ok_or(ReadError::NoHeader { expected: EXPECTED })?;
    let is_second = |cell: &Cell<'_>| {
        [time, value].iter().any(|&at| at < cell.column() && key(&table.names()[at]) == key(cell.name()))
    };
    if let Some(cell) = table.header().cells().find(is_second) {
        return Err(cell.error("names a second column"));
    }

    let times = Times::of(&table, Some(time));
    let rows = || table.rows().filter(|row| !row.repeats_header());
    let samples =
        rows().enumerate().map(|(index, row)| Ok((seconds(row.cell(time), &times)?, amount(row.cell(value))?, index)));
    let mut samples: Vec<_> = samples.collect::<Result<_, ReadError>>()?;
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some(row) = samples.iter().tuple_windows().find(|(a, b)| a.0 == b.0).and_then(|(_, b)| rows().nth(b.2)) {
        return Err(row
            .cell(time)
            .error("is the time of an earlier row too; give one series, with one value for each time"));
    }

    let gaps = samples.iter().tuple_windows().map(|(a, b)| b.0 - a.0).collect_vec();
    let step_seconds =
        gaps.iter().copied().sorted_by(f64::total_cmp).nth(gaps.len().saturating_sub(1) / 2).unwrap_or(1.0);
    let mut series = Series { step_seconds, values: Vec::new(), steps_of_rows: Vec::new() };
    for (&(_, value, _), gap) in samples.iter().zip([0.0].into_iter().chain(gaps)) {
        let step = series.values.len().saturating_add(((gap / step_seconds).round() - 1.0) as usize);
        if step >= MAX_STEPS {
            return Err(ReadError::TooLarge { limit: MAX_STEPS, what: "steps from its first time to its last" });
        }
        series.values.resize(step, None);
        series.values.push(value);
        series.steps_of_rows.push(step);
    }
    Ok(series)
}

pub(super) fn seconds(cell: Cell<'_>, times: &Times) -> Result<f64, ReadError> {
    Ok(match cell.number(cell.text())? {
        Some(milliseconds @ LATEST_SECONDS..) => milliseconds / 1000.0,
        Some(seconds) => seconds,
        None => times.read(cell)?.as_duration().as_secs_f64(),
    })
}

pub(super) fn amount(cell: Cell<'_>) -> Result<Option<f64>, ReadError> {
    match cell.number(cell.text())? {
        Some(amount @ 0.0..=MAX_VALUE) => Ok(Some(amount)),
        Some(_) => Err(cell.error("is not an amount from 0 to 1e18")),
        None if cell.text().is_empty() || MISSING.contains(&&*key(cell.text())) => Ok(None),
        None => Err(cell.error("is not a number")),
    }
}
