//! One cell, which knows where it is and how its column writes numbers.

use std::fmt;

use super::error::Place;
use super::{Mark, ReadError, Row, quoted};

/// One cell of a table.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub(super) row: &'a Row<'a>,
    pub(super) column: usize,
}

impl<'a> Cell<'a> {
    /// The text as typed.
    pub fn raw(self) -> &'a str {
        self.row.record.cells.get(self.column).unwrap_or_default()
    }

    /// The text without the spaces around it.
    pub fn text(self) -> &'a str {
        self.raw().trim()
    }

    /// Its column, counted from 0.
    pub fn column(self) -> usize {
        self.column
    }

    /// The name of its column.
    pub fn name(self) -> &'a str {
        self.row.table.names.get(self.column).map_or("", String::as_str)
    }

    /// The number that `digits`, all or part of this cell, spell. Two possible readings are an error.
    pub fn number(self, digits: &str) -> Result<Option<f64>, ReadError> {
        if let Some(Some(mark)) = self.row.table.marks.get(self.column) {
            return Ok(mark.read(digits));
        }
        match (Mark::Point.read(digits), Mark::Comma.read(digits)) {
            (Some(one), Some(other)) if one != other => Err(self.error(format_args!(
                "could be {one} or {other}; save the numbers with decimal points, no marks between thousands, \
                 and commas between the cells"
            ))),
            (point, comma) => Ok(point.or(comma)),
        }
    }

    /// An error that gives the cell's place and text, and then `problem`.
    pub fn error(self, problem: impl fmt::Display) -> ReadError {
        let place = Place { line: self.row.line(), column: self.column + 1, name: self.name().to_owned() };
        ReadError::Cell { place, problem: format!("{} {problem}", quoted(self.text())) }
    }

    /// The error for a value under an empty name.
    pub fn nameless(self) -> ReadError {
        self.error(format_args!("is in a column that has no name on line {}", self.row.table.header().line()))
    }
}
