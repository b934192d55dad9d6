//! A job's status, from its ledger.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::ledger::{Ledger, Totals};
use super::pace::Pace;
use super::spec::Spec;
use super::start::Census;
use crate::api::{MemoryTotals, Phase, RunCounts, SimulationJob, SimulationJobStatus};
use crate::operator::conditions::{Conditions, Notice, Refusal, Topic};
use crate::operator::fate::Obstacle;
use crate::operator::totals::{gib_hours, percent_saved};

/// Between one run's end and the next one's start, waiting for room is no blockage.
const BLOCKED_AFTER: SignedDuration = SignedDuration::from_secs(15);

/// All that a status is made from.
pub struct Situation<'a> {
    pub spec: &'a Spec,
    pub ledger: &'a Ledger,
    pub census: &'a Census,
    pub pace: &'a Pace,
    pub undefined_variables: Vec<String>,
    pub prometheus_fault: Option<String>,
}

/// The status of a job that is being run, and the Events that are due.
pub fn of(job: &SimulationJob, situation: &Situation, now: Timestamp) -> (SimulationJobStatus, Vec<Notice>) {
    let Situation { spec, ledger, pace, .. } = *situation;
    // The totals of a finished job should hold every run that can be measured at once.
    let is_over = ledger.is_over(spec.max_failed_runs) && ledger.to_measure.was_all_tried();
    let phase = match () {
        () if is_over && ledger.failed.is_empty() => Phase::Succeeded,
        () if is_over => Phase::Failed,
        () if spec.is_suspended => Phase::Suspended,
        () if situation.census.running.is_empty() && ledger.last_ended_at.is_none() => Phase::Pending,
        () => Phase::Running,
    };
    let memory = memory(ledger.totals);

    let mut conditions = conditions_of(job, now);
    set_ready(&mut conditions, situation);
    set_blocked(&mut conditions, situation, now);
    set_ending(&mut conditions, situation, phase, memory);
    set_on_schedule(&mut conditions, situation, is_over, now);
    match &situation.prometheus_fault {
        None => conditions.set(Topic::Measuring, true, "PrometheusAnswers", ""),
        Some(fault) => {
            let message = format!("Runs go on, and only the launcher measures them until Prometheus is back: {fault}");
            conditions.set(Topic::Measuring, false, "PrometheusUnavailable", message);
        }
    }
    let (conditions, notices) = conditions.finish();

    let status = SimulationJobStatus {
        phase,
        runs: counts(ledger),
        parallelism: (!is_over).then_some(pace.parallelism),
        finish: pace.outlook.as_ref().filter(|_| !is_over && !spec.is_suspended).map(|outlook| outlook.finish.clone()),
        memory,
        failures: ledger.failures.iter().cloned().collect(),
        conditions,
        observed_generation: job.metadata.generation,
    };
    (status, notices)
}

pub fn counts(ledger: &Ledger) -> RunCounts {
    RunCounts {
        total: ledger.total,
        active: ledger.active.len() as u32,
        succeeded: ledger.succeeded.len() as u32,
        failed: ledger.failed.len() as u32,
        unmeasured: ledger.totals.unmeasured,
        oom_kills: ledger.totals.oom_kills,
    }
}

/// The last status, with why the job cannot go on.
pub fn refused(job: &SimulationJob, refusal: &Refusal, now: Timestamp) -> (SimulationJobStatus, Vec<Notice>) {
    let mut conditions = conditions_of(job, now);
    conditions.set(Topic::Ready, false, refusal.reason, &refusal.message);
    conditions.set(Topic::Blocked, true, refusal.reason, &refusal.message);
    let (conditions, mut notices) = conditions.finish();
    notices.dedup();
    let last = job.status.clone().unwrap_or_default();
    (SimulationJobStatus { conditions, observed_generation: job.metadata.generation, ..last }, notices)
}

fn conditions_of(job: &SimulationJob, now: Timestamp) -> Conditions {
    Conditions::new(job.status.as_ref().map_or(&[], |status| &status.conditions), job.metadata.generation, now)
}

