//! What has become of one pod. A Job calls some OOM kills and evictions Complete, so only the pod can tell.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{
    ContainerState, ContainerStateTerminated, ContainerStatus, Pod, PodCondition, ResourceRequirements,
};

use crate::data::quantity;
use crate::launch::Report;

/// The kubelet ends a pod's deletion within this time of its container's end.
const DELETION_LAG: SignedDuration = SignedDuration::from_secs(10);
/// A deleted pod that is not reported dead this long after its grace period is on a node that is gone.
const LOST_AFTER: SignedDuration = SignedDuration::from_secs(60);
const ORDINARY_WAITS: [&str; 2] = ["ContainerCreating", "PodInitializing"];
const SIGKILL_EXIT_CODE: i32 = 137;

/// Why a pod or its Job cannot start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle {
    pub reason: String,
    pub message: String,
}

/// The state of one pod.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Waiting(Option<Obstacle>),
    Running,
    Succeeded,
    OomKilled,
    /// It gave up waiting for the other ranks.
    Unmet,
    /// The cluster ended it, for this reason.
    Disrupted(String),
    Failed {
        why: String,
        was_killed: bool,
    },
    /// It was deleted before it ended, by a user or because another rank failed.
    Deleted,
}

/// A pod, seen through its sized container.
#[derive(Debug, Clone, Copy)]
pub struct Rank<'a> {
    pub pod: &'a Pod,
    pub container: &'a str,
}

impl<'a> Rank<'a> {
    /// `job_succeeded` is the verdict of the pod's Job, if it may yet give one.
    pub fn fate(self, job_succeeded: Option<bool>) -> Fate {
        let status = self.pod.status.as_ref();
        let message = status.and_then(|status| status.message.as_deref()).unwrap_or_default().trim();
        let has_failed = phase(self.pod) == "Failed";
        let report = self.report().unwrap_or_default();
        let last_end = self.status().and_then(|status| status.last_state.as_ref()?.terminated.as_ref());
        let failed = |why| Fate::Failed { why, was_killed: false };

        if report.oom_killed || self.end().into_iter().chain(last_end).any(is_oom) {
            return Fate::OomKilled;
        }
        let target = self.condition("DisruptionTarget").filter(|target| target.status == "True");
        match status.and_then(|status| status.reason.as_deref()).filter(|_| has_failed) {
            Some("DeadlineExceeded") => return failed("it ran longer than runTimeout".into()),
            // With no disruption behind it, an eviction is for the pod's own storage limit, unless a node under
            // pressure refused to admit it.
            Some("Evicted") if target.is_none() && !message.contains("The node had condition") => {
                return failed(format!("it was evicted: {message}"));
            }
            Some(reason) => return Fate::Disrupted(format!("{reason}: {message}")),
            None => {}
        }
        let is_deleted = self.pod.metadata.deletion_timestamp.is_some();
        if let Some(target) = target.filter(|target| (is_deleted || has_failed) && !self.ended_before(target)) {
            return Fate::Disrupted(target.reason.clone().unwrap_or_default());
        }
        match self.ended_before_deletion(job_succeeded) {
            Some(true) => {}
            Some(false) => return Fate::Deleted,
            None => return Fate::Running,
        }
        match self.end() {
            Some(_) if report.start_failed => Fate::Unmet,
            Some(end) if end.reason.as_deref() == Some("ContainerStatusUnknown") => {
                Fate::Disrupted("the kubelet lost its container".into())
            }
            Some(end) if end.exit_code != 0 => {
                Fate::Failed { why: how_it_ended(end), was_killed: end.exit_code == SIGKILL_EXIT_CODE }
            }
            _ if has_failed => self.other_failure().map_or(Fate::Disrupted("its pod left no cause".into()), failed),
            Some(_) if phase(self.pod) == "Succeeded" => Fate::Succeeded,
            _ if self.started_at().is_some() => Fate::Running,
            _ => Fate::Waiting(self.obstacle()),
        }
    }

    /// When the sized container started. One that failed to start shows the epoch.
    pub fn started_at(self) -> Option<Timestamp> {
        let running = self.state()?.running.as_ref().and_then(|running| running.started_at.as_ref());
        let time = running.or_else(|| self.end()?.started_at.as_ref())?;
        Some(time.0).filter(|&time| time > Timestamp::UNIX_EPOCH)
    }

    pub fn finished_at(self) -> Option<Timestamp> {
        Some(self.end()?.finished_at.as_ref()?.0)
    }

    pub fn scheduled_at(self) -> Option<Timestamp> {
        Some(self.condition("PodScheduled").filter(|it| it.status == "True")?.last_transition_time.as_ref()?.0)
    }

    pub fn report(self) -> Option<Report> {
        Report::from_termination_message(self.end()?.message.as_ref()?)
    }

