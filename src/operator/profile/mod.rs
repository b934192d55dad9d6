//! The SizingProfile controller, which reports what each profile has learnt.

mod policy;
mod savings;
mod status;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use kube::ResourceExt;
use kube::core::DeserializeGuard;
use kube::runtime::controller::Action;
use kube::runtime::reflector::ObjectRef;
use tokio::task::block_in_place;

pub use policy::Policy;

use super::Context;
use super::cluster::{Cluster, create_once, describe};
use super::conditions::Refusal;
use super::wake::Wakes;
use crate::api::{SimulationJob, SizingProfile, SizingProfileSpec};

/// A status is made from the whole history.
const DEBOUNCE: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(10);

pub async fn control(context: Arc<Context>, wakes: Wakes<DeserializeGuard<SizingProfile>>) {
    wakes
        .drive(&context, context.cluster.profiles.clone(), DEBOUNCE, |profile| reconcile(profile, context.clone()))
        .await;
}

async fn reconcile(profile: Arc<DeserializeGuard<SizingProfile>>, context: Arc<Context>) -> Action {
    // The jobs that use an unreadable profile say so.
    let Ok(profile) = &profile.0 else { return Action::await_change() };
    match report(profile, &context).await {
        Ok(()) => Action::await_change(),
        Err(error) => {
            context.metrics.reconcile_errors::<SizingProfile>().inc();
            tracing::warn!(namespace = profile.namespace(), name = profile.name_any(), "{}", describe(&error));
            Action::requeue(RETRY_AFTER)
        }
    }
}

async fn report(profile: &SizingProfile, context: &Context) -> Result<()> {
    let health = context.health.report();
    let operator = status::Operator {
        prometheus_fault: health.prometheus_fault,
        webhook_fault: match context.settings.webhook {
            _ if context.advisors.is_exempt(&profile.namespace().unwrap_or_default()) => {
                Some("pods of kube-system and of simsize's own namespace are never changed".into())
            }
            None => Some("the operator runs without its webhook".into()),
            Some(_) => health.webhook_fault,
        },
    };
    let archive = context.library.open(&context.cluster, profile, &profile.name_any()).await?.archive().clone();
    let (status, notices) = block_in_place(|| status::of(profile, &archive, &operator, Timestamp::now()));
    if profile.status.as_ref() != Some(&status) {
        context.cluster.write_status(profile, &status).await?;
    }
    for notice in notices.into_iter().filter(|notice| notice.is_warning) {
        context.cluster.publish(profile, notice).await;
    }
    Ok(())
}

/// The policy of a job's profile, which is created if it is missing.
pub async fn policy_for(cluster: &Cluster, job: &SimulationJob) -> Result<Policy> {
    let name = job.profile_name();
    let refusal = |why: String| Refusal::new("InvalidProfile", format!("SizingProfile {name}: {why}"));
    let spec = match cluster.profiles.get(&ObjectRef::new(name).within(&job.namespace().unwrap_or_default())) {
        Some(cached) => cached.0.as_ref().map_err(|invalid| refusal(invalid.to_string()))?.spec.clone(),
        None => {
            // One that was applied together with the job may not be in the cache yet, and its bounds must hold.
            let (api, fresh) = (cluster.api(job), SizingProfile::new(name, SizingProfileSpec::default()));
            match create_once(&api, &fresh).await.with_context(|| format!("cannot create SizingProfile {name}"))? {
                Some(created) => created.spec,
                None => api.get(name).await.with_context(|| format!("cannot read SizingProfile {name}"))?.spec,
            }
        }
    };
    Ok(Policy::try_from(&spec).map_err(|error| refusal(error.to_string()))?)
}
