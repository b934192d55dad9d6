//! The controllers. Each reads the cluster, decides in pure functions, and then writes.

mod cluster;
mod conditions;
mod health;
pub mod history;
pub mod job;
mod profile;
pub mod release;
mod resources;
mod wake;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use futures::future::OptionFuture;
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};

use crate::usage::Prometheus;
use cluster::Cluster;
pub(crate) use cluster::{create_once, describe};
use health::Health;
use history::Library;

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
    launcher: Option<LauncherImage>,
}

/// Runs the operator until it is told to stop.
///
/// It may stop at any point: whatever it has decided is in the cluster before it is acted on.
pub async fn run(
    client: Client,
    prometheus: Prometheus,
    launcher: Option<LauncherImage>,
    listen: Option<SocketAddr>,
) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let (health, prometheus) = (Arc::new(Health::default()), Arc::new(prometheus));
    let (cluster, wakes) = Cluster::watch(client);
    let context = Arc::new(Context { cluster, library: Library::default(), prometheus, health, launcher });

    let control = async {
        context.cluster.until_listed().await?;
        context.health.set_ready();
        tracing::info!("watching the cluster");
        tokio::join!(
            job::control(context.clone(), wakes.jobs),
            profile::control(context.clone(), wakes.profiles),
            release::control(context.clone(), wakes.pods),
            context.health.watch_prometheus(&context.prometheus, || context.cluster.wake_jobs()),
        );
        Ok(())
    };
    tokio::select! {
        result = control => result,
        Some(result) = OptionFuture::from(listen.map(|address| context.health.clone().serve(address))) => result,
        _ = terminate.recv() => Ok(()),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}
