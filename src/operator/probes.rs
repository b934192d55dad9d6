//! Answers the kubelet's probes and Prometheus' scrapes.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context as _, Result};
use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use tokio::net::TcpListener;

use super::{Context, metrics};

pub(super) async fn serve(context: Arc<Context>, address: SocketAddr) -> Result<()> {
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let routes = Router::new()
        .route("/healthz", get(StatusCode::OK))
        .route("/readyz", get(ready))
        .route("/metrics", get(scrape));
    Ok(axum::serve(listener, routes.with_state(context)).await?)
}

/// Sweeps go on without Prometheus, and a replica that does not lead still serves admission, so neither counts.
async fn ready(State(context): State<Arc<Context>>) -> StatusCode {
    if context.is_ready.load(Ordering::Relaxed) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

async fn scrape(State(context): State<Arc<Context>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], metrics::text(&context))
}
