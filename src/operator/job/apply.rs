//! Makes the cluster match a stored ledger.

use anyhow::{Context as _, Result};
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::batch::v1::Job;
use kube::ResourceExt;
use kube::api::{DeleteParams, Patch, PatchParams};
use serde_json::json;

use super::attempt::Attempt;
use super::ledger::Ledger;
use super::manifest::Manifest;
use super::observe::{Children, attempt_of};
use super::settle::Frame;
use super::spec;
use crate::api::{SimulationJob, names};
use crate::launch::keys;
use crate::operator::cluster::{Cluster, create_once, unless_gone};
use crate::operator::fate::Obstacle;
use crate::operator::{Context, release};

const WRITES_AT_ONCE: usize = 8;

/// Writes on a job what a backup of it needs to find its ledger again, unless that is there.
pub async fn mark(cluster: &Cluster, job: &SimulationJob) -> Result<()> {
    let identity = spec::identity(job);
    if job.annotations().get(names::IDENTITY) != Some(&identity) {
        let patch = json!({ "metadata": { "uid": job.uid(), "annotations": { names::IDENTITY: identity } } });
        let api = cluster.api::<SimulationJob>(job);
        let patched = api.patch_metadata(&job.name_any(), &PatchParams::default(), &Patch::Merge(patch)).await;
        unless_gone(patched).context("cannot annotate the job")?;
    }
    Ok(())
}

/// Creates an attempt's Job and what its ranks need, or says why the API server will not have them.
pub async fn create(
    Context { cluster, placements, .. }: &Context,
    job: &SimulationJob,
    attempt: &Attempt,
    frame: Frame<'_>,
) -> Result<Option<Obstacle>> {
    let manifest = Manifest { spec: frame.spec, sweep: frame.sweep, attempt, room: frame.room };
    let keys = manifest.needs_keys().then(keys::generate).transpose().context("cannot make an ssh key")?;
    let mut own = manifest.job(job);
    // The pods of one run share a template, and must not all prefer one node.
    if let Some(pod) = own.spec.as_mut().and_then(|spec| spec.template.spec.as_mut()).filter(|_| attempt.ranks == 1) {
        placements.steer(
            cluster,
            pod,
            attempt.resources.cpu_request_millis.map_or(1.0, |millis| millis as f64 / 1000.0),
            frame.now,
        );
    }
    let created = async {
        // If the operator stops before the rest is made, the run lets go at its start timeout and is made anew.
        let Some(owner) = create_once(&cluster.api(job), &own).await? else { return Ok(()) };
        if let Some(keys) = keys {
            create_once(&cluster.api(job), &manifest.secret(&owner, keys)).await?;
        }
        if let Some(service) = manifest.service(&owner) {
            create_once(&cluster.api(job), &service).await?;
        }
        Ok(())
    };
    match created.await {
        Ok(()) => Ok(None),
        Err(kube::Error::Api(status)) if [400, 403, 413, 422].contains(&status.code) => {
            Ok(Some(Obstacle { reason: "FailedCreate".into(), message: status.message }))
        }
        Err(error) => Err(error).context("cannot create a run's Job"),
    }
}

/// Releases the pods of recorded attempts, and deletes their Jobs but those kept for their logs.
///
/// With no ledger nothing will be recorded, so every pod is released; the Jobs are left to run on.
pub async fn tidy(cluster: &Cluster, children: &Children, ledger: Option<&Ledger>) -> Result<()> {
    let is_settled = |numbers: Option<(u32, u32)>| {
        let active = numbers.and_then(|(run, _)| ledger?.active.get(&run));
        active.is_none_or(|active| Some((active.run, active.number())) != numbers)
    };
    let mut releases = Vec::new();
    for pod in children.pods.iter().map(AsRef::as_ref) {
        if release::is_held(pod) && is_settled(attempt_of(pod)) {
            releases.push(release::release(&cluster.client, pod));
        }
    }
    let mut deletions = Vec::new();
    for job in children.jobs.iter().map(AsRef::as_ref) {
        let is_kept = ledger.is_none_or(|ledger| ledger.keeps(&job.name_any()));
        if !is_kept && job.metadata.deletion_timestamp.is_none() && is_settled(attempt_of(job)) {
            deletions.push(delete(cluster, job));
        }
    }
    stream::iter(releases).buffer_unordered(WRITES_AT_ONCE).try_collect::<()>().await?;
    stream::iter(deletions).buffer_unordered(WRITES_AT_ONCE).try_collect().await
}

async fn delete(cluster: &Cluster, job: &Job) -> Result<()> {
    // Without a propagation policy, deleting a Job leaves its pods running.
    let deleted = cluster.api::<Job>(job).delete(&job.name_any(), &DeleteParams::background()).await;
    unless_gone(deleted).context("cannot delete a finished Job")
}
