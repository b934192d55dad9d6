//! What follows from an attempt's end: its record, its place in the totals, and the run's next step.

use jiff::{SignedDuration, Timestamp};

use super::attempt::{Attempt, Resize, Retry};
use super::judge::{Evidence, Verdict};
use super::ledger::{Ledger, push_bounded};
use super::record;
use super::spec::Spec;
use super::sweep::Sweep;
use crate::data::Outcome;
use crate::data::quantity::format_bytes;
use crate::operator::conditions::Notice;
use crate::operator::history::Record;
use crate::operator::resources::Room;
use crate::usage::Target;

const MOST_DISRUPTIONS: u32 = 20;
const FIRST_BACKOFF: SignedDuration = SignedDuration::from_secs(2);
const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_secs(300);
/// Long enough for another job's half-started run to take the room that was let go of.
const PAUSE_AFTER_LETTING_GO: SignedDuration = SignedDuration::from_secs(5);
const SUCCESSES_KEPT: usize = 5;
const FAILURES_KEPT: usize = 50;
const FAILURES_SHOWN: usize = 5;
const LONGEST_FAULT_BYTES: usize = 500;
/// The weight of the latest attempt in the mean overhead.
const OVERHEAD_WEIGHT: f64 = 0.2;
/// Beyond this, it was the operator that was away.
const LONGEST_OVERHEAD_SECONDS: f64 = 120.0;

/// What is the same for all attempts of one reconcile.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub spec: &'a Spec,
    pub sweep: &'a Sweep,
    pub room: &'a Room,
    pub now: Timestamp,
}

/// What to store and say about an ended attempt.
#[derive(Debug, Default)]
pub struct Settled {
    pub record: Option<Record>,
    pub notice: Option<Notice>,
}

/// What went wrong with an attempt, and whether the run gets another.
struct Setback {
    reason: &'static str,
    fault: String,
    retry: Option<Retry>,
}

/// Takes an ended attempt off the ledger's active ones.
pub fn settle(ledger: &mut Ledger, run: u32, verdict: &Verdict, evidence: &Evidence, frame: Frame) -> Settled {
    let Some(attempt) = ledger.active.remove(&run) else { return Settled::default() };
    let job = frame.spec.job_name(run, attempt.number());
    let mut setback = setback(&attempt, verdict, evidence, frame);
    if let Some(Setback { fault, .. }) = &mut setback {
        fault.truncate(fault.floor_char_boundary(LONGEST_FAULT_BYTES));
    }
    let outcome = match verdict {
        Verdict::Succeeded => Some(Outcome::Succeeded),
        Verdict::OomKilled => Some(Outcome::Oom),
        Verdict::Failed { .. } => Some(Outcome::Failed),
        Verdict::Disrupted(_) => Some(Outcome::Disrupted),
        Verdict::NeverStarted(_) | Verdict::Outdated => None,
    };
    let fault = setback.as_ref().map(|setback| setback.fault.clone());
    let record = outcome.map(|outcome| record::of(&attempt, outcome, fault, evidence, frame));
    if let Some(record) = &record {
        count(ledger, record, evidence, frame);
    }
    match outcome.filter(|_| evidence.is_at_rest) {
        Some(Outcome::Succeeded) => push_bounded(&mut ledger.kept_successes, job.clone(), SUCCESSES_KEPT),
        Some(Outcome::Oom | Outcome::Failed) => push_bounded(&mut ledger.kept_failures, job.clone(), FAILURES_KEPT),
        Some(Outcome::Disrupted) | None => {}
    }

    let Some(Setback { reason, fault, retry }) = setback else {
        ledger.succeeded.insert(run);
        let is_unmeasured = record.as_ref().is_some_and(|record| record.run.peak_memory_bytes.is_none());
        if let Some(started_at) = evidence.started_at.filter(|_| is_unmeasured) {
            let (pods, finished_at) = (evidence.pods.clone(), evidence.finished_at);
            let target = Target { pods, container: attempt.container, started_at, finished_at };
            ledger.to_measure.add(evidence.id.clone(), target);
        }
        return Settled { record, notice: None };
    };
    let (reason, note) = if let Some(retry) = retry {
        ledger.retries.insert(run, retry);
        (reason, format!("Run {run} will be tried again after attempt {}: {fault}", attempt.number()))
    } else {
        ledger.failed.insert(run, attempt.number());
        push_bounded(&mut ledger.failures, format!("run {run}: {fault}"), FAILURES_SHOWN);
        ("RunFailed", format!("Run {run} has failed at attempt {}: {fault}", attempt.number()))
    };
    let is_warning = *verdict != Verdict::Outdated;
    Settled { record, notice: Some(Notice { is_warning, reason: reason.into(), note, job: Some(job) }) }
}

