//! The CapacityPlan controller, which groups a namespace's runs and keeps room warm for those to come.

mod outline;
mod placeholders;
mod spec;

use anyhow::Result;
use itertools::Itertools;
use k8s_openapi::api::core::v1::Container;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use tokio::task::block_in_place;

pub use placeholders::remove_all as remove_placeholders;

use super::Context;
use super::cluster::{cached_beside, readable};
use super::conditions::Refusal;
use super::history::Record;
use super::periodic::{DEFAULT_INTERVAL_SECONDS, Periodic, Ready, Turn};
use super::resources::Requirements;
use crate::api::{CapacityPlan, CapacityPlanStatus, Phase, SimulationJob};
use crate::data::tasks::Task;
use crate::groups::Size;
use outline::{History, Sweep};
use spec::Spec;

const TURNS_A_HORIZON: f64 = 10.0;

impl Periodic for CapacityPlan {
    /// Whether it is known to have no placeholders.
    type Memory = bool;

    fn verdict(status: &mut CapacityPlanStatus) -> (&mut Vec<Condition>, &mut Option<i64>) {
        (&mut status.conditions, &mut status.observed_generation)
    }

    fn interval_seconds(&self) -> i64 {
        Spec::try_from(&self.spec)
            .map_or(DEFAULT_INTERVAL_SECONDS, |spec| (spec.horizon_seconds / TURNS_A_HORIZON) as i64)
    }

    async fn take(
        &self,
        Turn { context, now, status, .. }: Turn<'_, CapacityPlanStatus>,
        is_bare: &mut bool,
    ) -> Result<Ready> {
        // The groups' names must outlast a turn that fails.
        status.groups = self.status.as_ref().map(|before| before.groups.clone()).unwrap_or_default();
        let history = history(self, context).await?;
        status.runs = history.tasks.len() as u32;
        let planned = async {
            let spec = Spec::try_from(&self.spec).map_err(|error| Refusal::invalid_spec(format!("{error:#}")))?;
            let (sweeps, seconds) = (sweeps(self, context), now.as_second() as f64);
            status.groups = block_in_place(|| outline::groups(&spec, &history, &sweeps, &status.groups, seconds))?;
            let Some(warm) = &self.spec.warm else { return Ok(Vec::new()) };
            placeholders::check(context, self, warm).await?;
            anyhow::Ok(placeholders::deployments(context, self, warm, &status.groups))
        };
        let (wanted, outcome) = match planned.await {
            Ok(wanted) => (wanted, Ok(())),
            // Placeholders cost money, so a plan that is refused keeps none.
            Err(error) if error.is::<Refusal>() => (Vec::new(), Err(error)),
            Err(error) => return Err(error),
        };
        if wanted.is_empty() {
            status.groups.iter_mut().for_each(|group| group.warm_pods = 0);
        }
        if !(*is_bare && wanted.is_empty()) {
            *is_bare = false;
            placeholders::keep(&context.cluster.client, self, &wanted).await?;
            *is_bare = wanted.is_empty();
        }
        outcome.map(|()| {
            if *is_bare {
                ("Reporting", "It forecasts each group's pods")
            } else {
                ("Warming", "Placeholders follow the forecast")
            }
        })
    }
}

fn counts(plan: &CapacityPlan, profile: &str) -> bool {
    plan.spec.profiles.is_empty() || plan.spec.profiles.iter().any(|name| name == profile)
}

async fn history(plan: &CapacityPlan, context: &Context) -> Result<History> {
    let profiles = cached_beside(&context.cluster.profiles, plan).iter().map(|it| it.name_any()).sorted().collect_vec();
    let mut history = History::default();
    for profile in profiles.into_iter().filter(|profile| counts(plan, profile)) {
        let shelf = context.library.open(&context.cluster, plan, &profile).await?;
        for Record { run, .. } in shelf.archive().records() {
            history.add(&profile, &run.setting.kind, |job| Task::of(&run, job));
        }
    }
    Ok(history)
}

/// The SimulationJobs that have runs to do.
fn sweeps(plan: &CapacityPlan, context: &Context) -> Vec<Sweep> {
    let sweep = |job: &SimulationJob| {
        let status = job.status.as_ref().filter(|status| matches!(status.phase, Phase::Pending | Phase::Running))?;
        let (runs, ranks) = (status.runs, job.spec.ranks.as_ref().and_then(|ranks| ranks.min).unwrap_or(1));
        let container: Container = serde_json::from_value(job.spec.template["spec"]["containers"][0].clone()).ok()?;
        let asked = Requirements::of(&container, &[]);
        let left = runs.total.saturating_sub(runs.succeeded + runs.failed);
        Some(Sweep {
            profile: job.profile_name().into(),
            template: Size { cpu: asked.cpu.most().unwrap_or(1.0), memory: asked.first_guess_bytes() as f64 },
            active_pods: runs.active.saturating_mul(ranks),
            known_pods: left.min(status.parallelism.unwrap_or(runs.active)).saturating_mul(ranks),
        })
    };
    readable(&cached_beside(&context.cluster.simulation_jobs, plan))
        .filter(|job| counts(plan, job.profile_name()))
        .filter_map(sweep)
        .collect()
}
