//! The operator's view of the cluster: cached watches, and the writes that every controller makes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::autoscaling::v1::HorizontalPodAutoscaler;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{LimitRange, Node, Pod, ResourceQuota};
use kube::api::{ApiResource, DynamicObject, PartialObjectMeta, Patch, PatchParams, PostParams};
use kube::core::DeserializeGuard;
use kube::runtime::events::{Event, EventType, Recorder};
use kube::runtime::reflector::Store;
use kube::{Api, Client, Resource, ResourceExt};
use serde::Serialize;
use serde_json::json;

use super::cache::{follow, slim_job, slim_node, slim_pod};
use super::conditions::Notice;
use super::resources::Surroundings;
use super::wake::{self, Waker, Wakes, Watched};
use crate::api::{CapacityPlan, LoadPolicy, RunHistory, SimulationJob, SimulationPool, SizingProfile, names};

/// The API server refuses an Event with a longer note.
const LONGEST_NOTE_BYTES: usize = 1024;

/// A kind of object that lives in a namespace.
pub trait Namespaced: Watched + Resource<Scope = NamespaceResourceScope> {}

impl<K: Watched + Resource<Scope = NamespaceResourceScope>> Namespaced for K {}

/// Caches that may lag the API server a little. The guards keep one unreadable object from stalling a watch.
pub struct Cluster {
    pub client: Client,
    pub simulation_jobs: Store<DeserializeGuard<SimulationJob>>,
    pub profiles: Store<DeserializeGuard<SizingProfile>>,
    pub pools: Store<DeserializeGuard<SimulationPool>>,
    pub plans: Store<DeserializeGuard<CapacityPlan>>,
    pub policies: Store<DeserializeGuard<LoadPolicy>>,
    pub autoscalers: Store<HorizontalPodAutoscaler>,
    pub histories: Store<PartialObjectMeta<RunHistory>>,
    /// Grows whenever any of those changes.
    pub history_changes: Arc<AtomicU64>,
    /// Only simsize's own.
    pub jobs: Store<Job>,
    /// Only simsize's own.
    pub pods: Store<Pod>,
    pub nodes: Store<Node>,
    limit_ranges: Store<LimitRange>,
    quotas: Store<ResourceQuota>,
    pub job_waker: Waker<DeserializeGuard<SimulationJob>>,
    profile_waker: Waker<DeserializeGuard<SizingProfile>>,
    recorder: Recorder,
}

/// What the watches have for each controller.
pub struct ControllerWakes {
    pub jobs: Wakes<DeserializeGuard<SimulationJob>>,
    pub profiles: Wakes<DeserializeGuard<SizingProfile>>,
    pub pools: Wakes<DeserializeGuard<SimulationPool>>,
    pub plans: Wakes<DeserializeGuard<CapacityPlan>>,
    pub policies: Wakes<DeserializeGuard<LoadPolicy>>,
    pub pods: Wakes<Pod>,
}

impl Cluster {
    /// Starts the watches, which keep trying for as long as the process lives.
    pub fn watch(client: Client) -> (Self, ControllerWakes) {
        let ((job_waker, jobs), (profile_waker, profiles), (pod_waker, pods)) =
            (wake::channel(), wake::channel(), wake::channel());
        let (waker, owner_waker, pod_owner_waker) = (job_waker.clone(), job_waker.clone(), job_waker.clone());
        let (own_waker, history_waker) = (profile_waker.clone(), profile_waker.clone());
        let ((pool_waker, pools), (plan_waker, plans), (policy_waker, policies)) =
            (wake::channel(), wake::channel(), wake::channel());
        let history_changes = Arc::new(AtomicU64::new(0));
        let cluster = Self {
            history_changes: history_changes.clone(),
            simulation_jobs: follow(all(&client), "", |_| {}, move |job| waker.wake_object(job)),
            profiles: follow(all(&client), "", |_| {}, move |profile| own_waker.wake_object(profile)),
            pools: follow(all(&client), "", |_| {}, move |pool| pool_waker.wake_object(pool)),
            plans: follow(all(&client), "", |_| {}, move |plan| plan_waker.wake_object(plan)),
            policies: follow(all(&client), "", |_| {}, move |policy| policy_waker.wake_object(policy)),
            autoscalers: follow(
                all(&client),
                "",
                |it: &mut HorizontalPodAutoscaler| it.annotations_mut().clear(),
                |_| {},
            ),
            histories: follow(
                all(&client),
                names::PROFILE,
                |_| {},
                move |chunk: &PartialObjectMeta<RunHistory>| {
                    history_changes.fetch_add(1, Ordering::Relaxed);
                    history_waker.wake(chunk, chunk.labels().get(names::PROFILE));
                },
            ),
            jobs: follow(all(&client), names::SWEEP, slim_job, move |job| {
                owner_waker.wake(job, job.labels().get(names::JOB));
            }),
            pods: follow(all(&client), names::SWEEP, slim_pod, move |pod| {
                pod_owner_waker.wake(pod, pod.labels().get(names::JOB));
                pod_waker.wake_object(pod);
            }),
            nodes: follow(all(&client), "", slim_node, |_| {}),
            limit_ranges: follow(all(&client), "", |_| {}, |_| {}),
            quotas: follow(all(&client), "", |_| {}, |_| {}),
            job_waker,
            profile_waker,
            recorder: Recorder::new(client.clone(), "simsize".into()),
            client,
        };
        (cluster, ControllerWakes { jobs, profiles, pools, plans, policies, pods })
    }

