//! `simsize balance`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;
use serde_json::json;

use super::progress::with_bar;
use super::units::{figures, percent};
use crate::balance::evaluation::{Errors, LEAST_ROWS, evaluate};
use crate::balance::simulation::{Rule, mean_response_seconds};
use crate::balance::{Index, Method, Scorer, ahp};
use crate::cli::files;
use crate::cli::table::{self, Output};
use crate::data::node;

const SEEDS: u64 = 10;

/// How the name of a column starts, for each index. The first that fits counts.
const COLUMNS: [(&str, Index); 10] = [
    ("cpu", Index::Cpu),
    ("mem", Index::Memory),
    ("proc", Index::Processes),
    ("disk", Index::DiskIo),
    ("bandwidth", Index::Bandwidth),
    ("networkdelay", Index::NetworkDelay),
    ("net", Index::NetworkIo),
    ("response", Index::ResponseTime),
    ("failure", Index::FailureTime),
    ("link", Index::LinkFailures),
];

#[derive(Debug, clap::Args)]
pub struct Balance {
    /// A node's use over time: timestamp_seconds, and columns that start with cpu, mem, disk, net and so on
    #[arg(value_name = "NODE.csv")]
    records: Vec<PathBuf>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
}

struct Scored {
    file: String,
    scorer: Scorer,
    errors: Errors,
}

impl Balance {
    pub fn run(self) -> anyhow::Result<()> {
        let scored = with_bar("predicting", |_| self.records.par_iter().map(|path| score(path)).collect::<Vec<_>>());
        let scored: Vec<_> = scored.into_iter().try_collect()?;
        let response = |rule| (0..SEEDS).map(|seed| mean_response_seconds(rule, seed)).sum::<f64>() / SEEDS as f64;
        let rules: Vec<_> =
            with_bar("simulating", |_| Rule::ALL.par_iter().map(|&rule| (rule_name(rule), response(rule))).collect());
        let json = || {
            let record = |Scored { file, scorer, errors }: &Scored| {
                let weights: serde_json::Map<_, _> =
                    scorer.weights().map(|(index, weight)| (format!("{index:?}"), json!(weight))).collect();
                json!({ "file": file, "weights": weights, "errors": errors })
            };
            let rules = rules.iter().map(|(rule, seconds)| json!({ "rule": rule, "mean_response_seconds": seconds }));
            json!({ "records": scored.iter().map(record).collect_vec(), "simulation": rules.collect_vec() })
        };
        let text = || {
            let rules = table::render(
                &["PLACED BY", "MEAN RESPONSE, s"],
                rules.iter().map(|(rule, seconds)| vec![(*rule).into(), figures(*seconds)]),
            );
            format!(
                "{}{rules}Simulated: tasks of a minute, on eight nodes of 4 to 32 cores with background load.\n",
                tables(&scored)
            )
        };
        self.output.print(text, json)
    }
}

fn index_of(key: &str) -> Option<Index> {
    COLUMNS.into_iter().find(|(start, _)| key.starts_with(start)).map(|(_, index)| index)
}

/// Columns of one index, such as bytes in and out, are added up.
fn score(path: &Path) -> anyhow::Result<Scored> {
    let record = files::read(path, |bytes| node::read(bytes, |key| index_of(key).is_some()))?;
    let of_columns = record.keys.iter().filter_map(|key| index_of(key)).collect_vec();
    let present = of_columns.iter().copied().sorted().dedup().collect_vec();
    let rows = Array2::from_shape_fn((record.rows.len(), present.len()), |(row, index)| {
        record.rows[row]
            .iter()
            .zip(&of_columns)
            .filter(|(_, own)| **own == present[index])
            .map(|(value, _)| value)
            .sum()
    });
    let (scorer, file) = (Scorer::new(&ahp::weights(&[])?, &present), path.display().to_string());
    if rows.nrows() < LEAST_ROWS {
        return Err(anyhow!("{file} has {} whole rows, and predicting needs {LEAST_ROWS}", rows.nrows()));
    }
    Ok(Scored {
        errors: evaluate(&scorer, rows.view()).with_context(|| format!("cannot predict {file}"))?,
        file,
        scorer,
    })
}

fn tables(scored: &[Scored]) -> String {
    if scored.is_empty() {
        return String::new();
    }
    let weights = scored.iter().map(|it| {
        vec![it.file.clone(), it.scorer.weights().map(|(index, weight)| format!("{index:?} {weight:.3}")).join(", ")]
    });
    let errors = scored.iter().map(|Scored { file, errors: it, .. }| {
        [file.clone()].into_iter().chain([it.same_as_now, it.bp, it.rbf, it.auto, it.rbf_of_now].map(percent)).collect()
    });
    format!(
        "{}\n{}The mean error of the next period's score, in the second half of each file. The last column is of the present score.\n\n",
        table::render(&["FILE", "WEIGHTS"], weights),
        table::render(&["FILE", "SAME AS NOW", "BP", "RBF", "AUTO", "RBF OF NOW"], errors),
    )
}

fn rule_name(rule: Rule) -> &'static str {
    match rule {
        Rule::RoundRobin => "round robin",
        Rule::Escel => "ESCEL",
        Rule::Throttled => "throttled",
        Rule::Dpwrr(Method::Paper) => "DPWRR, Paper",
        Rule::Dpwrr(Method::Auto) => "DPWRR, Auto",
    }
}
