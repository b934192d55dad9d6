//! Results for people and for scripts.

use comfy_table::Table;
use comfy_table::presets::NOTHING;

use super::files::to_stdout;

/// The form that a command prints its result in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    /// Aligned columns, for people.
    #[default]
    Table,
    /// One JSON document, for scripts.
    Json,
}

impl Output {
    /// Prints whichever form of a result this is.
    pub fn print<J: serde::Serialize>(
        self,
        text: impl FnOnce() -> String,
        json: impl FnOnce() -> J,
    ) -> anyhow::Result<()> {
        to_stdout(|out| {
            match self {
                Self::Table => out.write_all(text().as_bytes())?,
                Self::Json => {
                    serde_json::to_writer_pretty(&mut *out, &json())?;
                    writeln!(out)?;
                }
            }
            Ok(())
        })
    }
}

/// Columns as `kubectl` lays them out. Every line, the last too, ends in a line feed.
pub fn render(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(header.iter().map(|name| harmless(name)));
    table.add_rows(rows.into_iter().map(|row| row.iter().map(|cell| harmless(cell)).collect::<Vec<_>>()));
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 3));
    });
    table.trim_fmt() + "\n"
}

/// Spells out the characters that could move a terminal's cursor or reorder a line, and cuts what no screen holds.
pub fn harmless(text: &str) -> String {
    const MAX_CHARACTERS: usize = 500;
    let mut shown = String::with_capacity(text.len());
    let mut characters = text.chars();
    for c in characters.by_ref().take(MAX_CHARACTERS) {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    if characters.next().is_some() { shown + "..." } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_control_characters_are_spelt_out() {
        let rows = [["a\n\u{1b}[2J", "1"], ["漢字", "22"]].map(|row| row.map(str::to_owned).to_vec());
        assert_eq!(render(&["NAME", "N"], rows), "NAME           N\na\\n\\u{1b}[2J   1\n漢字           22\n");
    }
}