    /// Waits until every cache has been filled once.
    pub async fn until_listed(&self) -> Result<()> {
        tokio::try_join!(
            self.simulation_jobs.wait_until_ready(),
            self.profiles.wait_until_ready(),
            self.pools.wait_until_ready(),
            self.plans.wait_until_ready(),
            self.policies.wait_until_ready(),
            self.autoscalers.wait_until_ready(),
            self.histories.wait_until_ready(),
            self.jobs.wait_until_ready(),
            self.pods.wait_until_ready(),
            self.nodes.wait_until_ready(),
            self.limit_ranges.wait_until_ready(),
            self.quotas.wait_until_ready(),
        )?;
        Ok(())
    }

    /// Has every SimulationJob reconciled.
    pub fn wake_jobs(&self) {
        self.simulation_jobs.state().iter().for_each(|job| self.job_waker.wake_object(job.as_ref()));
    }

    /// Has every SizingProfile reconciled.
    pub fn wake_profiles(&self) {
        self.profiles.state().iter().for_each(|profile| self.profile_waker.wake_object(profile.as_ref()));
    }

    /// What limits the pods in the namespace of `beside`.
    pub fn surroundings(&self, beside: &impl Resource) -> Surroundings {
        let (limit_ranges, quotas) = (cached_beside(&self.limit_ranges, beside), cached_beside(&self.quotas, beside));
        Surroundings { nodes: self.nodes.state(), limit_ranges, quotas }
    }

    /// The API for one kind of object in the namespace of `beside`.
    pub fn api<K: Namespaced>(&self, beside: &impl Resource) -> Api<K> {
        api_beside(&self.client, beside)
    }

    /// Replaces an object's status, unless it has been deleted and made again meanwhile.
    pub async fn write_status<K: Watched>(&self, object: &K, status: &impl Serialize) -> Result<()> {
        let patch = serde_json::from_value(json!([
            { "op": "test", "path": "/metadata/uid", "value": object.uid() },
            { "op": "add", "path": "/status", "value": status },
        ]))?;
        let (client, resource) = (self.client.clone(), ApiResource::erase::<K>(&()));
        let api: Api<DynamicObject> = match object.namespace() {
            Some(namespace) => Api::namespaced_with(client, &namespace, &resource),
            None => Api::all_with(client, &resource),
        };
        let written = api.patch_status(&object.name_any(), &PatchParams::default(), &Patch::Json::<()>(patch)).await;
        unless_gone(written).context("cannot write the status")
    }

    /// Tells whoever describes the object. Nothing depends on an Event, so failing to send one is only logged.
    pub async fn publish(&self, object: &impl Watched, notice: Notice) {
        let Notice { is_warning, reason, mut note, job } = notice;
        note.truncate(note.floor_char_boundary(LONGEST_NOTE_BYTES));
        tracing::info!(namespace = object.namespace(), name = object.name_any(), reason, "{note}");
        let event = Event {
            type_: if is_warning { EventType::Warning } else { EventType::Normal },
            reason,
            note: Some(note),
            action: "Reconcile".into(),
            secondary: job.map(|name| {
                let mut job = Job::default();
                (job.metadata.name, job.metadata.namespace) = (Some(name), object.namespace());
                job.object_ref(&())
            }),
        };
        if let Err(error) = self.recorder.publish(&event, &object.object_ref(&())).await {
            tracing::warn!("cannot publish an event: {error}");
        }
    }
}

/// The API for one kind of object in the namespace of `beside`.
pub fn api_beside<K: Namespaced>(client: &Client, beside: &impl Resource) -> Api<K> {
    Api::namespaced(client.clone(), beside.meta().namespace.as_deref().unwrap_or_default())
}

/// The cached objects in the namespace of `beside`.
pub fn cached_beside<K: Watched>(store: &Store<K>, beside: &impl Resource) -> Vec<Arc<K>> {
    store.state_filter(|object| object.meta().namespace == beside.meta().namespace)
}

/// The cached objects that could be read.
pub fn readable<K>(cached: &[Arc<DeserializeGuard<K>>]) -> impl Iterator<Item = &K> {
    cached.iter().filter_map(|guard| guard.0.as_ref().ok())
}

/// Creates an object, or gives none if one of its name exists.
pub async fn create_once<K: Watched + Serialize>(api: &Api<K>, object: &K) -> kube::Result<Option<K>> {
    match api.create(&PostParams::default(), object).await {
        Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(None),
        result => result.map(Some),
    }
}

/// Counts a write to an object that is gone as done.
pub fn unless_gone<T>(result: kube::Result<T>) -> kube::Result<()> {
    match result {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
        result => result.map(drop),
    }
}

/// Whether a write lost a race with another, so that reading again and retrying will do.
pub fn is_race(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(kube::Error::Api(status)) if status.is_conflict() || status.is_already_exists())
}

/// An error and its causes, with the API server's own words in place of its whole answer.
pub fn describe(error: &anyhow::Error) -> String {
    let mut causes = Vec::new();
    for cause in error.chain() {
        if let Some(kube::Error::Api(status)) = cause.downcast_ref() {
            causes.push(status.message.clone());
            break;
        }
        causes.push(cause.to_string());
    }
    causes.join(": ")
}

fn all<K: Watched>(client: &Client) -> Api<K> {
    Api::all(client.clone())
}