fn set_ready(conditions: &mut Conditions, situation: &Situation) {
    let accepted = format!("The sweep has {}", runs(situation.ledger.total.into()));
    if situation.undefined_variables.is_empty() {
        return conditions.set(Topic::Ready, true, "Accepted", accepted);
    }
    let names = situation.undefined_variables.iter().map(|name| format!("$({name})")).join(", ");
    let message = format!("{accepted}. Nothing defines {names}, so that is passed on as written");
    conditions.set_with_warning(Topic::Ready, "UndefinedVariable", message);
}

fn set_blocked(conditions: &mut Conditions, Situation { ledger, census, .. }: &Situation, now: Timestamp) {
    let is_stalled =
        census.running.is_empty() && ledger.last_ended_at.is_none_or(|end| now.duration_since(end) > BLOCKED_AFTER);
    match census.obstacles.first().filter(|_| is_stalled) {
        Some((run, Obstacle { reason, message })) => {
            conditions.set(Topic::Blocked, true, reason, format!("Run {run} cannot start: {message}"));
        }
        // Runs that let go and queue again are still blocked by whatever they last met.
        None if is_stalled && ledger.has_run_that_could_not_start() && conditions.holds(Topic::Blocked) => {}
        None => conditions.set(Topic::Blocked, false, "NotBlocked", ""),
    }
}

fn set_ending(conditions: &mut Conditions, situation: &Situation, phase: Phase, memory: Option<MemoryTotals>) {
    let Situation { ledger, spec, .. } = *situation;
    let unfinished = format!("{phase:?}");
    if phase == Phase::Succeeded {
        let saving = memory.filter(|memory| memory.saved_percent > 0);
        let saving = saving.map(|memory| format!(", holding {}% less memory than the template", memory.saved_percent));
        let message = format!("{} succeeded{}", runs(ledger.succeeded.len()), saving.unwrap_or_default());
        conditions.set(Topic::Complete, true, "AllRunsSucceeded", message);
    } else {
        conditions.set(Topic::Complete, false, &unfinished, "");
    }
    if phase == Phase::Failed {
        let was_stopped = ledger.waiting() > 0 && ledger.has_too_many_failures(spec.max_failed_runs);
        let (reason, unrun) = match was_stopped {
            true => ("TooManyFailedRuns", format!(", more than maxFailedRuns, so {} did not run", ledger.waiting())),
            false => ("RunsFailed", String::new()),
        };
        let latest = ledger.failures.iter().rev().join("; ");
        let message = format!("{} of {} failed{unrun}: {latest}", ledger.failed.len(), runs(ledger.total.into()));
        conditions.set(Topic::Failed, true, reason, message);
    } else {
        conditions.set(Topic::Failed, false, &unfinished, "");
    }
}

fn set_on_schedule(conditions: &mut Conditions, situation: &Situation, is_over: bool, now: Timestamp) {
    let Some(deadline) = situation.spec.deadline else { return conditions.remove(Topic::OnSchedule) };
    let so_far = if is_over { situation.ledger.last_ended_at.unwrap_or(now) } else { now };
    let (holds, reason, message) = match &situation.pace.outlook {
        _ if so_far > deadline => (false, "DeadlinePassed", format!("The deadline was {deadline}")),
        _ if is_over => (true, "DeadlineMet", format!("The sweep ended before {deadline}")),
        None => return conditions.remove(Topic::OnSchedule),
        Some(outlook) if outlook.meets_deadline => (true, "OnSchedule", format!("The sweep should end by {deadline}")),
        Some(outlook) => {
            let expected = outlook.finish.expected.0;
            (
                false,
                "DeadlineOutOfReach",
                format!("At the most parallelism it can get, the sweep should end at {expected}, after {deadline}"),
            )
        }
    };
    conditions.set(Topic::OnSchedule, holds, reason, message);
}

fn memory(totals: Totals) -> Option<MemoryTotals> {
    (totals.template_byte_seconds > 0.0).then(|| MemoryTotals {
        held_gib_hours: gib_hours(totals.held_byte_seconds),
        used_gib_hours: gib_hours(totals.used_byte_seconds),
        template_gib_hours: gib_hours(totals.template_byte_seconds),
        saved_percent: percent_saved(totals.held_byte_seconds, totals.template_byte_seconds),
    })
}

fn runs(count: u64) -> String {
    format!("{count} run{}", if count == 1 { "" } else { "s" })
}
