//! Why a file cannot be read.

use std::fmt;

/// A file that cannot be read, or that could be read in two ways.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// It is a workbook, an archive, or text in a legacy encoding.
    #[error("line {line} is not UTF-8 text; save the file as \"CSV UTF-8\"")]
    Encoding {
        /// The first such line.
        line: usize,
    },
    /// It holds nothing.
    #[error("the file is empty")]
    Empty,
    /// It is past a limit of size.
    #[error("the file is past the limit of {limit} {what}")]
    TooLarge {
        /// The most allowed.
        limit: usize,
        /// What is counted.
        what: &'static str,
    },
    /// No line names the columns that are needed.
    #[error("found no header: expected a line that {expected}")]
    NoHeader {
        /// What the line should do.
        expected: &'static str,
    },
    /// A line is wrong as a whole.
    #[error("line {line}: {problem}")]
    Line {
        /// Counted from 1, as editors do.
        line: usize,
        /// What is wrong.
        problem: String,
    },
    /// One cell is wrong.
    #[error("{place}: {problem}")]
    Cell {
        /// Where it is.
        place: Place,
        /// What is wrong.
        problem: String,
    },
}

/// Where a cell is, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) name: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)?;
        if self.name.is_empty() { Ok(()) } else { write!(f, " ({})", self.name.escape_debug()) }
    }
}

/// A user's text inside a message: quoted, cut short, and with control characters spelt out.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
