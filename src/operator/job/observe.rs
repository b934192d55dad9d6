//! Finds the Jobs and pods of a sweep's attempts.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Event, Pod};
use kube::api::ListParams;
use kube::runtime::reflector::Store;
use kube::{Resource, ResourceExt};

use super::attempt::Attempt;
use super::judge::Seen;
use super::ledger::Ledger;
use super::spec::{Spec, sweep_id};
use crate::api::{SimulationJob, names};
use crate::operator::cluster::Cluster;
use crate::operator::fate::Obstacle;
use crate::operator::wake::Watched;

/// The Job controller creates pods well within this time, unless something refuses them.
const PODS_OVERDUE_AFTER: SignedDuration = SignedDuration::from_secs(3);

/// The cached Jobs and pods of one sweep.
pub struct Children {
    pub jobs: Vec<Arc<Job>>,
    pub pods: Vec<Arc<Pod>>,
}

/// The run and attempt numbers on an object.
pub fn attempt_of(object: &impl Resource) -> Option<(u32, u32)> {
    let number = |label| object.labels().get(label)?.parse().ok();
    number(names::RUN).zip(number(names::ATTEMPT))
}

impl Children {
    /// Take these before reading the ledger. It then knows of every one of them, so none is mistaken for litter.
    pub fn cached(cluster: &Cluster, job: &SimulationJob) -> Self {
        Self { jobs: owned(&cluster.jobs, job), pods: owned(&cluster.pods, job) }
    }

    /// The objects of each active attempt, by run. What the cache lacks is looked for at the API server.
    pub async fn of_active(
        &self,
        cluster: &Cluster,
        job: &SimulationJob,
        (spec, ledger): (&Spec, &Ledger),
        now: Timestamp,
    ) -> Result<BTreeMap<u32, Seen>> {
        let mut jobs = self.jobs.iter().cloned().into_group_map_by(|job| attempt_of(job.as_ref()));
        let mut pods = self.pods.iter().cloned().into_group_map_by(|pod| attempt_of(pod.as_ref()));
        let mut all = BTreeMap::new();
        let mut has_asked_why = false;
        for attempt in ledger.active.values() {
            let key = Some((attempt.run, attempt.number()));
            let (cached_job, pods) = (jobs.remove(&key).and_then(|mut jobs| jobs.pop()), pods.remove(&key));
            let mut seen = Seen { job: cached_job, pods: pods.unwrap_or_default(), refusal: None };
            let lacks_pods = seen.pods.len() < attempt.ranks as usize;
            if seen.job.is_none() || (lacks_pods && seen.job_succeeded().is_some()) {
                seen = live(cluster, job, spec, attempt).await.context("cannot look for a run's Job")?;
            } else if lacks_pods && !has_asked_why && now.duration_since(attempt.created_at) > PODS_OVERDUE_AFTER {
                // What refuses one attempt's pods refuses the others' too.
                has_asked_why = true;
                seen.refusal = why_no_pods(cluster, &seen).await.context("cannot read a Job's events")?;
            }
            seen.pods.sort_by_key(|pod| pod.name_any());
            all.insert(attempt.run, seen);
        }
        Ok(all)
    }
}

fn owned<K: Watched>(store: &Store<K>, job: &SimulationJob) -> Vec<Arc<K>> {
    let id = sweep_id(job);
    store.state_filter(|child| {
        child.meta().namespace == job.metadata.namespace
            && child.labels().get(names::SWEEP) == Some(&id)
            && child.labels().get(names::JOB) == job.metadata.name.as_ref()
    })
}

async fn live(cluster: &Cluster, job: &SimulationJob, spec: &Spec, attempt: &Attempt) -> kube::Result<Seen> {
    let found = cluster.api::<Job>(job).get_opt(&spec.job_name(attempt.run, attempt.number())).await?;
    let selector =
        super::manifest::labels(spec, attempt).iter().map(|(name, value)| format!("{name}={value}")).join(",");
    let pods = cluster.api::<Pod>(job).list(&ListParams::default().labels(&selector)).await?;
    Ok(Seen { job: found.map(Arc::new), pods: pods.into_iter().map(Arc::new).collect(), refusal: None })
}

/// A Job whose pods are refused, by a quota for one, says so only in Events.
async fn why_no_pods(cluster: &Cluster, seen: &Seen) -> kube::Result<Option<Obstacle>> {
    let Some(job) = seen.job.as_deref() else { return Ok(None) };
    let selector = format!("involvedObject.uid={},reason=FailedCreate", job.uid().unwrap_or_default());
    let events = cluster.api::<Event>(job).list(&ListParams::default().fields(&selector)).await?;
    let latest = events.into_iter().max_by_key(|event| event.last_timestamp.clone());
    Ok(latest.and_then(|event| Some(Obstacle { reason: event.reason?, message: event.message? })))
}
