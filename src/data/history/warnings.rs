//! What a user should know about a file that could be read all the same.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::distinct;
use crate::data::Run;
use crate::data::table::{Cell, key, quoted};

/// Remarks on cells, one for each column and remark however many cells it fits.
#[derive(Default)]
pub struct Remarks(BTreeMap<(usize, &'static str), (String, usize)>);

impl Remarks {
    pub fn add(&mut self, cell: Cell<'_>, remark: &'static str) {
        self.0.entry((cell.column(), remark)).or_insert_with(|| (cell.error(remark).to_string(), 0)).1 += 1;
    }

    /// Takes back a remark on a column.
    pub fn withdraw(&mut self, column: usize, remark: &'static str) {
        self.0.remove(&(column, remark));
    }

    pub fn into_warnings(self) -> Vec<String> {
        let warning = |(first, count)| if count == 1 { first } else { format!("{first} ({} more like it)", count - 1) };
        self.0.into_values().map(warning).collect()
    }
}

/// Signs that a history does not mean what it says.
pub fn about(runs: &[Run]) -> impl Iterator<Item = String> {
    [tiny_peaks(runs), alike_kinds(runs), repeated_id(runs), outcome_as_parameter(runs)].into_iter().flatten()
}

fn tiny_peaks(runs: &[Run]) -> Option<String> {
    let largest = runs.iter().filter_map(|run| run.peak_memory_bytes).max().filter(|&largest| largest < 1 << 20)?;
    Some(format!("the largest peak is only {largest} bytes; if the sizes are in another unit, add it, as in 512Mi"))
}

fn alike_kinds(runs: &[Run]) -> Option<String> {
    let kinds = distinct(runs.iter().map(|run| run.setting.kind.as_str()));
    let folded = kinds.into_iter().map(|kind| (kind.trim_end_matches('.').to_lowercase(), kind));
    let ((_, one), (_, other)) = folded.sorted().tuple_windows().find(|(one, other)| one.0 == other.0)?;
    Some(format!("the kinds {} and {} are spelt differently, so they are learnt apart", quoted(one), quoted(other)))
}

fn repeated_id(runs: &[Run]) -> Option<String> {
    let id = runs.iter().filter_map(|run| run.id.as_ref()).duplicates().next()?;
    Some(format!("more than one row has the id {}; an import keeps one row for each id", quoted(id)))
}

/// Predictions from a measurement of the run itself look excellent, and cannot be made before a run.
fn outcome_as_parameter(runs: &[Run]) -> Option<String> {
    let names = distinct(runs.iter().flat_map(|run| run.setting.parameters.keys()));
    let outcomes = ["peakmem", "peakrss", "maxrss", "memoryused", "usedmem", "runtime", "elapsed", "cputime"];
    let name = names.into_iter().find(|name| outcomes.iter().any(|outcome| key(name).starts_with(outcome)))?;
    let name = quoted(name);
    Some(format!("{name} is learnt from as a parameter; if it is measured during a run, start its name with observed_"))
}
