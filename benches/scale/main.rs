//! The operator at scale, against the test cluster's real API server. See docs/benchmarks.md.
//!
//! Pods are bound to nodes that have no kubelet, whose part this program plays. Each scene runs at a tenth of its
//! size first. An argument, `idle` or `sweep`, picks one scene.

mod idle;
mod kubelet;
mod operator;
mod store;
mod sweep;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::PostParams;
use kube::{Api, Client, Config};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use simsize::data::{Run, Setting, Value as Parameter};
use simsize::operator::history::Storage;

const MIB: f64 = 1_048_576.0;

#[tokio::main]
async fn main() -> Result<()> {
    ensure!(std::env::var_os("SIMSIZE_DEV_CLUSTER").is_some(), "run this through ./dev exec");
    #[expect(deprecated, reason = "it is the provider that the program uses")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let (store, is_skipped) = (store::serve().await?, |other: &str| std::env::args().any(|it| it == other));
    kubelet::add_nodes(&Client::try_default().await?).await?;
    if !is_skipped("idle") {
        for runs in [10_000, 100_000] {
            sweep::measure(&namespace(&format!("sweep-{runs}")).await?, store, runs).await?;
        }
    }
    if !is_skipped("sweep") {
        let client = namespace("idle").await?;
        for profiles in [0..10, 10..100] {
            idle::measure(&client, store, profiles).await?;
        }
    }
    Ok(())
}

/// A client for a namespace, which is created if it is missing.
async fn namespace(name: &str) -> Result<Client> {
    let mut config = Config::infer().await?;
    config.default_namespace = name.into();
    let client = Client::try_from(config)?;
    create::<Namespace>(&Api::all(client.clone()), json!({ "metadata": { "name": name } })).await?;
    Ok(client)
}

/// Creates an object, and says whether it is new.
async fn create<K>(api: &Api<K>, object: Value) -> Result<bool>
where
    K: Clone + std::fmt::Debug + DeserializeOwned + serde::Serialize,
{
    match api.create(&PostParams::default(), &serde_json::from_value(object)?).await {
        Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(false),
        result => Ok(result.map(|_| true)?),
    }
}

/// The peak bytes and the seconds of a run.
fn cost(cells: f64, layers: f64, steps: f64) -> (f64, f64) {
    let noise = 1.0 + 0.02 * (cells * 12.9898 + layers * 78.233 + steps).sin();
    ((50.0 + cells * layers / 10.0) * MIB * noise, (600.0 + cells * layers * steps / 100.0) * noise)
}

/// Gives a profile 1,000 runs, each with the outline that a running pod leaves.
async fn train(client: &Client, profile: &str) -> Result<()> {
    let run = |index: u32| {
        let values = [("cells", index * 37 % 100), ("layers", index * 11 % 97), ("steps", index % 9)];
        let values = values.map(|(name, value)| (name, f64::from(value + 1)));
        let (peak, seconds) = cost(values[0].1, values[1].1, values[2].1);
        let outline = (1..=5).flat_map(|point| {
            [("seconds", seconds * f64::from(point - 1) / 4.0 + 1.0), ("bytes", peak)]
                .map(|(unit, amount)| (format!("landmark_{point}_{unit}"), amount.round()))
        });
        let parameters = values.into_iter().map(|(name, value)| (name.into(), Parameter::Number(value))).collect();
        Run {
            id: Some(format!("{index:036}")),
            setting: Setting { parameters, cpus: Some(1.0), image: Some("solver:1".into()), ..Setting::default() },
            peak_memory_bytes: Some(peak as u64),
            runtime_seconds: Some(seconds),
            observed: outline.collect(),
            ..Run::default()
        }
    };
    let storage = Storage::new(Api::default_namespaced(client.clone()), profile);
    storage.import(&(0..1000).map(run).collect::<Vec<_>>()).await.map(drop)
}
