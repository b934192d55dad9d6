//! Numbers as spreadsheets write them: `1,234.5` or `1.234,5`.

/// The character before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// The finite number that `text` is with this mark.
    pub fn read(self, text: &str) -> Option<f64> {
        let plain = if self == Self::Point { text.parse().ok() } else { None };
        plain.or_else(|| self.plain(text)?.parse().ok()).filter(|number: &f64| number.is_finite())
    }

    /// `text` with a decimal point and no marks between thousands, if it could be a number.
    ///
    /// A plain space parts no thousands, as `100 100 100` is more often three numbers than one.
    pub fn plain(self, text: &str) -> Option<String> {
        let (mark, thousands) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (sign, digits) = text.strip_prefix(['-', '\u{2212}']).map_or(("", text), |digits| ("-", digits));
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark || c == '+') {
            return None;
        }
        let (whole, fraction) = digits.split_at(digits.find(mark).unwrap_or(digits.len()));
        let groups: Vec<_> = whole.split([thousands, '\u{a0}', '\u{202f}', '\'', '\u{2019}']).collect();
        let (first, rest) = groups.split_first()?;
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.iter().all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        (rest.is_empty() || is_grouped).then(|| format!("{sign}{}{}", groups.concat(), fraction.replace(mark, ".")))
    }
}

/// Whether `text` is a number with either mark.
pub fn is_number(text: &str) -> bool {
    Mark::Point.read(text).or_else(|| Mark::Comma.read(text)).is_some()
}

/// Splits `1.5 GB` into `1.5` and `GB`.
pub fn split_unit(text: &str) -> (&str, &str) {
    let amount = text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    (amount.trim_end(), &text[amount.len()..])
}

/// What the cells of one column show of its decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Evidence {
    only_point: bool,
    only_comma: bool,
    may_be_point: bool,
}

impl Evidence {
    pub(super) fn add(&mut self, cell: &str) {
        if cell.bytes().any(|byte| byte == b'.' || byte == b',') {
            let (amount, _) = split_unit(cell.trim());
            let (point, comma) = (Mark::Point.read(amount).is_some(), Mark::Comma.read(amount).is_some());
            self.only_point |= point && !comma;
            self.only_comma |= comma && !point;
            self.may_be_point |= point && amount.contains('.');
        }
    }
}

/// The mark of each column: the one that its own numbers show, else the one that the whole file's do.
pub(super) fn marks(columns: &[Evidence], separator: u8) -> Vec<Option<Mark>> {
    let any = |shows: fn(&Evidence) -> bool| columns.iter().any(shows);
    if separator == b',' && any(|column| column.may_be_point) {
        return vec![Some(Mark::Point); columns.len()];
    }
    let shown = |only_point, only_comma, otherwise| match (only_point, only_comma) {
        (true, false) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        (true, true) => None,
        (false, false) => otherwise,
    };
    // Semicolons are the habit of places that write decimal commas, so there `1.234` alone settles nothing.
    let usual = (separator != b';' && any(|column| column.may_be_point)).then_some(Mark::Point);
    let file = shown(any(|column| column.only_point), any(|column| column.only_comma), usual);
    columns.iter().map(|column| shown(column.only_point, column.only_comma, file)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_reads_its_own_spellings() {
        for (text, point, comma) in [
            ("12", Some(12.0), Some(12.0)),
            ("-0.5", Some(-0.5), None),
            ("\u{2212}0,5", None, Some(-0.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("1,234.5", Some(1234.5), None),
            ("1.234.567", None, Some(1_234_567.0)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("1'234.5", Some(1234.5), None),
            ("1,5E+03", None, Some(1500.0)),
            ("1.2.3", None, None),
            ("10,20,30", None, None),
            ("100 100", None, None),
            ("--1", None, None),
            ("inf", None, None),
            ("1e999", None, None),
        ] {
            assert_eq!((Mark::Point.read(text), Mark::Comma.read(text)), (point, comma), "{text}");
        }
    }
}
