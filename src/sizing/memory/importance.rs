//! Which parameters decide a run's memory.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::data::{Outcome, Run};
use crate::learn::Dataset;
use crate::learn::trees::{Forest, Randomness, Tree};
use crate::sizing::features::Encoder;

/// How much one parameter matters.
#[derive(Debug, Clone, PartialEq)]
pub struct Importance {
    /// A parameter's name, `cpus` or `ranks`.
    pub name: String,
    /// Its share, from 0 to 1, of the variation in peaks that parameters explain within each kind.
    pub share: f64,
}

/// The parameters that matter, the most important first. Empty where none does, or with too few runs.
pub fn importance(runs: &[Run]) -> Vec<Importance> {
    let measured = runs.iter().filter(|run| run.outcome == Outcome::Succeeded);
    let (settings, peaks): (Vec<_>, Vec<_>) =
        measured.filter_map(|run| Some((&run.setting, run.peak_memory_bytes? as f64))).unzip();
    let encoder = Encoder::fit(&settings);
    let tree = Tree { max_depth: 8, min_leaf: 3 };
    let forest = Forest { randomness: Randomness::Rows, trees: 30, tree, column_share: 1.0 };
    let shares =
        Dataset::new(encoder.encode_all(&settings), peaks.into()).and_then(|data| forest.importances(&data, 0));
    let mut by_name: BTreeMap<String, f64> = BTreeMap::new();
    for (source, share) in encoder.sources().zip(shares.unwrap_or_default()) {
        *by_name.entry(source.to_string()).or_default() += share;
    }
    let ranked = by_name.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1));
    ranked.map(|(name, share)| Importance { name, share }).collect()
}