    /// What the sized container really has, whatever its spec has come to ask for.
    pub fn resources(self) -> Option<&'a ResourceRequirements> {
        self.status()?.resources.as_ref()
    }

    /// Container times are whole seconds, so a shorter run can seem to have taken none.
    pub fn seconds_between(started_at: Timestamp, finished_at: Timestamp) -> f64 {
        finished_at.duration_since(started_at).as_secs_f64().max(0.5)
    }

    pub fn has_restarted(self) -> bool {
        self.status().is_some_and(|status| status.restart_count > 0)
    }

    pub fn has_final_phase(self) -> bool {
        ["Succeeded", "Failed"].contains(&phase(self.pod))
    }

    /// The memory limit that was really in force, which something else may have changed.
    pub fn limit_bytes(self) -> Option<u64> {
        let limit = self.resources()?.limits.as_ref()?.get("memory")?;
        quantity::parse(&limit.0).ok().map(|bytes| bytes as u64)
    }

    /// Whether nothing of the pod runs any more, or ever will.
    pub fn is_dead(self, now: Timestamp) -> bool {
        let deletion = self.pod.metadata.deletion_timestamp.as_ref();
        self.has_final_phase()
            || self.exit_codes().is_some()
            || deletion.is_some_and(|due| self.scheduled_at().is_none() || now.duration_since(due.0) > LOST_AFTER)
    }

    /// Whether its Job counts it as failed, and so ends the other ranks.
    pub fn fails_its_job(self) -> bool {
        phase(self.pod) == "Failed" || self.exit_codes().is_some_and(|codes| codes.iter().any(|&code| code != 0))
    }

    /// Present once every container has ended, which the phase shows only a little later.
    fn exit_codes(self) -> Option<Vec<i32>> {
        let statuses = self.pod.status.as_ref()?.container_statuses.as_ref().filter(|all| !all.is_empty())?;
        statuses.iter().map(|status| Some(status.state.as_ref()?.terminated.as_ref()?.exit_code)).collect()
    }

    fn ended_before(self, condition: &PodCondition) -> bool {
        self.finished_at().zip(condition.last_transition_time.as_ref()).is_some_and(|(end, since)| end < since.0)
    }

    /// True too if it is not deleted, and none while that cannot be told.
    ///
    /// When a deleted pod has stopped, the kubelet moves its deletion time to that moment. So a deletion soon after
    /// the end may have been the cause of it, and the Job controller can miss that. Then only the launcher's word
    /// and the Job's together show that the run was done; without them it is safer to run it again.
    fn ended_before_deletion(self, job_succeeded: Option<bool>) -> Option<bool> {
        let Some(due) = &self.pod.metadata.deletion_timestamp else { return Some(true) };
        let Some(finished_at) = self.finished_at() else { return Some(false) };
        let grace = SignedDuration::from_secs(self.pod.metadata.deletion_grace_period_seconds.unwrap_or_default());
        match due.0.duration_since(finished_at).saturating_sub(grace) {
            gap if gap.is_negative() => Some(false),
            _ if self.report().is_some_and(|report| report.terminated) => Some(false),
            gap if gap > DELETION_LAG => Some(true),
            _ => self.report().map_or(Some(false), |_| job_succeeded),
        }
    }

    fn other_failure(self) -> Option<String> {
        let mut ends =
            self.statuses().filter_map(|status| Some((&status.name, status.state.as_ref()?.terminated.as_ref()?)));
        let (name, end) = ends.find(|(_, end)| end.exit_code != 0)?;
        Some(format!("container {name}: {}", how_it_ended(end)))
    }

    fn obstacle(self) -> Option<Obstacle> {
        let unscheduled = self.condition("PodScheduled").filter(|scheduled| scheduled.status == "False");
        let waits = self.statuses().filter_map(|status| status.state.as_ref()?.waiting.as_ref());
        let causes =
            waits.map(|wait| (&wait.reason, &wait.message)).chain(unscheduled.map(|it| (&it.reason, &it.message)));
        causes
            .filter_map(|(reason, message)| {
                Some(Obstacle { reason: reason.clone()?, message: message.clone().unwrap_or_default() })
            })
            .find(|obstacle| !ORDINARY_WAITS.contains(&obstacle.reason.as_str()))
    }

    fn statuses(self) -> impl Iterator<Item = &'a ContainerStatus> {
        let both =
            self.pod.status.iter().flat_map(|status| [&status.container_statuses, &status.init_container_statuses]);
        both.flatten().flatten()
    }

    fn status(self) -> Option<&'a ContainerStatus> {
        self.statuses().find(|status| status.name == self.container)
    }

    fn state(self) -> Option<&'a ContainerState> {
        self.status()?.state.as_ref()
    }

    fn end(self) -> Option<&'a ContainerStateTerminated> {
        self.state()?.terminated.as_ref()
    }

    pub fn condition(self, type_: &str) -> Option<&'a PodCondition> {
        self.pod.status.as_ref()?.conditions.as_ref()?.iter().find(|condition| condition.type_ == type_)
    }
}

fn phase(pod: &Pod) -> &str {
    pod.status.as_ref().and_then(|status| status.phase.as_deref()).unwrap_or_default()
}

/// A limit too small for the runtime's own start-up shows as an error that only its message explains.
fn is_oom(end: &ContainerStateTerminated) -> bool {
    match end.reason.as_deref() {
        Some("OOMKilled") => true,
        Some("StartError") => end.message.as_ref().is_some_and(|message| message.contains("OOM-killed")),
        _ => false,
    }
}

/// Only the runtime's message is quoted. The simulator's could hold anything, and this is stored.
fn how_it_ended(end: &ContainerStateTerminated) -> String {
    match (end.reason.as_deref(), &end.message) {
        (Some("StartError"), Some(message)) => format!("it could not start: {message}"),
        (Some("OOMKilled"), _) => "it was killed for memory".into(),
        _ if end.exit_code == 126 => "exit code 126: a command cannot be run".into(),
        _ if end.exit_code == 127 => "exit code 127: a command was not found".into(),
        _ => format!("exit code {}", end.exit_code),
    }
}
