//! One way that the rest of a sweep could go.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::Work;
use crate::sizing::Estimate;
use crate::sizing::runtime::log_deviation;

/// The share of an estimate's variance that all runs have in common: a biased model, a busy cluster. It does not
/// average out, however many runs there are.
const SHARED_VARIANCE: f64 = 0.3;
/// A run that has outlasted its estimate is at least this uncertain, whatever its interval said.
const MIN_OVERDUE_DEVIATION: f64 = 0.1;

/// Drawn durations, overhead included.
pub(super) struct Future {
    /// What is left of each run in progress, longest first.
    running: Vec<f64>,
    /// The sampled runs, in the order that they start.
    sampled: Vec<f64>,
    /// The waiting runs outside the sample, summed.
    unsampled_seconds: f64,
}

impl Future {
    /// `work` lists its sample in starting order, and `shared_error` is in standard deviations.
    pub fn draw(work: &Work, overhead_seconds: f64, shared_error: f64, random: &mut impl Rng) -> Self {
        let overhead_seconds = overhead_seconds.max(0.0);
        let runtime = |estimate: &Estimate, own_error: f64| {
            let error = SHARED_VARIANCE.sqrt() * shared_error + (1.0 - SHARED_VARIANCE).sqrt() * own_error;
            estimate.value.max(0.0) * (log_deviation(estimate) * error).exp()
        };
        let running = work.running.iter().map(|(estimate, elapsed)| {
            let (own_error, elapsed): (f64, f64) = (random.sample(StandardNormal), elapsed.max(0.0));
            let left = runtime(estimate, own_error) - elapsed;
            let overrun = elapsed * (log_deviation(estimate).max(MIN_OVERDUE_DEVIATION) * own_error.abs()).exp_m1();
            overhead_seconds + if left > 0.0 { left } else { overrun }
        });
        let running = running.sorted_by(|a, b| b.total_cmp(a)).collect();

        let sample = work.waiting_sample.iter().take(usize::try_from(work.waiting).unwrap_or(usize::MAX));
        let sampled = sample.map(|run| overhead_seconds + runtime(run, random.sample(StandardNormal))).collect_vec();
        let mean = sampled.iter().sum::<f64>() / sampled.len().max(1) as f64;
        let unsampled_seconds = mean * (work.waiting - sampled.len() as u64) as f64;
        Self { running, sampled, unsampled_seconds }
    }

    /// When the last run ends, if the next one starts whenever fewer than `slots` are in progress.
    pub fn end(&self, slots: u32) -> f64 {
        // Where more runs are in progress than there are slots, the first to end make no room.
        let busy = self.running.iter().copied().chain(std::iter::repeat(0.0));
        let used = (slots as usize).min(self.running.len() + self.sampled.len());
        // The bits of floats that are not negative sort as the floats do.
        let mut free_at: BinaryHeap<_> = busy.take(used).map(|seconds| Reverse(seconds.to_bits())).collect();
        for seconds in &self.sampled {
            if let Some(mut slot) = free_at.peek_mut() {
                slot.0 = (f64::from_bits(slot.0) + seconds).to_bits();
            }
        }
        let ends = || free_at.iter().map(|slot| f64::from_bits(slot.0));
        let last = ends().fold(0.0, f64::max);
        if self.unsampled_seconds == 0.0 {
            return last;
        }
        // So many runs fill the slots evenly, to within the length of those that start last.
        let level = (ends().sum::<f64>() + self.unsampled_seconds) / f64::from(slots);
        last.max(level + self.sampled.last().copied().unwrap_or_default())
    }
}
