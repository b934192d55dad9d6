//! The size for an adopted pod, from what is in memory alone.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements};
use kube::api::ObjectMeta;

use super::identity;
use super::kills::Kills;
use super::rules::Rules;
use crate::api::{Limits, names};
use crate::data::Setting;
use crate::data::quantity::format_bytes;
use crate::operator::history::Models;
use crate::operator::profile::Policy;
use crate::operator::resources::{
    Bounds, CpuWish, MemoryWish, Requirements, Resources, Room, Surroundings, fit, is_admitted,
};
use crate::operator::why;
use crate::sizing::memory::Basis;

/// The Job controller counts an index's failed pods here.
const FAILURE_COUNT: &str = "batch.kubernetes.io/job-index-failure-count";

/// One profile's knowledge at one moment.
#[derive(Debug, Clone)]
pub struct Advisor {
    pub profile: String,
    pub rules: Rules,
    pub policy: Policy,
    pub models: Arc<Models>,
    pub kills: Kills,
}

/// A pod that a profile adopts.
#[derive(Debug, Clone)]
pub struct Subject<'a> {
    pub metadata: &'a ObjectMeta,
    pub pod: &'a PodSpec,
    /// The index of the sized container.
    pub index: usize,
    pub container: &'a Container,
    pub setting: Setting,
    /// What its owner asked for, even if simsize has sized it since.
    pub asked: Requirements,
    pub bounds: Bounds,
}

/// A size, and why.
#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    pub resources: Resources,
    pub why: String,
}

/// What the sized container's resources were before simsize changed them, if it has.
pub fn original_resources(metadata: &ObjectMeta) -> Option<ResourceRequirements> {
    serde_json::from_str(metadata.annotations.as_ref()?.get(names::ORIGINAL)?).ok()
}

impl<'a> Subject<'a> {
    /// None if the rules do not select the pod, or it lacks their container.
    pub fn new(
        rules: &Rules,
        policy: &Policy,
        metadata: &'a ObjectMeta,
        pod: &'a PodSpec,
        around: &Surroundings,
    ) -> Option<Self> {
        let index = identity::container_index(&rules.adopt, pod).filter(|_| rules.selects(metadata))?;
        let container = pod.containers.get(index)?;
        let resources = original_resources(metadata).or_else(|| container.resources.clone());
        let original = Container { name: container.name.clone(), resources, ..Container::default() };
        let room = Room::new(pod, &original, policy.memory, policy.cpu, around);
        let setting =
            Setting { cpus: room.template.cpu.most(), ..identity::setting(&rules.adopt, metadata, container) };
        Some(Self { metadata, pod, index, container, setting, asked: room.template, bounds: room.bounds(1) })
    }
}

impl Advisor {
    pub fn subject<'a>(
        &self,
        metadata: &'a ObjectMeta,
        pod: &'a PodSpec,
        around: &Surroundings,
    ) -> Option<Subject<'a>> {
        Subject::new(&self.rules, &self.policy, metadata, pod, around)
    }

    pub fn limits(&self) -> Limits {
        self.rules.adopt.limits.unwrap_or_default()
    }

    /// None while there is no evidence, or if the size would make the pod invalid.
    pub fn advise(&self, subject: &Subject, limits: Limits, around: &Surroundings) -> Option<Advice> {
        let Subject { setting, asked, bounds, pod, .. } = subject;
        let (bytes, why_memory) = self.memory(subject).filter(|_| pod.resources.is_none())?;
        // A container that restarts in place would meet the same limit again and again.
        let is_managed = limits == Limits::Managed && pod.restart_policy.as_deref() == Some("Never");
        let memory = if is_managed { MemoryWish::Exactly(bytes) } else { MemoryWish::Request(bytes) };
        let cores = self.models.cpu.request(setting).filter(|_| is_managed || !asked.is_guaranteed());
        let resources = fit(memory, cores.map_or(CpuWish::Keep, CpuWish::Measured), *asked, bounds);

        let mut why = why::memory(resources, bytes, &why_memory, bounds, self.models.memory.estimate(setting));
        why += &why::cpu(resources, if cores.is_some() { why::FOLLOWS_USE } else { "as asked" });
        why += &format!("; by SizingProfile {}", self.profile);
        is_admitted(pod, subject.index, resources, &around.limit_ranges).then_some(Advice { resources, why })
    }

    fn memory(&self, Subject { setting, asked, metadata, .. }: &Subject) -> Option<(u64, String)> {
        let as_asked = asked.first_guess_bytes();
        // An owner that retries with more, as Nextflow does, must not be undone.
        if let Some(killed_at) = self.kills.limit_for(setting) {
            let bytes = why::with_slack(self.models.memory.size_after_oom(setting, killed_at)).max(as_asked);
            return Some((bytes, format!("raised after an OOM kill at {}", format_bytes(killed_at))));
        }
        let failures = metadata.annotations.as_ref().and_then(|annotations| annotations.get(FAILURE_COUNT));
        let size = self.models.memory.size(setting, as_asked);
        let is_retry = failures.is_some_and(|count| count != "0") || self.kills.has_failed(setting);
        let bytes = why::with_slack(size.bytes);
        (size.basis != Basis::FirstGuess && (!is_retry || bytes > as_asked)).then(|| (bytes, size.basis.to_string()))
    }
}
