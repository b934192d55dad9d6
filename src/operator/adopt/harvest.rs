//! The records that an adopted pod yields.

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;

use super::advisor::{Advisor, Subject};
use crate::api::Limits;
use crate::data::{Outcome, Run, Setting};
use crate::operator::fate::{Fate, Rank};
use crate::operator::history::{Adopted, Record};
use crate::operator::resources::{Bounds, Requirements, Surroundings};
use crate::usage::Target;

/// What was made of a pod when it was first seen, before its outcome could be known.
#[derive(Debug, Clone)]
pub struct Foresight {
    pub container: String,
    pub setting: Setting,
    pub bounds: Bounds,
    asked_bytes: u64,
    predicted_peak_bytes: Option<u64>,
    apply_bytes: u64,
    managed_bytes: u64,
}

impl Foresight {
    pub fn new(advisor: &Advisor, subject: &Subject, around: &Surroundings) -> Self {
        let asked_bytes = subject.asked.memory.request.unwrap_or_default() as u64;
        let bytes = |limits| {
            advisor.advise(subject, limits, around).map_or(asked_bytes, |advice| advice.resources.memory_bytes)
        };
        Self {
            container: subject.container.name.clone(),
            setting: subject.setting.clone(),
            bounds: subject.bounds,
            asked_bytes,
            predicted_peak_bytes: advisor.models.memory.estimate(&subject.setting).map(|peak| peak.value as u64),
            apply_bytes: bytes(advisor.limits()),
            managed_bytes: bytes(Limits::Managed),
        }
    }

    /// A record for the container's end, and for the one before if it was restarted in place.
    pub fn records(&self, pod: &Pod) -> Vec<Record> {
        let (mut before, mut latest) = (pod.clone(), pod.clone());
        for status in before.status.iter_mut().flat_map(|status| status.container_statuses.iter_mut().flatten()) {
            status.state = status.last_state.take();
        }
        before.metadata.deletion_timestamp = None;
        for status in latest.status.iter_mut().flat_map(|status| status.container_statuses.iter_mut().flatten()) {
            status.last_state = None;
        }
        [before, latest].iter().filter_map(|pod| self.record(pod)).collect()
    }

    fn record(&self, pod: &Pod) -> Option<Record> {
        let (rank, spec) = (Rank { pod, container: &self.container }, pod.spec.as_ref()?);
        let finished_at = rank.finished_at()?;
        // A watch shows a pod's end before its deletion. One that is first seen deleted leaves too much doubt.
        let outcome = match rank.fate(Some(false)) {
            Fate::Succeeded => Outcome::Succeeded,
            Fate::OomKilled => Outcome::Oom,
            Fate::Failed { .. } => Outcome::Failed,
            _ => return None,
        };
        let started_at = rank.started_at().unwrap_or(finished_at);
        let given =
            Requirements::of(spec.containers.iter().find(|container| container.name == self.container)?, &[]).memory;
        let limit = rank.limit_bytes().or(given.limit.map(|bytes| bytes as u64));
        let runs_once = spec.restart_policy.as_deref() == Some("Never");
        let run = Run {
            id: pod.uid().map(|uid| if runs_once { uid } else { format!("{uid}/{}", finished_at.as_second()) }),
            setting: self.setting.clone(),
            requested_memory_bytes: limit,
            outcome,
            peak_memory_bytes: limit.filter(|_| outcome == Outcome::Oom),
            runtime_seconds: Some(Rank::seconds_between(started_at, finished_at)),
            finished_at: Some(finished_at),
            observed: Default::default(),
        };
        let adopted = Adopted {
            target: Target { pods: vec![pod.name_any()], container: self.container.clone(), started_at, finished_at },
            predicted_peak_bytes: self.predicted_peak_bytes,
            asked_bytes: self.asked_bytes,
            held_bytes: given.request.unwrap_or_default() as u64,
            apply_bytes: self.apply_bytes,
            managed_bytes: self.managed_bytes,
        };
        Some(Record { run, origin: None, adopted: Some(adopted) })
    }
}
