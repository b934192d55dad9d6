//! Dates and times as people and programs spell them. One with no offset is in UTC.

use itertools::{Itertools, iproduct};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::{Cell, ReadError, Table};

const DATES: [&str; 9] =
    ["%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"];
const DAY_FIRST: [&str; 3] = ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"];
const TIMES: [&str; 5] = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""];

/// Reads the times in one column.
pub struct Times {
    /// The formats for dates such as 01/02/2026, where some other date in the column shows them.
    order: Option<[&'static str; 3]>,
}

impl Times {
    pub fn of(table: &Table<'_>, column: Option<usize>) -> Self {
        let shown_by = |text: &str| match (iso(text), civil(text, &DAY_FIRST), civil(text, &MONTH_FIRST)) {
            (None, Some(_), None) => Some(DAY_FIRST),
            (None, None, Some(_)) => Some(MONTH_FIRST),
            _ => None,
        };
        let starts_with_day_or_month = |cell: &Cell<'_>| cell.text().find(['/', '-']).is_some_and(|end| end <= 2);
        let rows = column.into_iter().flat_map(|_| table.rows());
        let orders = rows.filter_map(|row| shown_by(row.filled(column).filter(starts_with_day_or_month)?.text()));
        Self { order: orders.dedup().exactly_one().ok() }
    }

    pub fn read(&self, cell: Cell<'_>) -> Result<Timestamp, ReadError> {
        let text = cell.text();
        let time = iso(text).or_else(|| unix(text)).or_else(|| civil(text, self.order.as_ref()?));
        match time.or_else(|| civil(text, &DATES)) {
            Some(time) => Ok(time),
            None => match (civil(text, &DAY_FIRST), civil(text, &MONTH_FIRST)) {
                (Some(one), Some(other)) if one != other => {
                    Err(cell.error("could have the day or the month first; write it like 2026-01-31T12:00:00Z"))
                }
                (one, other) => one.or(other).ok_or_else(|| cell.error("is not a time such as 2026-01-31T12:00:00Z")),
            },
        }
    }
}

fn iso(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.trim_end_matches(" UTC").parse().ok()?).ok())
}

/// Seconds or milliseconds since 1970, which differ in length for all times from 1973 to 5138.
fn unix(text: &str) -> Option<Timestamp> {
    match text.parse::<f64>().ok()? {
        seconds @ 1e8..1e11 => Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok(),
        milliseconds @ 1e11..1e14 => Timestamp::from_millisecond(milliseconds as i64).ok(),
        _ => None,
    }
}

fn civil(text: &str, dates: &[&str]) -> Option<Timestamp> {
    let mut readings =
        iproduct!(dates, TIMES).filter_map(|(date, time)| DateTime::strptime([*date, time].concat(), text).ok());
    // `%Y` would take the 01 of 01/02/26 for a year.
    Offset::UTC.to_timestamp(readings.find(|time| time.year() >= 1970)?).ok()
}