fn setback(attempt: &Attempt, verdict: &Verdict, evidence: &Evidence, frame: Frame) -> Option<Setback> {
    let given = attempt.resources.memory_bytes;
    let most = frame.room.bounds(attempt.ranks).memory;
    let after = |delay| frame.now.saturating_add(delay).unwrap_or(frame.now);
    let mut retry = Retry {
        tries: attempt.tries,
        resize: Resize::Keep(given),
        shape: Some((attempt.whole_cpus(), attempt.ranks)),
        not_before: frame.now,
        goes_last: false,
    };
    let (reason, fault, may_retry) = match verdict {
        Verdict::Succeeded => return None,
        Verdict::OomKilled => {
            let killed_at = evidence.limit_bytes.unwrap_or(given);
            retry.tries.oom_kills += 1;
            retry.resize = Resize::Above(killed_at.max(given));
            let can_grow = killed_at.max(given) < most.max as u64;
            let at_most = format!(": it needs more memory than {} allows", most.max_set_by);
            let fault =
                format!("killed for memory at {}{}", format_bytes(killed_at), if can_grow { "" } else { &at_most });
            ("OomKilled", fault, can_grow)
        }
        Verdict::Failed { why, was_killed } => {
            // Runtimes report some OOM kills as plain kills. Where simsize cut the size, it bears the doubt.
            let was_cut = given < most.clamp(frame.room.template.first_guess_bytes() as f64) as u64;
            retry.tries.failures += u32::from(!(*was_killed && was_cut));
            retry.resize = Resize::Cautious(given);
            let doublings = retry.tries.failures.saturating_sub(1).min(16);
            retry.not_before = after((FIRST_BACKOFF * (1 << doublings)).min(LONGEST_BACKOFF));
            ("AttemptFailed", why.clone(), retry.tries.failures <= frame.spec.retries)
        }
        Verdict::Disrupted(why) => {
            retry.tries.disruptions += 1;
            ("Disrupted", format!("disrupted: {why}"), retry.tries.disruptions < MOST_DISRUPTIONS)
        }
        Verdict::NeverStarted(why) => {
            (retry.not_before, retry.goes_last) = (after(PAUSE_AFTER_LETTING_GO), true);
            ("NotStarted", why.clone(), true)
        }
        Verdict::Outdated => ("SpecChanged", "it had not started when the job was changed".into(), true),
    };
    if matches!(verdict, Verdict::NeverStarted(_) | Verdict::Outdated) && attempt.tries.oom_kills == 0 {
        (retry.resize, retry.shape) = (Resize::Afresh, None);
    }
    Some(Setback { reason, fault, retry: may_retry.then_some(retry) })
}

fn count(ledger: &mut Ledger, Record { run, .. }: &Record, evidence: &Evidence, frame: Frame) {
    ledger.totals.add(run, frame.room.template.reserved_bytes());
    ledger.last_ended_at = Some(frame.now);
    if run.outcome != Outcome::Succeeded {
        return;
    }
    if let Some((scheduled_at, runtime)) = evidence.scheduled_at.zip(run.runtime_seconds) {
        let overhead =
            (frame.now.duration_since(scheduled_at).as_secs_f64() - runtime).clamp(0.0, LONGEST_OVERHEAD_SECONDS);
        let mean = ledger.overhead_seconds.get_or_insert(overhead);
        *mean += OVERHEAD_WEIGHT * (overhead - *mean);
    }
}
