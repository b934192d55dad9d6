//! Keeps text as text, in spreadsheets and on the way back in.
//!
//! Text that would be taken for a formula or a number, or would lose its spaces, is written after an apostrophe.
//! Reading drops an apostrophe only from such text, so `'quoted'` in a file typed by hand stays as it is.

use std::borrow::Cow;

use crate::data::table::{Cell, is_number, split_unit};

const GUARD: char = '\'';
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Tells the text that needs an apostrophe in a column.
pub type Hazard = fn(&str) -> bool;

/// The hazard of a column that holds only text.
pub fn is_unsafe(text: &str) -> bool {
    text.is_empty() || text.starts_with(FORMULA_STARTS) || text.trim() != text
}

/// The hazard of a parameter's column, where numbers and text may meet.
pub fn parameter_hazard(name: &str) -> Hazard {
    if holds_sizes(name) {
        |text| is_unsafe(text) || means_missing(text) || is_number(split_unit(text).0)
    } else {
        |text| is_unsafe(text) || means_missing(text) || is_number(text)
    }
}

/// Whether a parameter's values may have units of size.
pub fn holds_sizes(name: &str) -> bool {
    name.ends_with("_bytes")
}

/// Whether this is how a program or a spreadsheet writes that it has no value.
pub fn means_missing(text: &str) -> bool {
    let words = ["na", "n/a", "nan", "-nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"];
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The cell to write for `text`.
pub fn guarded(text: &str, hazard: Hazard) -> Cow<'_, str> {
    if hazard(text.trim_start_matches(GUARD)) { format!("{GUARD}{text}").into() } else { text.into() }
}

/// The text behind a cell's apostrophe, if [`guarded`] would have put it there.
pub fn unguarded(cell: Cell<'_>, hazard: Hazard) -> Option<&str> {
    cell.raw().trim_start().strip_prefix(GUARD).filter(|text| hazard(text.trim_start_matches(GUARD)))
}
