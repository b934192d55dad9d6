//! How many runs should go at once, and when a sweep will finish.
//!
//! The rest of the sweep is played out many times with runtimes drawn from their estimates. The draws are seeded
//! and the same for every parallelism, so a plan changes only when the work does.

mod future;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::learn::metrics::quantile;
use crate::learn::seeded;
use crate::sizing::Estimate;
use future::Future;

/// The futures played out. Forty would do to place a 95% interval; more steady it.
const FUTURES: usize = 100;
/// The futures that may end after the deadline, for 90% confidence.
const MAX_MISSES: usize = FUTURES / 10;
/// The most waiting runs that are played one by one.
const MAX_SAMPLE: usize = 256;

/// What is left of a sweep.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Work {
    /// The whole runtime of each run in progress, and the seconds that it has run so far.
    pub running: Vec<(Estimate, f64)>,
    /// The runtimes of the runs not started, or of an even sample of them, in any order. A few hundred are enough.
    pub waiting_sample: Vec<Estimate>,
    /// The number of runs not started. They start longest first.
    pub waiting: u64,
}

/// How many runs to keep going, and what to expect of that.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plan {
    /// Start a run whenever fewer than this many are in progress.
    pub parallelism: u32,
    /// The time until the last run ends.
    pub seconds_left: Estimate,
    /// False when even the largest parallelism will more likely than not miss the deadline.
    pub meets_deadline: bool,
}

/// The least parallelism that meets the deadline with 90% confidence; the largest when none does, or with no deadline.
///
/// `overhead_seconds` is what starting and ending one run costs.
pub fn plan(
    work: &Work,
    parallelism: RangeInclusive<u32>,
    overhead_seconds: f64,
    deadline_in_seconds: Option<f64>,
) -> Plan {
    let futures = futures(work, overhead_seconds);
    let mut least = (*parallelism.start()).max(1);
    let mut enough = (*parallelism.end()).max(least);
    if let Some(deadline) = deadline_in_seconds {
        while least < enough {
            let middle = least.midpoint(enough);
            // The slowest futures come first, so that too few slots are found out early.
            let mut misses = futures.iter().rev().filter(|future| future.end(middle) > deadline);
            if misses.nth(MAX_MISSES).is_none() {
                enough = middle;
            } else {
                least = middle + 1;
            }
        }
    }

    let ends = futures.iter().map(|future| future.end(enough)).collect_vec();
    let at = |share| quantile(ends.iter().copied(), share).unwrap_or_default();
    let seconds_left = Estimate { value: at(0.5), low: at(0.025), high: at(0.975) };
    let meets_deadline = deadline_in_seconds.is_none_or(|deadline| seconds_left.value <= deadline);
    Plan { parallelism: enough, seconds_left, meets_deadline }
}

/// The error that all runs share decides a long sweep's end, so it is spaced evenly over its distribution, not drawn.
fn futures(work: &Work, overhead_seconds: f64) -> Vec<Future> {
    let longest_first = work.waiting_sample.iter().copied().sorted_by(|a, b| b.value.total_cmp(&a.value));
    let stride = work.waiting_sample.len().div_ceil(MAX_SAMPLE).max(1);
    let waiting_sample = longest_first.skip(stride / 2).step_by(stride).collect();
    let work = Work { waiting_sample, running: work.running.clone(), waiting: work.waiting };
    (0..FUTURES)
        .map(|index| {
            let shared_error = Normal::standard().inverse_cdf((index as f64 + 0.5) / FUTURES as f64);
            Future::draw(&work, overhead_seconds, shared_error, &mut seeded(index as u64))
        })
        .collect()
}
