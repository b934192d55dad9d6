//! The state of a sweep: which runs are done, in progress or waiting for another attempt.
//!
//! It is stored before anything that it decides is done, so the operator can stop at any point.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, Resize, Retry, Tries};
use crate::data::{Outcome, Run};
use crate::operator::meter::Backlog;

/// Everything about a sweep that must outlive the operator. Each run is in at most one of the first four fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// The runs that ran to their end.
    pub succeeded: RoaringBitmap,
    /// The runs that have no attempts left, with how many they had.
    pub failed: BTreeMap<u32, u32>,
    /// The attempts in progress, by run.
    pub active: BTreeMap<u32, Attempt>,
    /// The runs that wait for another attempt.
    pub retries: BTreeMap<u32, Retry>,
    /// The number of runs.
    pub total: u32,
    pub(super) attempts_started: u64,
    pub(super) totals: Totals,
    /// Why the latest failed runs failed.
    pub(super) failures: VecDeque<String>,
    /// The names of the Jobs that stay for their logs.
    pub(super) kept_successes: VecDeque<String>,
    pub(super) kept_failures: VecDeque<String>,
    pub(super) to_measure: Backlog,
    /// What starting and ending an attempt has lately cost.
    pub(super) overhead_seconds: Option<f64>,
    pub(super) last_ended_at: Option<Timestamp>,
    /// The last value of the retry annotation that was acted on.
    pub(super) retry_token: Option<String>,
}

/// Sums over the attempts that have ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Totals {
    pub held_byte_seconds: f64,
    pub used_byte_seconds: f64,
    pub template_byte_seconds: f64,
    pub unmeasured: u32,
    pub oom_kills: u32,
}

impl Totals {
    /// Counts an attempt that has ended.
    pub fn add(&mut self, run: &Run, template_bytes: u64) {
        self.held_byte_seconds += run.requested_memory_bytes.unwrap_or_default() as f64 * run.pod_seconds();
        if run.outcome == Outcome::Oom {
            self.oom_kills += 1;
        } else {
            self.template_byte_seconds += template_bytes as f64 * run.pod_seconds();
        }
        if run.outcome == Outcome::Succeeded {
            self.add_use(run, None);
            self.unmeasured += u32::from(run.peak_memory_bytes.is_none());
        }
    }

    /// Counts the peak of a success, less what has been counted of it.
    pub fn add_use(&mut self, run: &Run, counted_bytes: Option<u64>) {
        let bytes = run.peak_memory_bytes.unwrap_or_default().saturating_sub(counted_bytes.unwrap_or_default());
        self.used_byte_seconds += bytes as f64 * run.pod_seconds();
    }
}

impl Ledger {
    pub(super) fn new(total: u32) -> Self {
        Self { total, ..Self::default() }
    }

    /// Whether a run has yet to have its first attempt.
    pub(super) fn is_untried(&self, run: u32) -> bool {
        !self.succeeded.contains(run)
            && !self.failed.contains_key(&run)
            && !self.active.contains_key(&run)
            && !self.retries.contains_key(&run)
    }

    /// The runs that are neither finished nor in progress.
    pub(super) fn waiting(&self) -> u64 {
        u64::from(self.total).saturating_sub(self.succeeded.len() + (self.failed.len() + self.active.len()) as u64)
    }

    pub(super) fn has_too_many_failures(&self, max_failed_runs: Option<u32>) -> bool {
        max_failed_runs.is_some_and(|most| self.failed.len() > most as usize)
    }

    /// Whether nothing runs, and nothing more will.
    pub(super) fn is_over(&self, max_failed_runs: Option<u32>) -> bool {
        self.active.is_empty() && (self.waiting() == 0 || self.has_too_many_failures(max_failed_runs))
    }

    /// Whether some run has let go, or may be on the attempt after that.
    pub(super) fn has_run_that_could_not_start(&self) -> bool {
        self.retries.values().any(|retry| retry.goes_last) || self.active.values().any(|attempt| attempt.number() > 1)
    }

    pub(super) fn keeps(&self, job: &String) -> bool {
        self.kept_successes.contains(job) || self.kept_failures.contains(job)
    }

    pub(super) fn start(&mut self, attempt: Attempt) {
        self.attempts_started += 1;
        self.retries.remove(&attempt.run);
        self.active.insert(attempt.run, attempt);
    }

    /// Queues the failed runs again, with all their retries, once for each new token.
    pub(super) fn retry_failed(&mut self, token: Option<&String>, now: Timestamp) {
        if token.is_none() || token == self.retry_token.as_ref() {
            return;
        }
        self.retry_token = token.cloned();
        self.failures.clear();
        for (run, attempts) in std::mem::take(&mut self.failed) {
            let tries = Tries { attempts, ..Tries::default() };
            self.retries
                .insert(run, Retry { tries, resize: Resize::Afresh, shape: None, not_before: now, goes_last: false });
        }
    }
}

/// Adds an item, and forgets the oldest beyond `most`.
pub(super) fn push_bounded<T>(latest: &mut VecDeque<T>, item: T, most: usize) {
    latest.push_back(item);
    latest.drain(..latest.len().saturating_sub(most));
}
