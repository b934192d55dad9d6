//! The timed successes of one kind, by setting, and bounded in number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::repeats::Repeats;
use crate::data::{Outcome, Run, Setting, Value};

/// The most settings learnt from. A fit takes the cube of their number: a second or so at this many.
const MAX_SETTINGS: usize = 2000;
/// Of those, this many are the shortest and as many the longest.
const EXTREME_SETTINGS: usize = 50;
/// And this many are the newest.
const NEWEST_SETTINGS: usize = 500;
/// Runtimes are held in this range, as one that was rounded to zero has no logarithm.
const SECONDS: std::ops::RangeInclusive<f64> = 1e-3..=1e12;

#[derive(Debug, Clone, Default)]
pub(super) struct History {
    by_fingerprint: BTreeMap<u64, Repeats>,
    recorded: u64,
    has_cpus: bool,
    has_images: bool,
}

impl History {
    /// Whether the run had anything to teach.
    pub fn record(&mut self, run: &Run) -> bool {
        let Some(seconds) = seconds_of(run) else { return false };
        self.recorded += 1;
        self.has_cpus |= run.setting.cpus.is_some();
        self.has_images |= run.setting.image.is_some();
        let repeats = self.by_fingerprint.entry(fingerprint(&run.setting));
        repeats.or_insert_with(|| Repeats::new(&run.setting)).add(seconds.ln(), self.recorded);
        true
    }

    /// The runs kept.
    pub fn runs(&self) -> usize {
        self.settings().map(|repeats| repeats.log_seconds().len()).sum()
    }

    /// The settings kept, in an order that has nothing to do with their values or their age.
    pub fn settings(&self) -> impl Iterator<Item = &Repeats> {
        self.by_fingerprint.values()
    }

    /// Imported runs may give no cores or image, which then tell no setting from another.
    pub fn repeats_of(&self, setting: &Setting) -> Option<&Repeats> {
        let (cpus, image) =
            (setting.cpus.filter(|_| self.has_cpus), setting.image.as_ref().filter(|_| self.has_images));
        self.by_fingerprint.get(&fingerprint_with(setting, cpus, image))
    }

    /// Keeps the extremes, the newest, and an even sample of the rest: those with the lowest fingerprints. The
    /// newest alone would be one corner of a large sweep.
    pub fn thin(&mut self) {
        let all = || self.by_fingerprint.iter();
        let by_length = all().sorted_by(|a, b| a.1.centre().total_cmp(&b.1.centre())).collect_vec();
        let extremes = by_length.iter().take(EXTREME_SETTINGS).chain(by_length.iter().rev().take(EXTREME_SETTINGS));
        let newest = all().sorted_by_key(|(_, repeats)| Reverse(repeats.last_turn())).take(NEWEST_SETTINGS);
        let wanted = extremes.copied().chain(newest).chain(all()).map(|(&fingerprint, _)| fingerprint);
        let kept: BTreeSet<u64> = wanted.unique().take(MAX_SETTINGS).collect();
        self.by_fingerprint.retain(|fingerprint, _| kept.contains(fingerprint));
    }
}

/// The runtime of a run that shows how long its setting takes.
pub(super) fn seconds_of(run: &Run) -> Option<f64> {
    let seconds = run.runtime_seconds.filter(|&seconds| run.outcome == Outcome::Succeeded && seconds >= 0.0)?;
    Some(seconds.clamp(*SECONDS.start(), *SECONDS.end()))
}

/// The same for equal settings of one kind, and otherwise as good as random.
pub(super) fn fingerprint(setting: &Setting) -> u64 {
    fingerprint_with(setting, setting.cpus, setting.image.as_ref())
}

fn fingerprint_with(setting: &Setting, cpus: Option<f64>, image: Option<&String>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (cpus.map(f64::to_bits), setting.ranks.unwrap_or(1), image).hash(&mut hasher);
    for (name, value) in &setting.parameters {
        match value {
            Value::Number(number) => (name, number.to_bits()).hash(&mut hasher),
            Value::Text(text) => (name, text).hash(&mut hasher),
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_history_keeps_its_extremes_its_newest_and_a_spread_of_the_rest() {
        let setting = |index: u32| Setting { cpus: Some(f64::from(index)), ..Setting::default() };
        let mut history = History::default();
        for index in 0..10_000 {
            let seconds = if index == 4321 { 1e6 } else { f64::from(index + 1) };
            history.record(&Run { setting: setting(index), runtime_seconds: Some(seconds), ..Run::default() });
        }
        history.thin();
        let kept =
            |indexes: std::ops::Range<u32>| indexes.filter_map(|index| history.repeats_of(&setting(index))).count();
        assert_eq!(history.runs(), MAX_SETTINGS);
        assert_eq!((kept(0..50), kept(4321..4322), kept(9500..10_000)), (50, 1, 500));
        assert!((1..9).all(|thousand| kept(1000 * thousand..1000 * (thousand + 1)) > 100));
    }
}
