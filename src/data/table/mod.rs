//! Delimited text as people and spreadsheets save it. Every file that simsize reads comes through here.

mod cell;
mod error;
mod number;
mod time;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::Read;
use std::iter::from_fn;

use csv::StringRecord;

pub use cell::Cell;
pub use error::{ReadError, quoted};
use number::Evidence;
pub use number::{Mark, is_number, split_unit};
pub use time::Times;

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 256 << 20;
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_ROWS: usize = 2_000_000;
const MAX_COLUMNS: usize = 1_000;
const MAX_VALUES: usize = 30_000_000;
const MAX_NAME_BYTES: usize = 300;

/// How many rows of titles and notes may stand above the header.
const MAX_TITLE_ROWS: usize = 50;
const SEPARATORS: [u8; 4] = *b",;\t|";

/// A header, and rows that all fit it.
pub struct Table<'a> {
    text: Cow<'a, str>,
    separator: u8,
    header: Record,
    has_title: bool,
    names: Vec<String>,
    marks: Vec<Option<Mark>>,
}

/// One row of a table.
pub struct Row<'a> {
    table: &'a Table<'a>,
    record: Record,
}

#[derive(Clone)]
struct Record {
    cells: StringRecord,
    start: usize,
    has_open_quote: bool,
}

impl Record {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
    }
}

impl<'a> Table<'a> {
    /// Finds the separator and the header, which is the first row whose filled cells satisfy `is_header`.
    /// `expected` says what such a line does, for the error where there is none.
    pub fn open(
        bytes: &'a [u8],
        expected: &'static str,
        is_header: impl Fn(&[&str]) -> bool,
    ) -> Result<Self, ReadError> {
        let text = decode(bytes)?;
        let candidates = SEPARATORS.into_iter().filter_map(|separator| {
            let mut top = records(&text, separator).take(MAX_TITLE_ROWS + 1).enumerate();
            let (titles, header) = top.find(|(_, record)| is_header(&record.filled().collect::<Vec<_>>()))?;
            Some((separator, header, titles > 0))
        });
        let best = candidates.min_by_key(|(_, header, _)| (header.start, Reverse(header.filled().count())));
        let (separator, header, has_title) = best.ok_or(ReadError::NoHeader { expected })?;
        let mut names: Vec<_> = header.cells.iter().map(|name| name.trim().to_owned()).collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        within(names.len(), MAX_COLUMNS, "columns")?;
        within(names.iter().map(String::len).max().unwrap_or(0), MAX_NAME_BYTES, "bytes in a column's name")?;

        let mut table = Self { text, separator, header, has_title, names, marks: Vec::new() };
        table.marks = number::marks(&table.survey()?, separator);
        Ok(table)
    }

    /// Checks every row before any is used, so that a file past the limits is refused at once.
    fn survey(&self) -> Result<Vec<Evidence>, ReadError> {
        self.header().check_shape()?;
        let mut evidence = vec![Evidence::default(); self.names.len()];
        let mut values = 0;
        for (row, count) in self.rows().zip(1..) {
            row.check_shape()?;
            values += row.record.filled().count();
            within(count, MAX_ROWS, "rows")?;
            within(values, MAX_VALUES, "values")?;
            evidence.iter_mut().zip(&row.record.cells).for_each(|(column, cell)| column.add(cell));
        }
        Ok(evidence)
    }

    /// The names of the columns. Only the first can be empty and yet have values, as a data frame's index does.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The first column with one of these [`key`]s, the earlier key winning.
    pub fn column(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|wanted| self.names.iter().position(|name| key(name) == *wanted))
    }

    /// The row that names the columns.
    pub fn header(&self) -> Row<'_> {
        Row { table: self, record: self.header.clone() }
    }

    /// The rows below the header, without the empty ones.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let below = records(&self.text, self.separator).skip_while(|record| record.start <= self.header.start);
        below.map(|record| Row { table: self, record })
    }

    /// Whether anything but empty rows stands above the header.
    pub fn has_title(&self) -> bool {
        self.has_title
    }

    /// Whether commas part the cells.
    pub fn is_comma_separated(&self) -> bool {
        self.separator == b','
    }

    /// Whether the header has a space after every separator, which shows that such spaces are only layout.
    pub fn is_padded(&self) -> bool {
        self.names.len() > 1 && self.header.cells.iter().take(self.names.len()).skip(1).all(|n| n.starts_with(' '))
    }
}

