//! Measures through Prometheus the runs that the launcher did not, without ever holding anything up.
//!
//! A run is recorded as soon as it ends, and its record is completed when the answer comes.

use std::collections::{HashMap, VecDeque};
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
/// Some stores show samples up to a minute late, so a run gets a second look that much later.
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
    /// The peak in a first answer, which a second may raise.
    #[serde(skip_serializing_if = "Option::is_none")]
    early_bytes: Option<u64>,
}

/// A record with a new or higher peak.
pub struct Measured {
    pub record: Record,
    /// The peak that it had been given before.
    pub early_bytes: Option<u64>,
}

/// What Prometheus said of some runs.
struct Answer {
    ids: Vec<String>,
    asked_at: Timestamp,
    usages: Result<Vec<Option<Usage>>, String>,
}

impl Backlog {
    pub fn add(&mut self, id: String, target: Target) {
        self.0.push_back(Unmeasured { id, target, not_before: None, early_bytes: None });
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
    fn take_in(&mut self, answer: &Answer, now: Timestamp) -> HashMap<String, (Usage, Option<u64>)> {
        let mut measured = HashMap::new();
        self.0.retain_mut(|run| {
            let Some(index) = answer.ids.iter().position(|id| *id == run.id) else { return true };
            let age = answer.asked_at.duration_since(run.target.finished_at);
            let (from, delay, may_come) = match &answer.usages {
                Ok(usages) => {
                    let usage = usages.get(index).copied().flatten();
                    if let Some(usage) = usage.filter(|usage| Some(usage.peak_memory_bytes) > run.early_bytes) {
                        measured.insert(run.id.clone(), (usage, run.early_bytes.replace(usage.peak_memory_bytes)));
                    }
                    (run.target.finished_at, LATEST_SAMPLES_AFTER, age < LATEST_SAMPLES_AFTER)
                }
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
    pub fn collect(&mut self, backlog: &mut Backlog, archive: &Archive, now: Timestamp) -> Vec<Measured> {
        let Some(answer) = self.pending.as_mut().and_then(FutureExt::now_or_never) else { return Vec::new() };
        self.pending = None;
        let Ok(answer) = answer else { return Vec::new() };
        self.fault = answer.usages.as_ref().err().cloned();
        let usages = backlog.take_in(&answer, now);
        let completed = |mut record: Record| {
            let &(usage, early_bytes) = usages.get(record.run.id.as_ref()?)?;
            usage.add_to(&mut record.run);
            Some(Measured { record, early_bytes })
        };
        archive.find(usages.keys()).filter_map(completed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The peaks that are taken from answers at these seconds after a run's end, and whether it is then settled.
    fn taken(answers: &[(i64, Result<Option<u64>, ()>)]) -> (Vec<u64>, bool) {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut backlog = Backlog::default();
        backlog
            .add("a".into(), Target { pods: vec![], container: String::new(), started_at: at(0), finished_at: at(0) });
        let peaks = answers.iter().flat_map(|&(second, peak)| {
            let usage =
                peak.map(|peak| vec![peak.map(|peak_memory_bytes| Usage { peak_memory_bytes, ..Usage::default() })]);
            let answer =
                Answer { ids: vec!["a".into()], asked_at: at(second), usages: usage.map_err(|()| "down".into()) };
            backlog.take_in(&answer, at(second)).into_values().map(|(usage, _)| usage.peak_memory_bytes)
        });
        (peaks.collect(), backlog.is_empty())
    }

    #[test]
    fn a_later_answer_may_raise_a_peak_and_never_lowers_it() {
        assert_eq!(taken(&[(1, Ok(Some(100)))]), (vec![100], false));
        assert_eq!(taken(&[(1, Ok(Some(100))), (61, Ok(Some(900)))]), (vec![100, 900], true));
        assert_eq!(taken(&[(1, Ok(Some(100))), (61, Err(())), (71, Ok(Some(5)))]), (vec![100], true));
        assert_eq!(taken(&[(1, Ok(None)), (61, Ok(None))]), (vec![], true));
    }
}
