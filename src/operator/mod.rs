//! The controllers. Each reads the cluster, decides in pure functions, and then writes.

mod admission;
mod adopt;
mod cache;
mod capacity;
mod cluster;
mod conditions;
pub mod explain;
mod fate;
mod health;
pub mod history;
pub mod job;
mod labels;
mod leadership;
mod load;
mod meter;
mod metrics;
mod periodic;
mod pool;
mod probes;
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
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures::future::OptionFuture;
use http::{Method, Request};
use kube::client::{Body, ClientBuilder};
use kube::{Api, Client, Config};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;
use tower::filter::FilterLayer;

use crate::usage::Prometheus;
pub use admission::{WEBHOOK_CONFIGURATION, Webhook, unregister as unregister_webhook};
use adopt::Advisors;
pub use capacity::remove_placeholders;
use cluster::{Cluster, ControllerWakes};
pub(crate) use cluster::{create_once, describe};
use health::Health;
pub use health::HealthReport;
use history::Library;
pub use leadership::LEASE_NAME;
use leadership::{Candidate, Leadership};
use load::Placements;
use metrics::Metrics;
pub use profile::Policy;
use resize::Resizer;

/// A Service takes a moment to stop sending reviews to a pod that is ending.
const LAST_REVIEWS: Duration = Duration::from_secs(2);

/// How one replica of the operator runs.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Absent if runs go without the launcher.
    pub launcher: Option<LauncherImage>,
    /// Absent if it serves no admission.
    pub webhook: Option<Webhook>,
    /// Where it serves probes and metrics.
    pub listen: Option<SocketAddr>,
    /// The namespace of the Lease that its replicas share.
    pub lease_namespace: String,
    /// The pod that it runs in, if it does.
    pub pod_name: Option<String>,
}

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
    settings: Settings,
    cluster: Cluster,
    library: Library,
    prometheus: Arc<Prometheus>,
    leadership: Arc<Leadership>,
    metrics: Arc<Metrics>,
    health: Health,
    is_ready: AtomicBool,
    advisors: Advisors,
    resizer: Resizer,
    placements: Placements,
}

/// Runs the operator until it is told to stop.
///
/// It may be killed at any point: whatever it has decided is in the cluster before it is acted on.
pub async fn run(config: Config, prometheus: Prometheus, settings: Settings) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let (leadership, metrics): (Arc<Leadership>, Arc<Metrics>) = Default::default();
    let (cluster, wakes) = Cluster::watch(fenced_client(config.clone(), leadership.clone(), metrics.clone())?);
    // For what a replica writes about itself, whether it leads or not.
    let own_client = Client::try_from(config)?;
    // A container that restarts keeps its pod's name, and so takes its own Lease back at once.
    let identity = settings.pod_name.clone().unwrap_or_else(|| format!("process-{:016x}", rand::random::<u64>()));
    let mut candidate = Candidate::new(Api::namespaced(own_client.clone(), &settings.lease_namespace), identity);
    let context = Arc::new(Context {
        advisors: Advisors::new(settings.webhook.as_ref().map(|webhook| webhook.namespace.clone())),
        settings,
        cluster,
        library: Library::default(),
        prometheus: prometheus.into(),
        leadership,
        metrics,
        health: Health::default(),
        is_ready: AtomicBool::new(false),
        resizer: Resizer::default(),
        placements: Placements::default(),
    });

    let lead = async {
        let stand = async {
            context.cluster.until_listed().await?;
            candidate.stand(&context.leadership, &context.health).await;
            anyhow::Ok(())
        };
        tokio::select! {
            result = stand => result?,
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        tracing::info!("stopping");
        context.leadership.step_down().await;
        candidate.withdraw().await;
        OptionFuture::from(context.settings.webhook.as_ref().map(|_| sleep(LAST_REVIEWS))).await;
        Ok(())
    };
    tokio::select! {
        result = work(&context, wakes, own_client) => result,
        result = lead => result,
    }
}

/// Serves and reconciles. It ends only if it cannot listen.
async fn work(context: &Arc<Context>, wakes: ControllerWakes, own_client: Client) -> Result<()> {
    let Context { cluster, settings, .. } = context.as_ref();
    let wake_all = || {
        cluster.wake_jobs();
        cluster.wake_profiles();
    };
    let control = async {
        cluster.until_listed().await?;
        context.is_ready.store(true, Ordering::Relaxed);
        tracing::info!("watching the cluster");
        tokio::join!(
            adopt::control(context.clone()),
            resize::control(context.clone()),
            job::control(context.clone(), wakes.jobs),
            profile::control(context.clone(), wakes.profiles),
            periodic::control(context.clone(), cluster.pools.clone(), wakes.pools),
            periodic::control(context.clone(), cluster.plans.clone(), wakes.plans),
            periodic::control(context.clone(), cluster.policies.clone(), wakes.policies),
            release::control(context.clone(), wakes.pods),
            context.health.watch_prometheus(&context.prometheus, wake_all),
        );
        Ok(())
    };
    let admission = settings.webhook.clone().map(|webhook| admission::control(context.clone(), webhook, own_client));
    let probes = settings.listen.map(|address| probes::serve(context.clone(), address));
    tokio::select! {
        result = control => result,
        Some(result) = OptionFuture::from(admission) => result,
        Some(result) = OptionFuture::from(probes) => result,
    }
}

/// A client that refuses to write unless this replica leads, so that no controller has to remember to ask.
fn fenced_client(config: Config, leadership: Arc<Leadership>, metrics: Arc<Metrics>) -> Result<Client> {
    let fence = move |request: Request<Body>| {
        match request.method() {
            &Method::GET => metrics.api_reads.inc(),
            _ if leadership.is_held() => metrics.api_writes.inc(),
            _ => return Err("this replica no longer leads"),
        };
        Ok(request)
    };
    Ok(ClientBuilder::try_from(config)?.with_layer(&FilterLayer::new(fence)).build())
}
