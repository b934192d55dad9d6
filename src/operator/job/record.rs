//! Turns what an attempt's pods show into its record.

use super::attempt::Attempt;
use super::judge::Evidence;
use super::settle::Frame;
use super::sweep::Sweep;
use crate::data::{Outcome, Run, Setting, tasks};
use crate::launch::Report;
use crate::operator::fate::Rank;
use crate::operator::history::{Origin, Record};
use crate::usage::Usage;

/// What was known of an attempt before it started.
pub fn setting(attempt: &Attempt, sweep: &Sweep) -> Setting {
    Setting {
        kind: String::new(),
        parameters: sweep.parameters(attempt.run),
        cpus: attempt.cpus,
        ranks: Some(attempt.ranks),
        image: attempt.image.clone(),
    }
}

pub fn of(attempt: &Attempt, outcome: Outcome, fault: Option<String>, evidence: &Evidence, frame: Frame) -> Record {
    let given = evidence.limit_bytes.unwrap_or(attempt.resources.memory_bytes);
    let by_kubelet = evidence.started_at.map(|start| Rank::seconds_between(start, evidence.finished_at));
    let by_launcher = evidence.reports.iter().map(|report| report.runtime_seconds).reduce(f64::max);
    let mut run = Run {
        id: Some(evidence.id.clone()),
        setting: setting(attempt, frame.sweep),
        requested_memory_bytes: Some(given),
        outcome,
        peak_memory_bytes: None,
        runtime_seconds: by_launcher.filter(|&it| it > 0.0).or(by_kubelet),
        finished_at: Some(evidence.finished_at),
        // Where ranks report the same name, rank 0 has the last word.
        observed: evidence.reports.iter().rev().flat_map(|report| report.observed.clone()).collect(),
    };
    let waited = evidence.started_at.map(|start| start.duration_since(attempt.created_at).as_secs().max(0) as f64);
    run.observed.extend(waited.map(|seconds| (tasks::WAIT_SECONDS.into(), seconds)));
    // A rank without a report may have been the largest.
    let usages: Vec<_> = evidence.reports.iter().filter_map(usage).collect();
    if let Some(usage) = usages.iter().copied().reduce(Usage::max).filter(|_| usages.len() >= attempt.ranks as usize) {
        usage.add_to(&mut run);
    }
    if outcome == Outcome::Oom {
        run.peak_memory_bytes = Some(given);
    }
    let origin = Origin {
        sweep: frame.spec.sweep_id.clone(),
        run: attempt.run,
        attempt: attempt.number(),
        predicted_peak_bytes: attempt.predicted_peak_bytes,
        predicted_seconds: attempt.predicted_seconds,
        fault,
    };
    Record { run, origin: Some(origin), adopted: None }
}

fn usage(report: &Report) -> Option<Usage> {
    Some(Usage {
        peak_memory_bytes: report.peak_memory_bytes.filter(|&bytes| bytes > 0)?,
        cores: report.cpu_seconds.map(|seconds| seconds / report.runtime_seconds).filter(|cores| cores.is_finite()),
        throttled_share: report.throttled_share,
        starved_share: report.starved_share,
    })
}
