//! A large sweep on a trained profile, whose runs end one after another.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::{StreamExt, future};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::json;
use simsize::api::SimulationJob;
use tokio::time::sleep;

use crate::operator::{Operator, WRITES, time_command};
use crate::{cost, create, kubelet, train};

const PARALLELISM: usize = 20;
const ENDINGS: usize = 300;
/// The stock Job controller keeps up with about three Jobs a second.
const BETWEEN_ENDINGS: Duration = Duration::from_millis(350);
const COUNTERS: [&str; 3] =
    [WRITES, r#"simsize_api_requests_total{access="read"}"#, "simsize_prometheus_queries_total"];

pub async fn measure(client: &Client, store: SocketAddr, runs: u32) -> Result<()> {
    train(client, "sweep").await?;
    let (pods, sweeps) = (Api::<Pod>::default_namespaced(client.clone()), Api::default_namespaced(client.clone()));
    let (mut new_pods, mut new_jobs) =
        (arrivals(pods.clone()), arrivals(Api::<Job>::default_namespaced(client.clone())));
    let operator = Operator::start(store).await?;
    let grid = [("cells", 100), ("layers", 100), ("steps", runs / 10_000)];
    let grid = grid.map(|(name, to)| json!({ "name": name, "range": { "from": 1, "to": to } }));
    let template = json!({ "spec": kubelet::pod_spec(0, &[]) });
    let spec = json!({ "sweep": { "grid": grid }, "template": template, "parallelism": { "max": PARALLELISM } });

    let begun = Instant::now();
    create::<SimulationJob>(&sweeps, json!({ "metadata": { "name": "sweep" }, "spec": spec })).await?;
    while sweeps.get("sweep").await?.status.is_none_or(|status| status.runs.total < runs) {
        sleep(Duration::from_millis(50)).await;
    }
    let accepted = begun.elapsed().as_secs_f64();

    let (mut running, mut waits, mut before) = (Vec::new(), Vec::new(), Vec::new());
    for started in 1..=PARALLELISM + ENDINGS {
        let freed_at = Instant::now();
        if started > PARALLELISM {
            let pod: Pod = running.remove(0);
            kubelet::finish(&pods, &pod.name_any(), cost_of(&pod).context("a pod lacks its parameters")?).await?;
        }
        let (created_at, _) = new_jobs.next().await.context("the watch ended")?;
        let (_, pod) = new_pods.next().await.context("the watch ended")?;
        kubelet::start(&pods, &pod.name_any(), Duration::ZERO).await?;
        running.push(pod);
        tokio::time::sleep_until((freed_at + BETWEEN_ENDINGS).into()).await;
        if started == PARALLELISM {
            before = future::try_join_all(COUNTERS.map(|series| operator.metric(series))).await?;
        }
        waits.extend((started > PARALLELISM).then(|| (created_at - freed_at).as_millis()));
    }
    let after = future::try_join_all(COUNTERS.map(|series| operator.metric(series))).await?;
    let [writes, reads, queries] = [0, 1, 2].map(|index| (after[index] - before[index]) / ENDINGS as f64);
    waits.sort_unstable();
    println!(
        "{runs} runs: accepted in {accepted:.1} s, status {} bytes; next Job after {} ms, {} ms at the 99th percentile; \
         a run takes {writes:.1} writes, {reads:.1} reads and {queries:.2} queries; at most {:.0} MiB",
        json!(sweeps.get("sweep").await?.status).to_string().len(),
        waits[ENDINGS / 2],
        waits[ENDINGS * 99 / 100 - 1],
        operator.peak_mib()?,
    );
    for command in ["runs sweep", "explain sweep", "history export sweep", "report"] {
        time_command(command, client.default_namespace())?;
    }
    sweeps.delete("sweep", &Default::default()).await?;
    Ok(())
}

fn cost_of(pod: &Pod) -> Option<(f64, f64)> {
    let variables = pod.spec.as_ref()?.containers.first()?.env.as_ref()?;
    let value = |name| variables.iter().find(|variable| variable.name == name)?.value.as_ref()?.parse().ok();
    Some(cost(value("cells")?, value("layers")?, value("steps")?))
}

/// Each object when it is first seen, with that time.
fn arrivals<K>(api: Api<K>) -> UnboundedReceiver<(Instant, K)>
where
    K: Resource<DynamicType = ()> + Clone + std::fmt::Debug + serde::de::DeserializeOwned + Send + 'static,
{
    let ((sender, receiver), mut seen) = (unbounded(), HashSet::new());
    let objects = watcher(api, watcher::Config::default()).default_backoff().applied_objects();
    let new = objects.filter_map(move |object| future::ready(object.ok().filter(|it| seen.insert(it.uid()))));
    tokio::spawn(new.map(|object| Ok((Instant::now(), object))).forward(sender));
    receiver
}
