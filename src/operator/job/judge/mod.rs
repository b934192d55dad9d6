//! What has become of an attempt. It starts, fails and succeeds as a whole.

use std::sync::Arc;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;

use super::attempt::Attempt;
use super::spec::Spec;
use crate::data::duration;
use crate::launch::Report;
use crate::operator::fate::{Fate, Obstacle, Rank};

/// After one rank fails, the others get their grace period to show that an OOM kill was behind it.
const WAIT_FOR_PEERS: SignedDuration = SignedDuration::from_secs(45);

/// The objects of one attempt.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    pub job: Option<Arc<Job>>,
    /// In order of name, and so rank 0 first.
    pub pods: Vec<Arc<Pod>>,
    /// Why its Job or pods could not be created.
    pub refusal: Option<Obstacle>,
}

/// How far an attempt has come.
#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    Starting(Option<Obstacle>),
    Running { since: Timestamp },
    Ended(Verdict, Evidence),
}

/// How an attempt ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Succeeded,
    OomKilled,
    Failed {
        why: String,
        was_killed: bool,
    },
    Disrupted(String),
    /// It lets go of what it holds, and counts for nothing.
    NeverStarted(String),
    /// It could not start, and the job has since been suspended or its pods' spec changed.
    Outdated,
}

/// What the pods of an ended attempt show.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// The UID of its first pod, or with no pod of its Job.
    pub id: String,
    pub pods: Vec<String>,
    pub scheduled_at: Option<Timestamp>,
    pub started_at: Option<Timestamp>,
    pub finished_at: Timestamp,
    pub limit_bytes: Option<u64>,
    /// One for each pod that left one.
    pub reports: Vec<Report>,
    /// Whether its Job can stay without anything of it running on.
    pub is_at_rest: bool,
}

impl Seen {
    /// Whether the Job has ended, and how.
    pub fn job_succeeded(&self) -> Option<bool> {
        let conditions = self.job.as_ref()?.status.as_ref()?.conditions.as_ref()?;
        conditions.iter().filter(|it| it.status == "True").find_map(|condition| match condition.type_.as_str() {
            "Complete" | "SuccessCriteriaMet" => Some(true),
            "Failed" | "FailureTarget" => Some(false),
            _ => None,
        })
    }

    /// Whether a queue, such as Kueue's, holds the Job back.
    fn is_queued(&self) -> bool {
        self.job.as_ref().and_then(|job| job.spec.as_ref()?.suspend) == Some(true)
    }
}

pub fn judge(attempt: &Attempt, seen: &Seen, spec: &Spec, now: Timestamp) -> Progress {
    let ranks = seen.pods.iter().map(|pod| Rank { pod, container: &attempt.container }).collect_vec();
    let job_is_live =
        seen.job.as_ref().is_some_and(|job| job.metadata.deletion_timestamp.is_none()) && !seen.is_queued();
    let job_succeeded = seen.job_succeeded().or((!job_is_live).then_some(false));
    let fates = ranks.iter().map(|rank| rank.fate(job_succeeded)).collect_vec();
    let has_every_pod = ranks.len() >= attempt.ranks as usize;
    let evidence = evidence(seen, &ranks, now);
    let running = Progress::Running { since: evidence.started_at.unwrap_or(now) };
    let disrupted = |why: &str| match evidence.started_at {
        Some(_) => Verdict::Disrupted(why.into()),
        None => Verdict::NeverStarted(why.into()),
    };

    let verdict = match fates.iter().min_by_key(|fate| precedence(fate)) {
        Some(Fate::OomKilled) => Verdict::OomKilled,
        Some(Fate::Disrupted(why)) => disrupted(why),
        Some(Fate::Unmet) => Verdict::NeverStarted("its ranks did not all start within startTimeout".into()),
        Some(Fate::Failed { why, was_killed }) => {
            let first_end = ranks.iter().filter_map(|rank| rank.finished_at()).min();
            let may_learn_more = ranks.len() > 1 && !ranks.iter().all(|rank| rank.is_dead(now));
            if may_learn_more && first_end.is_some_and(|end| now.duration_since(end) < WAIT_FOR_PEERS) {
                return running;
            }
            Verdict::Failed { why: why.clone(), was_killed: *was_killed }
        }
        Some(Fate::Deleted) => disrupted("its pod was deleted"),
        Some(Fate::Succeeded) if has_every_pod => Verdict::Succeeded,
        Some(Fate::Running) if has_every_pod => return running,
        _ if !has_every_pod && seen.job_succeeded().is_some() => Verdict::Disrupted("its pod is gone".into()),
        _ => match unstarted(attempt, seen, &fates, spec, now) {
            Ok(obstacle) => return Progress::Starting(obstacle),
            Err(verdict) => verdict,
        },
    };
    Progress::Ended(verdict, evidence)
}

