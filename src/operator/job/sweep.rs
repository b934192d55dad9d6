//! The runs of a job, checked and numbered. A grid is never expanded: a run's values follow from its number.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::api::{Axis, Range, Scalar, SweepSpec};
use crate::data::{self, Parameters};
use crate::operator::history::storable;

const MOST_RUNS: u64 = 100_000;
const MOST_PARAMETERS: usize = 200;
/// Linux refuses to start a program with a variable of 128 KiB.
const LONGEST_VALUE_BYTES: usize = 100 * 1024;
const QUOTE_HINT: &str = "YAML reads a bare n, y, no, yes, on or off as a boolean, so quote the name, as in \"n\"";

/// The parameters of every run.
#[derive(Debug, Clone, PartialEq)]
pub struct Sweep {
    names: Vec<String>,
    points: Points,
    repeats: u32,
    ignored: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
enum Points {
    /// The values of each parameter.
    Grid(Vec<Vec<String>>),
    /// The values of each run; a missing one is empty.
    Rows(Vec<Vec<String>>),
}

impl Sweep {
    /// Checks a sweep. `csv` is the file that its `configMap` names, if it names one.
    pub fn new(spec: &SweepSpec, csv: Option<&[u8]>) -> Result<Self> {
        let (names, points) = match (&spec.grid, &spec.list, csv) {
            (None, None, None) => (Vec::new(), Points::Grid(Vec::new())),
            (Some(axes), None, None) => grid(axes)?,
            (None, Some(list), None) => rows(list.iter().map(listed).try_collect()?)?,
            (None, None, Some(csv)) => rows(data::sweep::read(csv)?)?,
            _ => bail!("give only one of grid, list and configMap"),
        };
        names.iter().try_for_each(|name| check_name(name))?;
        ensure!(names.len() <= MOST_PARAMETERS, "it has more than {MOST_PARAMETERS} parameters");
        if let Some(name) = names.iter().duplicates().next() {
            bail!("the parameter {name} is given twice");
        }
        if let Some(name) = spec.ignore.iter().find(|name| !names.contains(name)) {
            bail!("ignore names {name:?}, which is not a parameter");
        }
        let (Points::Grid(values) | Points::Rows(values)) = &points;
        for value in values.iter().flatten() {
            ensure!(!value.contains('\0'), "a value holds a NUL character, which no environment variable can");
            ensure!(value.len() <= LONGEST_VALUE_BYTES, "a value is longer than 100 KiB");
        }

        let ignored = spec.ignore.iter().cloned().collect();
        let sweep = Self { names, points, repeats: spec.repeats.unwrap_or(1), ignored };
        ensure!(sweep.count() > 0, "it has no runs");
        ensure!(sweep.count() <= MOST_RUNS, "it has {} runs, and the limit is 100,000", sweep.count());
        Ok(sweep)
    }

    fn count(&self) -> u64 {
        let points = match &self.points {
            Points::Grid(axes) => axes.iter().fold(1, |count, axis| u64::saturating_mul(count, axis.len() as u64)),
            Points::Rows(rows) => rows.len() as u64,
        };
        points.saturating_mul(self.repeats.into())
    }

    /// The number of runs.
    pub fn total(&self) -> u32 {
        self.count() as u32
    }

    /// How many times each setting is run.
    pub fn repeats(&self) -> u32 {
        self.repeats
    }

    /// The parameters' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each parameter's name and text, as the run gets them.
    pub fn values(&self, run: u32) -> impl Iterator<Item = (&str, &str)> {
        let mut point = (run / self.repeats) as usize;
        let values: Vec<&str> = match &self.points {
            Points::Rows(rows) => rows.get(point).into_iter().flatten().map(String::as_str).collect(),
            Points::Grid(axes) => {
                let mut values = vec![""; axes.len()];
                for (value, axis) in values.iter_mut().zip(axes).rev() {
                    (*value, point) = (&axis[point % axis.len()], point / axis.len());
                }
                values
            }
        };
        self.names.iter().map(String::as_str).zip(values)
    }

