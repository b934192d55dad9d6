//! Reads runs that have yet to happen, in the terms of a history.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::column::Column;
use super::{History, distinct, runs_csv};
use crate::data::table::{Table, key, quoted};
use crate::data::{ReadError, Run};

/// Reads a table like `RUNS.csv` that needs no outcomes.
///
/// Names of parameters and kinds are matched to those in `history` in any letter case, and a query needs no kind
/// where the history has only one.
pub fn read_queries(bytes: &[u8], history: &[Run]) -> Result<History, ReadError> {
    let parameters = Spellings::of(history.iter().flat_map(|run| run.setting.parameters.keys()));
    let named = |name: &str| match Column::named(name) {
        Column::Parameter(name) => Column::Parameter(parameters.find(&name).map_or(name, str::to_owned)),
        column => column,
    };
    let is_known = |name: &&str| match named(name) {
        Column::Parameter(name) => parameters.exact.contains(name.as_str()),
        _ => true,
    };
    let expected = "names kind, cpus or one of the history's parameters";
    let table = Table::open(bytes, expected, |names| names.iter().any(is_known))?;
    let columns = Column::all_of(&table, named)?;
    let mut queries = runs_csv::read_columns(&table, &columns)?;

    let kinds = Spellings::of(history.iter().map(|run| &run.setting.kind));
    let only_kind = kinds.exact.iter().copied().exactly_one().ok();
    for kind in queries.runs.iter_mut().map(|query| &mut query.setting.kind) {
        if let Some(known) = kinds.find(kind).or(only_kind.filter(|only| only.is_empty() || kind.is_empty())) {
            known.clone_into(kind);
        }
    }

    let unknown = table.names().iter().filter(|name| !is_known(&name.as_str()));
    queries.warnings.extend(unknown.map(|name| format!("the history has no parameter {}", quoted(name))));
    let asked = distinct(queries.runs.iter().map(|query| &query.setting.kind));
    let learnt = history.iter().filter(|run| asked.contains(&run.setting.kind));
    let needed = distinct(learnt.flat_map(|run| run.setting.parameters.keys()));
    let absent = needed.into_iter().filter(|&name| !columns.contains(&Column::Parameter(name.clone())));
    queries.warnings.extend(absent.map(|name| format!("no column gives the parameter {}", quoted(name))));
    Ok(queries)
}

/// Names as a history spells them.
struct Spellings<'a> {
    exact: BTreeSet<&'a str>,
    by_key: HashMap<String, Vec<&'a str>>,
}

impl<'a> Spellings<'a> {
    fn of(names: impl Iterator<Item = &'a String>) -> Self {
        let exact = distinct(names.map(String::as_str));
        Self { by_key: exact.iter().copied().into_group_map_by(|name| key(name)), exact }
    }

    /// The name itself, else the only one like it.
    fn find(&self, name: &str) -> Option<&'a str> {
        self.exact.get(name).or_else(|| self.by_key.get(&key(name))?.iter().exactly_one().ok()).copied()
    }
}
