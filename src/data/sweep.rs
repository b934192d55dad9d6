//! A sweep's parameters as a table: a column for each parameter and a row for each run.

use std::collections::{BTreeMap, HashSet};

use super::ReadError;
use super::table::{Cell, Mark, Row, Table, is_number};

const EXPECTED: &str = "names the parameters, such as box,cutoff";

/// For each row, the text that each parameter gets. An empty cell gives empty text.
///
/// Values stay as typed, with two exceptions that come from how the file was saved. Spaces around values go where the
/// header has them too, and a column of numbers with decimal commas, in a file not separated by commas, gets points.
pub fn read(bytes: &[u8]) -> Result<Vec<BTreeMap<String, String>>, ReadError> {
    let table = Table::open(bytes, EXPECTED, |cells| cells.len() > 1 || cells.iter().all(|cell| is_name(cell)))?;
    // With one column, a title cannot be told from a header whose name is unfit.
    if table.has_title() && table.names().len() == 1 {
        return Err(ReadError::NoHeader { expected: EXPECTED });
    }
    let header = table.header();
    let mut seen = HashSet::new();
    if let Some(cell) = header.cells().find(|cell| !cell.name().is_empty() && !seen.insert(cell.name())) {
        return Err(cell.error("names a second column"));
    }

    let mut may_have_decimal_commas = vec![!table.is_comma_separated(); table.names().len()];
    for row in table.rows() {
        for (flag, cell) in may_have_decimal_commas.iter_mut().zip(row.cells()) {
            *flag &= cell.text().is_empty() || is_number(cell.text());
        }
    }
    table.rows().map(|row| parameters(&row, &may_have_decimal_commas, table.is_padded())).collect()
}

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

fn parameters(
    row: &Row<'_>,
    may_have_decimal_commas: &[bool],
    is_padded: bool,
) -> Result<BTreeMap<String, String>, ReadError> {
    let mut parameters = BTreeMap::new();
    for (cell, &is_numeric) in row.cells().zip(may_have_decimal_commas) {
        let typed = if is_padded { cell.text() } else { cell.raw() };
        match (cell.name(), cell.text()) {
            ("", "") => {}
            ("", _) => return Err(cell.nameless()),
            (name, _) => {
                let respelt = if is_numeric { with_decimal_point(cell)? } else { None };
                parameters.insert(name.to_owned(), respelt.unwrap_or_else(|| typed.to_owned()));
            }
        }
    }
    Ok(parameters)
}

/// The cell's digits with a decimal point, where it is a number that programs would not read as it stands.
fn with_decimal_point(cell: Cell<'_>) -> Result<Option<String>, ReadError> {
    let (text, number) = (cell.text(), cell.number(cell.text())?);
    if number == text.parse().ok() {
        return Ok(None);
    }
    Ok([Mark::Point, Mark::Comma].into_iter().find(|mark| mark.read(text) == number).and_then(|mark| mark.plain(text)))
}