    /// The parameters to learn from and store: not the ignored ones, nor text that may be a credential.
    pub fn parameters(&self, run: u32) -> Parameters {
        let learnt = self.values(run).filter(|(name, _)| !self.ignored.contains(*name));
        learnt.filter_map(|(name, text)| Some((name.to_owned(), storable(name, text)?))).collect()
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(!["true", "false"].contains(&name), "a parameter is named {name}: {QUOTE_HINT}");
    ensure!(!name.starts_with("SIMSIZE_"), "the parameter {name} starts with SIMSIZE_, as only simsize's own may");
    let is_variable = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    ensure!(
        is_variable,
        "the parameter {name:?} cannot name a variable: use a letter, then letters, digits, _, - or ."
    );
    Ok(())
}

fn grid(axes: &[Axis]) -> Result<(Vec<String>, Points)> {
    let (mut names, mut columns, mut points) = (Vec::new(), Vec::new(), 1);
    for axis in axes {
        let name = text(&axis.name)?;
        let values = match (&axis.values, axis.range) {
            (Some(values), None) => values.iter().map(text).collect(),
            (None, Some(range)) => steps(range),
            _ => Err(anyhow::anyhow!("give either values or range")),
        };
        let values: Vec<_> = values.with_context(|| format!("the parameter {name}"))?;
        points *= values.len() as u64;
        ensure!(points <= MOST_RUNS, "it has {points} runs or more, and the limit is 100,000");
        names.push(name);
        columns.push(values);
    }
    Ok((names, Points::Grid(columns)))
}

fn steps(Range { from, to, step }: Range) -> Result<Vec<String>> {
    let step = step.unwrap_or(1.0);
    ensure!(step != 0.0, "its step is 0");
    // Without the nudge, 0.3 / 0.1 would fall just short of 3 and lose the last value.
    let last = ((to - from) / step + 1e-9).floor();
    ensure!(last >= 0.0, "a step of {step} never gets from {from} to {to}");
    ensure!(last < MOST_RUNS as f64, "it has {} values, and the limit is 100,000 runs", last + 1.0);
    let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let decimals = decimals(from).max(decimals(step));
    let value = |index: u32| Ok(plain(format!("{:.decimals$}", from + f64::from(index) * step).parse()?));
    (0..=last as u32).map(value).collect()
}

fn listed(entry: &BTreeMap<String, Scalar>) -> Result<BTreeMap<String, String>> {
    let named = |(name, value): (&String, _)| Ok((name.clone(), text(value).context(format!("the parameter {name}"))?));
    entry.iter().map(named).collect()
}

fn rows(rows: Vec<BTreeMap<String, String>>) -> Result<(Vec<String>, Points)> {
    let names = rows.iter().flat_map(BTreeMap::keys).unique().cloned().collect_vec();
    ensure!(names.len() <= MOST_PARAMETERS, "it has more than {MOST_PARAMETERS} parameters");
    let aligned = |mut row: BTreeMap<_, _>| names.iter().map(|name| row.remove(name).unwrap_or_default()).collect();
    let points = Points::Rows(rows.into_iter().map(aligned).collect());
    Ok((names, points))
}

fn text(Scalar(value): &Scalar) -> Result<String> {
    use serde_json::Value::{Array, Bool, Null, Number, Object, String};
    Ok(match value {
        Null => "".into(),
        Bool(flag) => flag.to_string(),
        Number(number) => number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), plain),
        String(text) => text.clone(),
        Array(_) | Object(_) => bail!("a value must be a number or text, not a list or a map"),
    })
}

