//! Whether the operator, and the Prometheus that it relies on, are well.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context as _, Result};
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::net::TcpListener;

use super::cluster::readable;
use super::{Context, pool};
use crate::usage::Prometheus;

const PROBE_EVERY: Duration = Duration::from_secs(10);
/// The bundled Prometheus starts a moment after the operator.
const PROBE_WHILE_DOWN_EVERY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Health {
    is_ready: AtomicBool,
    prometheus_fault: Fault,
    webhook_fault: Fault,
}

#[derive(Default)]
struct Fault(Mutex<Option<String>>);

impl Fault {
    fn get(&self) -> Option<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Says whether that is a change.
    fn set(&self, fault: Option<String>) -> bool {
        std::mem::replace(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), fault.clone()) != fault
    }
}

impl Health {
    pub fn set_ready(&self) {
        self.is_ready.store(true, Ordering::Relaxed);
    }

    /// What was wrong with Prometheus when it was last probed.
    pub fn prometheus_fault(&self) -> Option<String> {
        self.prometheus_fault.get()
    }

    /// Why the webhook could not be registered.
    pub fn webhook_fault(&self) -> Option<String> {
        self.webhook_fault.get()
    }

    /// Says whether that is a change.
    pub fn set_webhook_fault(&self, fault: Option<String>) -> bool {
        self.webhook_fault.set(fault)
    }

    /// Probes Prometheus for ever, and calls `changed` when it fails or recovers.
    pub async fn watch_prometheus(&self, prometheus: &Prometheus, changed: impl Fn()) {
        loop {
            let fault = prometheus.probe().await.err().map(|error| format!("{error:#}"));
            if self.prometheus_fault.set(fault.clone()) {
                match &fault {
                    Some(fault) => tracing::warn!("cannot measure through Prometheus: {fault}"),
                    None => tracing::info!("Prometheus answers again"),
                }
                changed();
            }
            tokio::time::sleep(if fault.is_some() { PROBE_WHILE_DOWN_EVERY } else { PROBE_EVERY }).await;
        }
    }
}

/// Serves the kubelet's probes and the metrics. Sweeps go on without Prometheus, so readiness does not depend on it.
pub(super) async fn serve(context: Arc<Context>, address: SocketAddr) -> Result<()> {
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let routes = Router::new()
        .route("/healthz", get(StatusCode::OK))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics));
    Ok(axum::serve(listener, routes.with_state(context)).await?)
}

async fn ready(State(context): State<Arc<Context>>) -> StatusCode {
    if context.health.is_ready.load(Ordering::Relaxed) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

async fn metrics(State(context): State<Arc<Context>>) -> String {
    pool::metrics(&readable(&context.cluster.pools.state()).collect::<Vec<_>>())
}