/// The fate that comes first decides: one rank's end brings the others down in ways that say nothing of the cause.
fn precedence(fate: &Fate) -> u8 {
    match fate {
        Fate::OomKilled => 0,
        Fate::Disrupted(_) => 1,
        Fate::Failed { .. } => 2,
        Fate::Unmet => 3,
        Fate::Deleted => 4,
        Fate::Waiting(_) => 5,
        Fate::Running => 6,
        Fate::Succeeded => 7,
    }
}

/// What holds up an attempt that should go on waiting, or else why it should not.
fn unstarted(
    attempt: &Attempt,
    seen: &Seen,
    fates: &[Fate],
    spec: &Spec,
    now: Timestamp,
) -> Result<Option<Obstacle>, Verdict> {
    if seen.is_queued() {
        return Ok(Some(Obstacle {
            reason: "Queued".into(),
            message: "its Job is suspended until a queue admits it".into(),
        }));
    }
    let of_pod = fates.iter().find_map(|fate| if let Fate::Waiting(obstacle) = fate { obstacle.clone() } else { None });
    let obstacle = seen.refusal.clone().or(of_pod);
    // A Job's start time is reset when a queue admits it.
    let admitted_at = seen.job.as_ref().and_then(|job| Some(job.status.as_ref()?.start_time.as_ref()?.0));
    let waited = now.duration_since(admitted_at.unwrap_or(attempt.created_at)).as_secs_f64();
    if waited > spec.start_timeout.as_secs_f64() {
        let cause = obstacle.map(|Obstacle { reason, message }| format!(" ({reason}: {message})")).unwrap_or_default();
        let timeout = duration::format(spec.start_timeout.as_secs_f64());
        return Err(Verdict::NeverStarted(format!("it did not start within {timeout}{cause}")));
    }
    let may_be_mended = obstacle.is_some() && (spec.is_suspended || attempt.blueprint != spec.blueprint);
    if may_be_mended { Err(Verdict::Outdated) } else { Ok(obstacle) }
}

fn evidence(seen: &Seen, ranks: &[Rank], now: Timestamp) -> Evidence {
    let first_pod = seen.pods.first().and_then(|pod| pod.uid());
    Evidence {
        id: first_pod.or_else(|| seen.job.as_ref()?.uid()).unwrap_or_default(),
        pods: seen.pods.iter().map(|pod| pod.name_any()).collect(),
        scheduled_at: ranks.iter().filter_map(|rank| rank.scheduled_at()).max(),
        started_at: ranks.iter().filter_map(|rank| rank.started_at()).max(),
        finished_at: ranks.iter().filter_map(|rank| rank.finished_at()).max().unwrap_or(now),
        limit_bytes: ranks.iter().filter_map(|rank| rank.limit_bytes()).min(),
        reports: ranks.iter().filter_map(|rank| rank.report()).collect(),
        is_at_rest: ranks.iter().all(|rank| rank.is_dead(now)) || ranks.iter().any(|rank| rank.fails_its_job()),
    }
}

#[cfg(test)]
mod tests;
