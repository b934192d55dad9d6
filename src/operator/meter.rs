//! Measures through Prometheus the runs that the launcher did not, without ever holding anything up.
//!
//! A run is recorded as soon as it ends, and its record is completed when the answer comes.

use std::collections::VecDeque;
use std::sync::Arc;

use futures::FutureExt;
use futures::channel::oneshot;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::history::{Archive, Record};
use crate::usage::{Prometheus, Target, Usage};

/// A job's backlog lives in its ledger, whose size is limited.
const LONGEST_BACKLOG: usize = 2000;
const RUNS_AT_ONCE: usize = 200;
/// Some stores show samples up to a minute late, so a run is given up on only after a look that much later.
const LATEST_SAMPLES_AFTER: SignedDuration = SignedDuration::from_secs(60);
const PAUSE_AFTER_FAULT: SignedDuration = SignedDuration::from_secs(10);
/// The longer an outage has lasted, the less often its end is looked for.
const PAUSES_AN_AGE: i32 = 20;
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(48);

/// The recorded successes that Prometheus has yet to measure, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Backlog(VecDeque<Unmeasured>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Unmeasured {
    /// The id of its record.
    id: String,
    target: Target,
    /// Absent until Prometheus has been asked once.
    not_before: Option<Timestamp>,
}

/// What Prometheus said of some runs.
struct Answer {
    ids: Vec<String>,
    asked_at: Timestamp,
    usages: Result<Vec<Option<Usage>>, String>,
}

impl Backlog {
    pub fn add(&mut self, id: String, target: Target) {
        self.0.push_back(Unmeasured { id, target, not_before: None });
        self.0.drain(..self.0.len().saturating_sub(LONGEST_BACKLOG));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether some run should be asked about by this time.
    pub fn is_due_by(&self, time: Timestamp) -> bool {
        self.0.iter().any(|run| run.not_before <= Some(time))
    }

    /// Whether Prometheus has been asked about every run at least once.
    pub fn was_all_tried(&self) -> bool {
        self.0.iter().all(|run| run.not_before.is_some())
    }

    /// Drops the runs that an answer settles, and gives those that it measures.
    fn take_in(&mut self, answer: &Answer, now: Timestamp) -> Vec<(String, Usage)> {
        let mut measured = Vec::new();
        self.0.retain_mut(|run| {
            let Some(index) = answer.ids.iter().position(|id| *id == run.id) else { return true };
            let age = answer.asked_at.duration_since(run.target.finished_at);
            let (from, delay, may_come) = match answer.usages.as_ref().map(|usages| usages.get(index)) {
                Ok(Some(&Some(usage))) => {
                    measured.push((run.id.clone(), usage));
                    return false;
                }
                Ok(_) => (run.target.finished_at, LATEST_SAMPLES_AFTER, age < LATEST_SAMPLES_AFTER),
                Err(_) => (now, PAUSE_AFTER_FAULT.max(age / PAUSES_AN_AGE), age < GIVE_UP_AFTER),
            };
            run.not_before = Some(from.saturating_add(delay).unwrap_or(now));
            may_come
        });
        measured
    }
}

/// One backlog's question to Prometheus, which is asked in the background.
#[derive(Default)]
pub struct Meter {
    pending: Option<oneshot::Receiver<Answer>>,
    /// Why the last question failed.
    pub fault: Option<String>,
}

impl Meter {
    /// Asks about the runs that are due, unless a question is open, and calls `answered` afterwards.
    pub fn ask(
        &mut self,
        (prometheus, namespace): (Arc<Prometheus>, String),
        backlog: &Backlog,
        now: Timestamp,
        answered: impl FnOnce() + Send + 'static,
    ) {
        let due = backlog.0.iter().rev().filter(|run| run.not_before <= Some(now)).take(RUNS_AT_ONCE);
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

    /// The records that an answer completes, if one has come.
    pub fn collect(&mut self, backlog: &mut Backlog, archive: &Archive, now: Timestamp) -> Vec<Record> {
        let Some(answer) = self.pending.as_mut().and_then(FutureExt::now_or_never) else { return Vec::new() };
        self.pending = None;
        let Ok(answer) = answer else { return Vec::new() };
        self.fault = answer.usages.as_ref().err().cloned();
        let completed = |(id, usage): (String, Usage)| {
            let mut record = archive.records().rfind(|record| record.run.id.as_ref() == Some(&id))?.clone();
            usage.add_to(&mut record.run);
            Some(record)
        };
        backlog.take_in(&answer, now).into_iter().filter_map(completed).collect()
    }
}
