//! Lets go of the pods that simsize's finalizer holds.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{ListParams, Patch, PatchParams};
use kube::runtime::controller::Action;
use kube::runtime::reflector::ObjectRef;
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::json;

use super::Context;
use super::cluster::{api_beside, describe, unless_gone};
use super::job::sweep_id;
use super::wake::Wakes;
use crate::api::names;

const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(5);

/// Whether simsize's finalizer is on a pod.
pub(super) fn is_held(pod: &impl Resource) -> bool {
    pod.finalizers().iter().any(|finalizer| finalizer == names::FINALIZER)
}

/// Takes simsize's finalizer, and no other, off a pod.
pub(super) async fn release(client: &Client, pod: &impl Resource) -> Result<()> {
    let patch = Patch::Strategic(json!({ "metadata": { "$deleteFromPrimitiveList/finalizers": [names::FINALIZER] } }));
    let name = pod.name_any();
    let patched = api_beside::<Pod>(client, pod).patch_metadata(&name, &PatchParams::default(), &patch).await;
    unless_gone(patched).with_context(|| format!("cannot release the pod {name}"))
}

/// Releases every held pod of the cluster, as uninstalling must, and counts them.
pub async fn release_all(client: &Client) -> Result<usize> {
    let pods = Api::<Pod>::all(client.clone()).list_metadata(&ListParams::default().labels(names::SWEEP)).await;
    let held: Vec<_> = pods.context("cannot list pods")?.into_iter().filter(is_held).collect();
    for pod in &held {
        release(client, pod).await?;
    }
    Ok(held.len())
}

/// Releases the pods of deleted SimulationJobs, which are no longer reconciled.
pub(super) async fn control(context: Arc<Context>, wakes: Wakes<Pod>) {
    wakes.drive(&context, context.cluster.pods.clone(), Duration::ZERO, |pod| reconcile(pod, context.clone())).await;
}

async fn reconcile(pod: Arc<Pod>, context: Arc<Context>) -> Action {
    if pod.metadata.deletion_timestamp.is_none() || !is_held(pod.as_ref()) {
        return Action::await_change();
    }
    let owner = pod.labels().get(names::JOB).zip(pod.namespace());
    let owner = owner.and_then(|(name, at)| context.cluster.simulation_jobs.get(&ObjectRef::new(name).within(&at)));
    let will_be_recorded = owner.is_some_and(|job| {
        job.meta().deletion_timestamp.is_none() && pod.labels().get(names::SWEEP) == Some(&sweep_id(job.as_ref()))
    });
    if !will_be_recorded && let Err(error) = release(&context.cluster.client, pod.as_ref()).await {
        context.metrics.reconcile_errors::<Pod>().inc();
        tracing::warn!("{}", describe(&error));
    }
    Action::requeue(LOOK_AGAIN_AFTER)
}
