//! Measures through Prometheus the runs that the launcher did not, without ever holding a sweep up.
//!
//! A run is recorded as soon as it ends, and its record is completed when the answer comes.

use std::sync::Arc;

use futures::FutureExt;
use futures::channel::oneshot;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::attempt::Attempt;
use super::judge::Evidence;
use super::ledger::{Ledger, Unmeasured, push_bounded};
use super::record;
use crate::operator::history::{Archive, Record};
use crate::usage::{Prometheus, Target, Usage};

/// The backlog lives in the ledger, whose size is limited.
const LONGEST_BACKLOG: usize = 2000;
const RUNS_AT_ONCE: usize = 200;
/// Some stores show samples up to a minute late, so a run is given up on only after a look that much later.
const LATEST_SAMPLES_AFTER: SignedDuration = SignedDuration::from_secs(60);
const PAUSE_AFTER_FAULT: SignedDuration = SignedDuration::from_secs(10);
/// A sweep that has ended stops asking in the end.
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(48);

/// What Prometheus said of some runs.
pub struct Answer {
    ids: Vec<String>,
    asked_at: Timestamp,
    usages: Result<Vec<Option<Usage>>, String>,
}

/// One job's question to Prometheus, which is asked in the background.
#[derive(Default)]
pub struct Meter {
    pending: Option<oneshot::Receiver<Answer>>,
    /// Why the last question failed.
    pub fault: Option<String>,
}

impl Meter {
    /// The answer, once it has come.
    pub fn answer(&mut self) -> Option<Answer> {
        let answer = self.pending.as_mut()?.now_or_never()?.ok();
        self.pending = None;
        self.fault = answer.as_ref().and_then(|answer| answer.usages.as_ref().err().cloned());
        answer
    }

    /// Asks about the runs that are due, unless a question is open, and calls `answered` afterwards.
    pub fn ask(
        &mut self,
        (prometheus, namespace): (Arc<Prometheus>, String),
        ledger: &Ledger,
        now: Timestamp,
        answered: impl FnOnce() + Send + 'static,
    ) {
        let due = ledger.to_measure.iter().rev().filter(|run| run.not_before <= now).take(RUNS_AT_ONCE);
        let (ids, targets): (Vec<_>, Vec<_>) = due.map(|run| (run.id.clone(), run.target.clone())).unzip();
        if self.pending.is_some() || ids.is_empty() {
            return;
        }
        let (sender, receiver) = oneshot::channel();
        self.pending = Some(receiver);
        tokio::spawn(async move {
            let usages = prometheus.measure(&namespace, &targets).await.map_err(|error| format!("{error:#}"));
            if sender.send(Answer { ids, asked_at: now, usages }).is_ok() {
                answered();
            }
        });
    }
}

/// Adds a success to the runs to be measured.
pub fn enqueue(ledger: &mut Ledger, attempt: &Attempt, evidence: &Evidence) {
    let Some(started_at) = evidence.started_at else { return };
    let (pods, container, finished_at) = (evidence.pods.clone(), attempt.container.clone(), evidence.finished_at);
    let target = Target { pods, container, started_at, finished_at };
    // The node's clock may be ahead of the operator's, so the first look does not wait for the end that it shows.
    let run = Unmeasured { id: evidence.id.clone(), target, not_before: attempt.created_at, was_tried: false };
    push_bounded(&mut ledger.to_measure, run, LONGEST_BACKLOG);
}

/// Takes an answer into the ledger, and gives the records that it completes.
pub fn take_in(ledger: &mut Ledger, answer: &Answer, archive: &Archive, now: Timestamp) -> Vec<Record> {
    let mut completed = Vec::new();
    ledger.to_measure.retain_mut(|run| {
        let Some(index) = answer.ids.iter().position(|id| *id == run.id) else { return true };
        let age = answer.asked_at.duration_since(run.target.finished_at);
        let (from, delay, may_come) = match answer.usages.as_ref().map(|usages| usages.get(index)) {
            Ok(Some(&Some(usage))) => {
                completed.push((run.id.clone(), usage));
                return false;
            }
            Ok(_) => (run.target.finished_at, LATEST_SAMPLES_AFTER, age < LATEST_SAMPLES_AFTER),
            Err(_) => (now, PAUSE_AFTER_FAULT, age < GIVE_UP_AFTER),
        };
        (run.not_before, run.was_tried) = (from.saturating_add(delay).unwrap_or(now), true);
        may_come
    });

    let records = completed.into_iter().filter_map(|(id, usage)| {
        let mut record = archive.records().rfind(|record| record.run.id.as_ref() == Some(&id))?.clone();
        record::add_usage(&mut record.run, usage);
        let peak = record.run.peak_memory_bytes.unwrap_or_default();
        ledger.totals.used_byte_seconds += peak as f64 * record::pod_seconds(&record.run);
        ledger.totals.unmeasured = ledger.totals.unmeasured.saturating_sub(1);
        Some(record)
    });
    records.collect_vec()
}
