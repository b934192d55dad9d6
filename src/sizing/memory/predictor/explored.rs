//! What has been tried, so that a setting unlike all of it gets a wide margin.
//!
//! No model can know the effect of a parameter that never varied, and its held-out errors give no warning.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::data::Setting;
use crate::sizing::features::Source;

/// A change counts as at most this factor: a seed may grow a thousandfold to no effect.
const MAX_FACTOR: f64 = 4.0;

/// A new category, image or parameter counts as a change by this factor.
const CATEGORY_FACTOR: f64 = 1.5;

/// After this many runs it counts as none, or its quiet runs would teach that a change is harmless.
const FAMILIAR_RUNS: usize = 3;

#[derive(Debug, Clone)]
struct Tried {
    source: Source,
    range: Option<(f64, f64)>,
    categories: HashMap<String, usize>,
}

/// The values that each part of a setting has taken.
#[derive(Debug, Clone)]
pub(super) struct Explored {
    tried: Vec<Tried>,
    names: BTreeSet<String>,
}

impl Explored {
    pub(super) fn of(settings: &[&Setting]) -> Self {
        let names = settings.iter().flat_map(|setting| setting.parameters.keys());
        let tried = Source::all_in(settings).map(|source| {
            let counts = settings.iter().filter_map(|setting| source.text(setting)).counts();
            Tried {
                range: settings.iter().filter_map(|setting| source.number(setting)).minmax().into_option(),
                categories: counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect(),
                source,
            }
        });
        Self { tried: tried.collect(), names: names.unique().cloned().collect() }
    }

    /// Sums of squared logarithms: of the steps beyond ranges that have varied, and of the changes never tried.
    pub(super) fn novelty(&self, setting: &Setting) -> (f64, f64) {
        let has_new_name = setting.parameters.keys().any(|name| !self.names.contains(name));
        let (mut beyond, mut untried) = (0.0, f64::from(has_new_name) * CATEGORY_FACTOR.ln().powi(2));
        for Tried { source, range, categories } in &self.tried {
            if let Some((value, (low, high))) = source.number(setting).zip(*range) {
                let step = log_factor(value, value.clamp(low, high), high - low).powi(2);
                if low < high { beyond += step } else { untried += step }
            }
            if let Some(name) = source.text(setting).filter(|_| !categories.is_empty()) {
                let runs = categories.get(name).copied().unwrap_or(0);
                // Where most runs bring a new name, as with sample names, one more is no news.
                let familiarity = categories.len() * (1 + runs).pow(3);
                untried += f64::from(runs < FAMILIAR_RUNS) * CATEGORY_FACTOR.ln().powi(2) / familiarity as f64;
            }
        }
        (beyond, untried)
    }
}

/// The logarithm of the factor between two values, or where signs leave none, of the growth in their range.
fn log_factor(value: f64, edge: f64, range: f64) -> f64 {
    let factor =
        if value * edge > 0.0 { value / edge } else { 1.0 + (value - edge).abs() / range.max(f64::MIN_POSITIVE) };
    factor.ln().abs().min(MAX_FACTOR.ln())
}
