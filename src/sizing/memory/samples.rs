//! The measured runs that a model is fitted to.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;

use crate::data::Setting;

/// The most runs that are kept, which bounds the cost of a refit.
const CAPACITY: usize = 1000;

/// The run that leaves is the smallest of this many of the oldest, so the largest ever seen stay.
const OLDEST: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Sample {
    /// The digest of its id, which is a tenth of the size.
    pub id: Option<u64>,
    pub setting: Arc<Setting>,
    pub log_peak: f64,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Samples {
    kept: VecDeque<Sample>,
    /// How many there have been.
    pub total: usize,
    /// The largest peak of them all, in bytes.
    pub largest: f64,
}

impl Samples {
    pub(super) fn push(&mut self, sample: Sample) {
        self.total += 1;
        self.largest = self.largest.max(sample.log_peak.exp());
        self.kept.push_back(sample);
        if self.kept.len() > CAPACITY {
            let smallest = self.kept.iter().take(OLDEST).position_min_by(|a, b| a.log_peak.total_cmp(&b.log_peak));
            self.kept.remove(smallest.unwrap_or(0));
        }
    }

    /// Gives a run a higher peak, and says whether it was higher.
    pub(super) fn raise(&mut self, id: u64, log_peak: f64) -> bool {
        let lower = self.kept.iter_mut().find(|sample| sample.id == Some(id) && sample.log_peak < log_peak);
        self.largest = self.largest.max(log_peak.exp());
        lower.map(|sample| sample.log_peak = log_peak).is_some()
    }

    pub(super) fn contains(&self, id: u64) -> bool {
        self.kept.iter().any(|sample| sample.id == Some(id))
    }

    /// Each setting with the logarithm of its peak, the oldest first.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&Setting, f64)> {
        self.kept.iter().map(|sample| (&*sample.setting, sample.log_peak))
    }
}