/// The shortest form that reads back the same, with no exponent. Adding zero turns -0 into 0.
fn plain(number: f64) -> String {
    (number + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn sweep(spec: Json) -> Result<Sweep> {
        Sweep::new(&serde_json::from_value(spec).unwrap(), None)
    }

    fn runs(spec: Json) -> Vec<String> {
        let sweep = sweep(spec).unwrap();
        (0..sweep.total()).map(|run| sweep.values(run).map(|(_, value)| value).join(" ")).collect()
    }

    fn range(from: f64, to: f64, step: f64) -> Json {
        json!({ "grid": [{ "name": "x", "range": { "from": from, "to": to, "step": step } }] })
    }

    #[test]
    fn the_last_axis_and_then_repeats_change_fastest() {
        let grid = json!([{ "name": "b", "values": [1, 2] }, { "name": "a", "values": ["x", "y"] }]);
        let expected = ["1 x", "1 x", "1 y", "1 y", "2 x", "2 x", "2 y", "2 y"];
        assert_eq!(runs(json!({ "grid": grid, "repeats": 2 })), expected);
        assert_eq!(runs(json!({})), [""]);
        assert_eq!(runs(json!({ "list": [{ "a": 1 }, { "b": true }] })), ["1 ", " true"]);
    }

    #[test]
    fn numbers_arrive_in_their_shortest_plain_form() {
        assert_eq!(runs(range(-0.3, 0.1, 0.1)), ["-0.3", "-0.2", "-0.1", "0", "0.1"]);
        assert_eq!(runs(range(3.0, 1.5, -1.0)), ["3", "2"]);
        let values = json!([1e6, 2.50, 1e-7, 9_007_199_254_740_993_u64, "1.0"]);
        let expected = ["1000000", "2.5", "0.0000001", "9007199254740993", "1.0"];
        assert_eq!(runs(json!({ "grid": [{ "name": "x", "values": values }] })), expected);
    }

    #[test]
    fn a_bad_sweep_is_refused_with_its_cause() {
        let axis = |name: Json| json!({ "name": name, "range": { "from": 1, "to": 1000 } });
        for (spec, cause) in [
            (json!({ "grid": [axis(json!(false))] }), "quote the name"),
            (json!({ "list": [{ "true": 1 }] }), "quote the name"),
            (json!({ "list": [{ "box size": 1 }] }), "cannot name a variable"),
            (json!({ "list": [{ "SIMSIZE_RUN": 1 }] }), "simsize's own"),
            (json!({ "list": [{ "a": [1] }] }), "the parameter a: a value must be a number or text"),
            (json!({ "list": [{ "a": 1 }], "ignore": ["b"] }), "not a parameter"),
            (json!({ "list": [{ "a": 1 }], "grid": [] }), "only one of"),
            (json!({ "grid": [{ "name": "a" }] }), "either values or range"),
            (json!({ "grid": [{ "name": "a", "values": [1] }, axis(json!("a"))] }), "given twice"),
            (json!({ "grid": [axis(json!("a")), axis(json!("b"))] }), "1000000 runs or more"),
            (json!({ "grid": [axis(json!("a"))], "repeats": 101 }), "101000 runs"),
            (range(0.0, 1e300, 1.0), "the limit is 100,000"),
            (range(0.0, 1.0, 0.0), "step is 0"),
            (range(2.0, 1.0, 1.0), "never gets from 2 to 1"),
        ] {
            let error = format!("{:#}", sweep(spec).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn credentials_and_ignored_parameters_are_passed_but_not_stored() {
        let run = json!({ "API_TOKEN": "abc", "max_tokens": 5, "out": "a.dat", "deck": "x".repeat(999), "gap": "" });
        let sweep = sweep(json!({ "list": [run], "ignore": ["out"] })).unwrap();
        assert_eq!(sweep.values(0).count(), 5);
        assert_eq!(sweep.parameters(0).keys().collect_vec(), ["deck", "max_tokens"]);
        assert!(sweep.parameters(0)[&"deck".into()].to_string().starts_with("sha256:"));
    }
}
