//! The SimulationJob controller.
//!
//! ```text
//! read     storage, observe        the ledger, and the Jobs and pods of its active attempts
//! decide   judge, settle           how each attempt ended: its record, and the run's next step
//!          order, pace, start      which runs go next, and how many, as `planner` keeps them
//!          sizer, manifest         the size of each, and its Job
//! write    storage, apply, status  records, then the ledger, then Jobs, then what users see
//! ```

mod apply;
mod attempt;
#[cfg(test)]
mod fixtures;
mod judge;
mod ledger;
mod manifest;
mod observe;
mod order;
mod pace;
mod planner;
mod reconcile;
mod record;
mod restore;
mod settle;
mod sizer;
mod spec;
mod start;
mod status;
mod storage;
mod sweep;
mod template;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use kube::core::DeserializeGuard;
use kube::runtime::controller::Action;
use kube::{Resource, ResourceExt};
use parking_lot::Mutex;

pub use attempt::Attempt;
pub use ledger::Ledger;
pub(super) use observe::attempt_of;
pub(super) use record::setting;
pub use spec::sweep_id;
pub use storage::Storage;
pub use sweep::Sweep;

use super::Context;
use super::cluster::{Cluster, describe, is_race};
use super::conditions::{Notice, Refusal};
use super::wake::Wakes;
use crate::api::{SimulationJob, SimulationJobStatus};
use reconcile::{Memo, reconcile};

/// A pod's change and its Job's come together.
const DEBOUNCE: Duration = Duration::from_millis(10);
const AFTER_RACE: Duration = Duration::from_millis(200);
/// ConfigMaps are not watched, so this is also how soon a mended sweep file is seen.
const AFTER_ERROR: Duration = Duration::from_secs(5);

/// What is remembered of each unfinished job, by UID.
#[derive(Default)]
struct Memos(Mutex<HashMap<Option<String>, Memo>>);

impl Memos {
    /// A deleted job is not reconciled again, so its memo goes when another's is first made.
    fn take(&self, job: &SimulationJob, cluster: &Cluster) -> Memo {
        let mut memos = self.0.lock();
        memos.remove(&job.metadata.uid).unwrap_or_else(|| {
            memos.retain(|uid, _| cluster.simulation_jobs.find(|job| job.meta().uid == *uid).is_some());
            Memo::default()
        })
    }
}

pub(super) async fn control(context: Arc<Context>, wakes: Wakes<DeserializeGuard<SimulationJob>>) {
    let memos = Arc::new(Memos::default());
    let jobs = context.cluster.simulation_jobs.clone();
    wakes.drive(&context, jobs, DEBOUNCE, |job| handle(job, memos.clone(), context.clone())).await;
}

async fn handle(guarded: Arc<DeserializeGuard<SimulationJob>>, memos: Arc<Memos>, context: Arc<Context>) -> Action {
    let job = match &guarded.0 {
        Ok(job) if job.metadata.deletion_timestamp.is_none() => job,
        Ok(_) => return Action::await_change(),
        Err(invalid) => {
            let notice =
                Notice { is_warning: true, reason: "InvalidSpec".into(), note: invalid.to_string(), job: None };
            context.cluster.publish(guarded.as_ref(), notice).await;
            return Action::await_change();
        }
    };
    let mut memo = memos.take(job, &context.cluster);
    let again = match reconcile(job, &mut memo, &context).await {
        Ok(Some(again)) => again,
        Ok(None) => return Action::await_change(),
        Err(error) if is_race(&error) => AFTER_RACE,
        Err(error) => {
            let refusal = error.downcast().unwrap_or_else(|error| {
                context.metrics.reconcile_errors::<SimulationJob>().inc();
                Refusal::new("ApiError", describe(&error))
            });
            let (status, notices) = status::refused(job, &refusal, Timestamp::now());
            if let Err(error) = report(&context.cluster, job, status, notices).await {
                tracing::warn!(namespace = job.namespace(), name = job.name_any(), "{refusal}; {}", describe(&error));
            }
            AFTER_ERROR
        }
    };
    memos.0.lock().insert(job.uid(), memo);
    Action::requeue(again)
}

async fn report(
    cluster: &Cluster,
    job: &SimulationJob,
    status: SimulationJobStatus,
    notices: Vec<Notice>,
) -> Result<()> {
    if job.status.as_ref() != Some(&status) {
        cluster.write_status(job, &status).await?;
    }
    for notice in notices {
        cluster.publish(job, notice).await;
    }
    Ok(())
}
