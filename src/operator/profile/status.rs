//! A profile's status, from its history.

use itertools::Itertools;
use jiff::Timestamp;

use super::Policy;
use super::savings::Savings;
use crate::api::{SizingProfile, SizingProfileStatus};
use crate::data::Outcome;
use crate::operator::adopt::Rules;
use crate::operator::conditions::{Conditions, Notice, Topic};
use crate::operator::history::Archive;

const PREDICTIONS_SCORED: usize = 100;

/// What keeps the operator from doing its part for adopted pods.
pub struct Operator {
    pub prometheus_fault: Option<String>,
    pub webhook_fault: Option<String>,
}

pub fn of(
    profile: &SizingProfile,
    archive: &Archive,
    operator: &Operator,
    now: Timestamp,
) -> (SizingProfileStatus, Vec<Notice>) {
    let previous = profile.status.as_ref().map_or(&[][..], |status| &status.conditions);
    let mut conditions = Conditions::new(previous, profile.metadata.generation, now);
    let unreadable = archive.unreadable().join("; ");
    let rules = Policy::try_from(&profile.spec).and_then(|_| profile.spec.adopt.as_ref().map(Rules::new).transpose());
    match &rules {
        Err(error) => conditions.set(Topic::Ready, false, "InvalidSpec", format!("{error:#}")),
        Ok(_) if unreadable.is_empty() => {
            conditions.set(Topic::Ready, true, "Learning", "Finished runs are learnt from")
        }
        Ok(_) => conditions.set(Topic::Ready, false, "UnreadableHistory", unreadable),
    }
    let rules = rules.ok().flatten();
    match (&rules, &operator.prometheus_fault) {
        (None, _) => conditions.remove(Topic::Measuring),
        (Some(_), None) => conditions.set(Topic::Measuring, true, "PrometheusAnswers", ""),
        (Some(_), Some(fault)) => conditions.set(Topic::Measuring, false, "PrometheusUnavailable", fault),
    }
    match (rules.is_some_and(|rules| rules.applies()), &operator.webhook_fault) {
        (false, _) => conditions.remove(Topic::Applying),
        (true, None) => {
            conditions.set(Topic::Applying, true, "WebhookServed", "New pods are sized once there is evidence")
        }
        (true, Some(fault)) => {
            conditions.set(Topic::Applying, false, "NoWebhook", format!("New pods are not sized: {fault}"))
        }
    }
    let (conditions, notices) = conditions.finish();

    let (mut status, mut savings) = (SizingProfileStatus::default(), Savings::default());
    let (mut memory_errors, mut runtime_errors) = (Vec::new(), Vec::new());
    for record in archive.records().rev() {
        status.attempts += 1;
        status.measured += u32::from(record.is_measured());
        status.oom_kills += u32::from(record.run.outcome == Outcome::Oom);
        memory_errors.extend(record.memory_error());
        runtime_errors.extend(record.runtime_error());
        savings.add(&record);
    }
    let status = SizingProfileStatus {
        memory_error_percent: recent_percent(&memory_errors),
        runtime_error_percent: recent_percent(&runtime_errors),
        adopted: savings.totals(),
        conditions,
        observed_generation: profile.metadata.generation,
        ..status
    };
    (status, notices)
}

fn recent_percent(newest_first: &[f64]) -> Option<f64> {
    let errors = &newest_first[..newest_first.len().min(PREDICTIONS_SCORED)];
    (!errors.is_empty()).then(|| (1000.0 * errors.iter().sum::<f64>() / errors.len() as f64).round() / 10.0)
}
