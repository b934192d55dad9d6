//! Works out, outside the operator, what a pod is a run of.

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube::{Client, ResourceExt};

use super::adopt::{Rules, Subject};
use super::cluster::api_beside;
use super::history::{self, Record};
use super::job::{self, attempt_of};
use super::profile::Policy;
use super::resources::Surroundings;
use crate::api::{SimulationJob, SizingProfile, names};
use crate::data::Setting;

/// Whether a record is of this pod's attempt.
pub fn is_record_of(pod: &Pod, record: &Record) -> bool {
    match &record.origin {
        Some(origin) => {
            pod.labels().get(names::SWEEP) == Some(&origin.sweep)
                && attempt_of(pod) == Some((origin.run, origin.attempt))
        }
        None => record.run.id.as_ref().zip(pod.uid()).is_some_and(|(id, uid)| id.starts_with(&uid)),
    }
}

/// The profile that sizes a pod, and what was known of the pod before it ran.
pub async fn origin(client: &Client, pod: &Pod) -> Result<(SizingProfile, Setting)> {
    let profiles = api_beside::<SizingProfile>(client, pod);
    if let Some((name, (run, number))) = pod.labels().get(names::JOB).zip(attempt_of(pod)) {
        let job = api_beside::<SimulationJob>(client, pod).get(name).await.context("cannot read its SimulationJob")?;
        let profile = profiles.get(job.profile_name()).await.context("cannot read its SizingProfile")?;
        let storage = job::Storage::open(client, &job).await?;
        let active = storage.ledger().and_then(|ledger| ledger.active.get(&run)).filter(|it| it.number() == number);
        if let Some(attempt) = active {
            return Ok((profile, job::setting(attempt, &storage.read_sweep().await?.0)));
        }
        let archive = history::Storage::new(api_beside(client, pod), job.profile_name()).load().await?;
        let record = archive.records().find(|record| is_record_of(pod, record));
        return Ok((profile, record.context("its attempt is no longer in the history")?.run.setting.clone()));
    }

    let adoption = |profile: SizingProfile| {
        let (rules, policy) = (Rules::new(profile.spec.adopt.as_ref()?).ok()?, Policy::try_from(&profile.spec).ok()?);
        let setting =
            Subject::new(&rules, &policy, &pod.metadata, pod.spec.as_ref()?, &Surroundings::default())?.setting;
        Some((rules.applies(), profile, setting))
    };
    let all = profiles.list(&ListParams::default()).await.context("cannot list SizingProfiles")?;
    let first = all.into_iter().filter_map(adoption).min_by_key(|(applies, profile, _)| (!applies, profile.name_any()));
    let (_, profile, setting) = first.context("no SimulationJob made it, and no SizingProfile adopts it")?;
    Ok((profile, setting))
}
