//! What resizing needs to know of a running pod. Thousands are held, and a whole `Pod` is several times the size.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{Container, Pod, ResourceRequirements};
use kube::ResourceExt;
use kube::api::ObjectMeta;

use super::Step;
use crate::api::names;
use crate::operator::fate::Rank;
use crate::operator::resources::Requirements;

/// A deferred resize is charged for as if it had happened, and so keeps other pods off the node.
const LONGEST_DEFERRAL: SignedDuration = SignedDuration::from_secs(10);

/// A pod whose sized container has started.
#[derive(Debug)]
pub struct Running {
    /// Its identity, version and labels.
    pub metadata: ObjectMeta,
    pub(super) container: String,
    pub(super) started_at: Timestamp,
    pub(super) has_restarted: bool,
    pub(super) resources: ResourceRequirements,
    /// The same as numbers.
    pub(super) requirements: Requirements,
    pub(super) obstacle: Option<&'static str>,
    pub(super) pending: Option<Pending>,
}

impl Running {
    pub fn of(pod: &Pod, container: &str) -> Option<Self> {
        let (rank, ObjectMeta { name, namespace, uid, resource_version, labels, .. }) =
            (Rank { pod, container }, pod.metadata.clone());
        let container = pod.spec.as_ref()?.containers.iter().find(|each| each.name == container)?;
        Some(Self {
            metadata: ObjectMeta { name, namespace, uid, resource_version, labels, ..ObjectMeta::default() },
            container: container.name.clone(),
            started_at: rank.started_at()?,
            has_restarted: rank.has_restarted(),
            resources: container.resources.clone().unwrap_or_default(),
            requirements: Requirements::of(container, &[]),
            obstacle: obstacle(pod, container),
            pending: Pending::of(pod, container),
        })
    }

    /// Enough of the pod to patch it, or to tell of it in an Event.
    pub(super) fn handle(&self) -> Pod {
        Pod { metadata: self.metadata.clone(), ..Pod::default() }
    }
}

/// An earlier resize that the node has not granted.
#[derive(Debug)]
pub struct Pending {
    is_final: bool,
    since: Option<Timestamp>,
    /// What the container has, unless that is what it asks for by now.
    held: Option<ResourceRequirements>,
}

impl Pending {
    pub fn of(pod: &Pod, container: &Container) -> Option<Self> {
        let rank = Rank { pod, container: &container.name };
        let condition = rank.condition("PodResizePending").filter(|pending| pending.status == "True")?;
        Some(Self {
            is_final: condition.reason.as_deref() == Some("Infeasible"),
            since: condition.last_transition_time.as_ref().map(|since| since.0),
            held: rank.resources().filter(|&held| Some(held) != container.resources.as_ref()).cloned(),
        })
    }

    /// What to do about it.
    pub fn step(&self, now: Timestamp) -> Step {
        let Self { is_final, since, .. } = *self;
        let is_stale = since.is_some_and(|since| now.duration_since(since) > LONGEST_DEFERRAL);
        let held = self.held.clone().filter(|_| is_final || is_stale);
        held.map_or(Step::Hold, |resources| Step::TakeBack { resources, is_final })
    }
}

/// Why a container must not be resized.
pub fn obstacle(pod: &Pod, container: &Container) -> Option<&'static str> {
    let spec = pod.spec.as_ref()?;
    let restarts = container.resize_policy.iter().flatten().any(|policy| policy.restart_policy == "RestartContainer");
    let is_queued = pod.labels().keys().chain(pod.annotations().keys()).any(|key| names::is_queue_key(key));
    [
        (
            pod.status.as_ref()?.qos_class.as_deref() == Some("BestEffort"),
            "it is BestEffort, and a QoS class cannot change",
        ),
        (is_queued, "it was admitted by Kueue, whose quota a resize would evade"),
        (restarts, "its resizePolicy would restart it"),
        (spec.resources.is_some(), "it has pod-level resources"),
        (spec.os.as_ref().is_some_and(|os| os.name == "windows"), "it runs on Windows"),
    ]
    .into_iter()
    .find_map(|(holds, reason)| holds.then_some(reason))
}
