//! Reads `RUNS.csv`.

use super::History;
use super::amount::{self, BYTES, CORES, known_bytes};
use super::column::{Column, outcome_named};
use super::text::{self, is_unsafe, means_missing};
use super::warnings::Remarks;
use crate::data::table::Times;
use crate::data::table::{Cell, Row, Table, is_number, key};
use crate::data::{ReadError, Run, Value};

const MISSING: &str = "is read as missing";
const AMONG_NUMBERS: &str = "is read as a category, though other cells of its column are numbers";
const OTHER_MARK: &str = "is read as a category, as the file's numbers have another decimal mark";

pub fn read(table: &Table<'_>) -> Result<History, ReadError> {
    read_columns(table, &Column::all_of(table, Column::named)?)
}

/// Reads a table whose columns are known.
pub fn read_columns(table: &Table<'_>, columns: &[Column]) -> Result<History, ReadError> {
    let position = |wanted| columns.iter().position(|column| *column == wanted);
    let mut reader = Reader {
        times: Times::of(table, position(Column::FinishedAt)),
        remarks: Remarks::default(),
        has_numbers: vec![false; columns.len()],
    };
    let outcome = position(Column::Outcome);
    let mut runs = Vec::new();
    let mut rows = table.rows().filter(|row| !row.repeats_header()).peekable();
    let mut is_label_in_use = false;
    while let Some(row) = rows.next() {
        if let Some(dash) = dashes_only(&row) {
            reader.remarks.add(dash, "starts a row of nothing but dashes, which is left out");
            continue;
        }
        let label = totals_label(&row).filter(|_| row.filled(outcome).is_none());
        if let Some(label) = label.filter(|_| rows.peek().is_none() && !is_label_in_use && !runs.is_empty()) {
            reader.remarks.add(label, "starts a row of totals, which is left out");
            break;
        }
        is_label_in_use |= label.is_some();
        let mut run = Run::default();
        for (cell, column) in row.cells().zip(columns).filter(|(cell, _)| !cell.text().is_empty()) {
            reader.fill(&mut run, column, cell)?;
        }
        runs.push(run);
    }
    for column in (0..columns.len()).filter(|&column| !reader.has_numbers[column]) {
        reader.remarks.withdraw(column, AMONG_NUMBERS);
    }
    Ok(History { runs, warnings: reader.remarks.into_warnings() })
}

/// The first cell of a rule under the header, or of a row of units that names none.
fn dashes_only<'a>(row: &'a Row<'_>) -> Option<Cell<'a>> {
    let mut filled = row.cells().filter(|cell| !cell.text().is_empty()).peekable();
    let first = *filled.peek()?;
    filled.all(|cell| cell.text().chars().all(|c| c == '-')).then_some(first)
}

/// The first filled cell, where it is what a spreadsheet puts before its sums.
fn totals_label<'a>(row: &'a Row<'_>) -> Option<Cell<'a>> {
    let first = row.cells().find(|cell| !cell.text().is_empty())?;
    ["total", "totals", "grandtotal", "sum", "average"].contains(&key(first.text()).as_str()).then_some(first)
}

struct Reader {
    times: Times,
    remarks: Remarks,
    has_numbers: Vec<bool>,
}

impl Reader {
    /// Puts a cell that is not empty into its run.
    fn fill(&mut self, run: &mut Run, column: &Column, cell: Cell<'_>) -> Result<(), ReadError> {
        let label = || text::unguarded(cell, is_unsafe).unwrap_or(cell.text()).to_owned();
        match column {
            Column::Id => run.id = Some(label()),
            Column::Kind => run.setting.kind = label(),
            Column::Image => run.setting.image = Some(label()),
            Column::Outcome => {
                let unknown = || cell.error("is not succeeded, oom, failed or disrupted");
                run.outcome = outcome_named(cell.text()).ok_or_else(unknown)?;
            }
            Column::Nameless => self.remarks.add(cell, "is left out, as its column has no name"),
            _ if cell.text() == "-" || means_missing(cell.text()) => self.remarks.add(cell, MISSING),
            Column::Cpus => run.setting.cpus = Some(CORES.read(cell)?),
            Column::Ranks => match amount::count(cell)? {
                0 => return Err(cell.error("is too few: a run has at least one rank")),
                ranks => run.setting.ranks = Some(ranks),
            },
            Column::RequestedMemory => run.requested_memory_bytes = known_bytes(BYTES.read(cell)?),
            Column::PeakMemory => run.peak_memory_bytes = known_bytes(BYTES.read(cell)?),
            Column::Runtime => run.runtime_seconds = Some(amount::seconds(cell)?),
            Column::FinishedAt => run.finished_at = Some(self.times.read(cell)?),
            Column::Parameter(name) => {
                run.setting.parameters.insert(name.clone(), self.parameter(name, cell)?);
            }
            Column::Observed(name) => match number(name, cell)? {
                Some(number) => drop(run.observed.insert(name.clone(), number)),
                None => self.remarks.add(cell, "is left out, as it is not a number"),
            },
        }
        Ok(())
    }

    fn parameter(&mut self, name: &str, cell: Cell<'_>) -> Result<Value, ReadError> {
        if let Some(number) = number(name, cell)? {
            self.has_numbers[cell.column()] = true;
            return Ok(Value::Number(number));
        }
        let text = text::unguarded(cell, text::parameter_hazard(name)).unwrap_or_else(|| {
            self.remarks.add(cell, if is_number(cell.text()) { OTHER_MARK } else { AMONG_NUMBERS });
            cell.text()
        });
        Ok(Value::Text(text.to_owned()))
    }
}

fn number(name: &str, cell: Cell<'_>) -> Result<Option<f64>, ReadError> {
    let number = if text::holds_sizes(name) { BYTES.parse(cell, cell.text()) } else { cell.number(cell.text()) };
    Ok(number?.filter(|number| number.is_finite()))
}
