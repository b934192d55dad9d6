//! The controllers. Each reads the cluster, decides in pure functions, and then writes.

mod admission;
mod adopt;
mod capacity;
mod cluster;
mod conditions;
pub mod explain;
mod fate;
mod health;
pub mod history;
pub mod job;
mod labels;
mod load;
mod meter;
mod periodic;
mod pool;
mod profile;
pub mod release;
mod resize;
mod resources;
mod totals;
mod variables;
mod wake;
mod why;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use futures::future::OptionFuture;
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};

use crate::usage::Prometheus;
pub use admission::{Webhook, unregister as unregister_webhook};
use adopt::Advisors;
pub use capacity::remove_placeholders;
use cluster::Cluster;
pub(crate) use cluster::{create_once, describe};
use health::Health;
use history::Library;
use load::Placements;
pub use profile::Policy;
use resize::Resizer;

/// The image that holds the launcher, as pods name it.
#[derive(Debug, Clone)]
pub struct LauncherImage {
    /// The image's reference.
    pub name: String,
    /// Its `imagePullPolicy`.
    pub pull_policy: String,
}

/// What the controllers share.
struct Context {
    cluster: Cluster,
    library: Library,
    prometheus: Arc<Prometheus>,
    health: Arc<Health>,
    advisors: Advisors,
    resizer: Resizer,
    placements: Placements,
    launcher: Option<LauncherImage>,
    webhook: Option<Webhook>,
}

/// Runs the operator until it is told to stop.
///
/// It may stop at any point: whatever it has decided is in the cluster before it is acted on.
pub async fn run(
    client: Client,
    prometheus: Prometheus,
    launcher: Option<LauncherImage>,
    webhook: Option<Webhook>,
    listen: Option<SocketAddr>,
) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let (health, prometheus) = (Arc::new(Health::default()), Arc::new(prometheus));
    let (cluster, wakes) = Cluster::watch(client);
    let advisors = Advisors::new(webhook.as_ref().map(|webhook| webhook.namespace.clone()));
    let (library, resizer, placements) = Default::default();
    let context =
        Arc::new(Context { cluster, library, prometheus, health, advisors, resizer, placements, launcher, webhook });
    let wake_all = || {
        context.cluster.wake_jobs();
        context.cluster.wake_profiles();
    };

    let control = async {
        context.cluster.until_listed().await?;
        context.health.set_ready();
        tracing::info!("watching the cluster");
        let controllers = async {
            tokio::join!(
                adopt::control(context.clone()),
                resize::control(context.clone()),
                job::control(context.clone(), wakes.jobs),
                profile::control(context.clone(), wakes.profiles),
                periodic::control(context.clone(), context.cluster.pools.clone(), wakes.pools),
                periodic::control(context.clone(), context.cluster.plans.clone(), wakes.plans),
                periodic::control(context.clone(), context.cluster.policies.clone(), wakes.policies),
                release::control(context.clone(), wakes.pods),
                context.health.watch_prometheus(&context.prometheus, wake_all),
            )
        };
        let admission = context.webhook.clone().map(|webhook| admission::control(context.clone(), webhook));
        tokio::select! {
            Some(result) = OptionFuture::from(admission) => result,
            _ = controllers => Ok(()),
        }
    };
    tokio::select! {
        result = control => result,
        Some(result) = OptionFuture::from(listen.map(|address| health::serve(context.clone(), address))) => result,
        _ = terminate.recv() => Ok(()),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}
