//! Stands in for Prometheus, since no cAdvisor sees these pods. Each holds 100 MiB and keeps one core busy.

use std::net::SocketAddr;

use anyhow::Result;
use axum::Router;
use itertools::Itertools;
use jiff::Timestamp;
use reqwest::Url;
use serde_json::json;
use simsize::usage::NEEDS;
use tokio::net::TcpListener;

pub async fn serve() -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    Ok(address)
}

async fn answer(form: String) -> String {
    let url = Url::parse(&format!("form:?{form}")).ok();
    let query = url.iter().flat_map(Url::query_pairs).find(|pair| pair.0 == "query").unwrap_or_default().1;
    // The probe names no pod, and wants any answer.
    let pods = query.split_once("pod=~\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or("any");
    let now = Timestamp::now().as_second();
    let others = &["container_memory_kernel_usage", "sampled_at", "io_bytes", "network_bytes"];
    let names = NEEDS.iter().flat_map(|need| need.metrics).chain(others).filter(|&name| query.contains(name));
    let series = pods.split('|').cartesian_product(names.collect_vec()).map(|(pod, &name)| {
        let value = match name {
            _ if name.contains("file") || name.contains("kernel") => 0,
            _ if name.contains("memory") => 100 << 20,
            _ => now,
        };
        json!({ "metric": { "pod": pod, "series": name }, "value": [now, value.to_string()] })
    });
    json!({ "status": "success", "data": { "resultType": "vector", "result": series.collect_vec() } }).to_string()
}
