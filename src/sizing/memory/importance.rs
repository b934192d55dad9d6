//! Which parameters decide a run's memory.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::measured::{self, Measured};
use crate::data::Run;
use crate::learn::metrics::rmse;
use crate::learn::trees::{Forest, Randomness, Tree};

const FOREST: Forest =
    Forest { randomness: Randomness::Rows, trees: 30, tree: Tree { max_depth: 8, min_leaf: 2 }, column_share: 1.0 };

/// The runs of a kind that are looked at, the latest first.
const MAX_RUNS: usize = 2000;

/// A forest finds splits in noise too. So a kind counts only with this many runs, and if this share of its variance
/// is explained in runs that a tree did not see.
const MIN_RUNS: usize = 10;
const MIN_EXPLAINED: f64 = 0.2;

/// Smaller shares are left out.
const MIN_SHARE: f64 = 0.005;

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
    let mut gains: BTreeMap<String, f64> = BTreeMap::new();
    for (name, gain) in measured::by_kind(runs).iter().filter_map(|kind| gains_within(kind)).flatten() {
        *gains.entry(name).or_default() += gain;
    }
    let total: f64 = gains.values().sum();
    let shares = gains.into_iter().map(|(name, gain)| Importance { name, share: gain / total });
    shares.filter(|found| found.share >= MIN_SHARE).sorted_by(|a, b| b.share.total_cmp(&a.share)).collect()
}

/// The squared error in bytes that each column removes within one kind, by the name of its source.
fn gains_within(kind: &[Measured]) -> Option<Vec<(String, f64)>> {
    let latest = Some(&kind[kind.len().saturating_sub(MAX_RUNS)..]).filter(|runs| runs.len() >= MIN_RUNS)?;
    let (encoder, data) = measured::encoded(latest, |peak| peak).ok()?;
    let grove = FOREST.grow(&data, 0);
    let explained = 1.0 - rmse(data.y(), grove.out_of_bag.view()).powi(2) / data.y().var(0.0);
    let scale = explained * kind.len() as f64 / latest.len() as f64;
    (explained >= MIN_EXPLAINED).then(|| encoder.sources().map(ToString::to_string).zip(grove.gains * scale).collect())
}