impl Row<'_> {
    /// The cell in a column.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        Cell { row: self, column }
    }

    /// The cell in a column that the table may lack; `None` also where it is empty.
    pub fn filled(&self, column: Option<usize>) -> Option<Cell<'_>> {
        column.map(|column| self.cell(column)).filter(|cell| !cell.text().is_empty())
    }

    /// A cell for each column.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.table.names.len()).map(|column| self.cell(column))
    }

    /// Whether this row is the header again, as where files were joined.
    pub fn repeats_header(&self) -> bool {
        let names = self.table.names.iter();
        self.cells().zip(names).all(|(cell, name)| cell.text().trim_start_matches('\u{feff}') == name)
    }

    /// An error about the row as a whole.
    pub fn error(&self, problem: impl Into<String>) -> ReadError {
        ReadError::Line { line: self.line(), problem: problem.into() }
    }

    fn line(&self) -> usize {
        line_at(&self.table.text, self.record.start)
    }

    fn check_shape(&self) -> Result<(), ReadError> {
        let (cells, names) = (&self.record.cells, &self.table.names);
        if self.record.has_open_quote {
            return Err(self.error("a quote is opened and never closed"));
        }
        if self.table.is_padded()
            && let Some(cell) = self.cells().find(|cell| cell.raw().starts_with(" \""))
        {
            return Err(cell.error("has a space before its opening quote; remove the space"));
        }
        if cells.len() < names.len() || cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
            let hint = if cells.len() > names.len() { "; quote a value that holds the separator" } else { "" };
            let (found, wanted, line) = (cells.len(), names.len(), self.table.header().line());
            return Err(self.error(format!("the header on line {line} has {wanted} cells, but this has {found}{hint}")));
        }
        let is_nameless = |cell: &Cell<'_>| cell.name().is_empty() && !cell.text().is_empty();
        self.cells().skip(1).find(is_nameless).map_or(Ok(()), |cell| Err(cell.nameless()))
    }
}

/// A name without its letter case, spaces and punctuation: `Runtime (seconds)` is `runtime_seconds`.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn within(count: usize, limit: usize, what: &'static str) -> Result<(), ReadError> {
    if count <= limit { Ok(()) } else { Err(ReadError::TooLarge { limit, what }) }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    within(bytes.len().div_ceil(1 << 20), MAX_FILE_BYTES >> 20, "MiB")?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(ReadError::Encoding { line: line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)) });
    }
    let longest_line = text.as_bytes().split(is_line_end).map(<[u8]>::len).max().unwrap_or(0);
    within(longest_line.div_ceil(1 << 20), MAX_LINE_BYTES >> 20, "MiB in a line")?;
    if text.trim().is_empty() { Err(ReadError::Empty) } else { Ok(text) }
}

/// The records that hold anything.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    // The parser accepts a quote that is never closed. Only such a record runs on into these added empty lines.
    let padded = text.as_bytes().chain(&b"\n\n\n"[..]);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(padded);
    let mut cells = StringRecord::new();
    let all = from_fn(move || {
        let after_last = reader.position().byte() as usize;
        // Valid text in memory, with rows of any width, leaves the parser no way to fail.
        reader.read_record(&mut cells).ok().filter(|&found| found)?;
        let start = after_last + text.bytes().skip(after_last).take_while(is_line_end).count();
        Some(Record { cells: cells.clone(), start, has_open_quote: reader.position().byte() as usize > text.len() + 1 })
    });
    all.filter(|record| record.filled().next().is_some())
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The parser counts only line feeds, and counts them late in files from Windows.
fn line_at(text: &str, offset: usize) -> usize {
    let before = text.get(..offset).unwrap_or(text);
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}
