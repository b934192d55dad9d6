//! Many adopting profiles whose pods just run.

use std::net::SocketAddr;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use kube::{Api, Client};
use serde_json::json;
use simsize::api::SizingProfile;
use tokio::time::sleep;

use crate::operator::{Operator, WRITES, time_command};
use crate::{create, kubelet, train};

const PODS_A_PROFILE: u32 = 50;
const POD_AGE: Duration = Duration::from_mins(10);
/// Within this, each pod's first sample is put to its model, which is still the work of starting.
const FIRST_SAMPLES: Duration = Duration::from_secs(20);
const WATCHED: Duration = Duration::from_secs(60);

/// Adds these profiles to those that are there, and measures them all.
pub async fn measure(client: &Client, store: SocketAddr, profiles: Range<u32>) -> Result<()> {
    let count = profiles.end;
    stream::iter(profiles).map(|index| add_profile(client, index)).buffer_unordered(4).try_collect::<()>().await?;
    Operator::start(store).await?.settle().await?;

    let begun = Instant::now();
    let operator = Operator::start(store).await?;
    let ready = begun.elapsed().as_secs_f64();
    operator.settle().await?;
    let fitted = begun.elapsed().as_secs_f64() - 1.0;
    sleep(FIRST_SAMPLES).await;
    let (cpu, writes) = (operator.cpu_seconds()?, operator.metric(WRITES).await?);
    sleep(WATCHED).await;
    println!(
        "{count} profiles, {} pods: ready and leading in {ready:.1} s, all fitted in {fitted:.0} s; \
         at most {:.0} MiB; idle at {:.2}% of a core, with {} writes",
        count * PODS_A_PROFILE,
        operator.peak_mib()?,
        100.0 * (operator.cpu_seconds()? - cpu) / WATCHED.as_secs_f64(),
        operator.metric(WRITES).await? - writes,
    );
    time_command("report", client.default_namespace())
}

async fn add_profile(client: &Client, index: u32) -> Result<()> {
    let name = format!("solver-{index}");
    let adopt = json!({ "selector": { "matchLabels": { "app": name } }, "mode": "Apply" });
    let profile = json!({ "metadata": { "name": name }, "spec": { "adopt": adopt } });
    if !create::<SizingProfile>(&Api::default_namespaced(client.clone()), profile).await? {
        return Ok(());
    }
    train(client, &name).await?;
    let pods = Api::default_namespaced(client.clone());
    for pod in 1..=PODS_A_PROFILE {
        let arguments = [format!("--cells={pod}"), "--layers=10".into(), "--steps=3".into()];
        let (own, spec) = (format!("{name}-{pod}"), kubelet::pod_spec(pod, &arguments));
        create(&pods, json!({ "metadata": { "name": own, "labels": { "app": name } }, "spec": spec })).await?;
        kubelet::start(&pods, &own, POD_AGE).await?;
    }
    Ok(())
}
