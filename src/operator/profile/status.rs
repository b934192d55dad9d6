//! A profile's status, from its history.

use itertools::Itertools;
use jiff::Timestamp;

use super::{Policy, savings};
use crate::api::{SizingProfile, SizingProfileStatus};
use crate::data::Outcome;
use crate::operator::adopt::Rules;
use crate::operator::conditions::{Conditions, Notice, Topic};
use crate::operator::history::{Archive, Record};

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

    let ended = |outcome| archive.records().filter(move |record| record.run.outcome == outcome);
    let error_percent = |predicted_and_actual: fn(&Record) -> Option<(f64, f64)>| {
        let pairs = ended(Outcome::Succeeded).rev().filter_map(predicted_and_actual).filter(|pair| pair.1 > 0.0);
        let errors = pairs.take(PREDICTIONS_SCORED).map(|(guess, actual)| (guess / actual - 1.0).abs()).collect_vec();
        (!errors.is_empty()).then(|| (1000.0 * errors.iter().sum::<f64>() / errors.len() as f64).round() / 10.0)
    };
    let status = SizingProfileStatus {
        attempts: archive.records().count() as u32,
        measured: ended(Outcome::Succeeded).filter(|record| record.run.peak_memory_bytes.is_some()).count() as u32,
        oom_kills: ended(Outcome::Oom).count() as u32,
        memory_error_percent: error_percent(|record| {
            Some((record.predicted_peak_bytes()? as f64, record.run.peak_memory_bytes? as f64))
        }),
        runtime_error_percent: error_percent(|record| {
            record.origin.as_ref()?.predicted_seconds.zip(record.run.runtime_seconds)
        }),
        adopted: savings::of(archive.records()),
        conditions,
        observed_generation: profile.metadata.generation,
    };
    (status, notices)
}
