//! Nodes with no kubelet, and what one would report of their pods.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Node, Pod};
use kube::api::{Patch, PatchParams};
use kube::{Api, Client};
use serde_json::{Value, json};

const NODES: u32 = 50;

pub async fn add_nodes(client: &Client) -> Result<()> {
    for node in 0..NODES {
        let (metadata, room) =
            (json!({ "name": format!("hollow-{node}") }), json!({ "cpu": "128", "memory": "512Gi" }));
        let node = json!({ "metadata": metadata, "status": { "capacity": room, "allocatable": room } });
        crate::create::<Node>(&Api::all(client.clone()), node).await?;
    }
    Ok(())
}

pub fn pod_spec(index: u32, arguments: &[String]) -> Value {
    let resources = json!({ "requests": { "cpu": "1", "memory": "2Gi" }, "limits": { "memory": "2Gi" } });
    json!({
        "nodeName": format!("hollow-{}", index % NODES),
        "tolerations": [{ "operator": "Exists" }],
        "restartPolicy": "Never",
        "containers": [{ "name": "sim", "image": "solver:1", "command": ["solve"], "args": arguments, "resources": resources }],
    })
}

pub async fn start(pods: &Api<Pod>, name: &str, age: Duration) -> Result<()> {
    report(pods, name, "Running", json!({ "running": { "startedAt": Timestamp::now() - age } })).await
}

/// Ends a pod, with the launcher's report.
pub async fn finish(pods: &Api<Pod>, name: &str, (peak, seconds): (f64, f64)) -> Result<()> {
    let message = format!("simsize-report runtime_seconds={seconds} peak_memory_bytes={peak:.0} cpu_seconds={seconds}");
    let end =
        json!({ "exitCode": 0, "startedAt": Timestamp::now(), "finishedAt": Timestamp::now(), "message": message });
    report(pods, name, "Succeeded", json!({ "terminated": end })).await
}

async fn report(pods: &Api<Pod>, name: &str, phase: &str, state: Value) -> Result<()> {
    let conditions = ["PodScheduled", "PodReadyToStartContainers", "Initialized", "ContainersReady", "Ready"]
        .map(|type_| json!({ "type": type_, "status": "True", "lastTransitionTime": Timestamp::now() }));
    let id = format!("containerd://{:064}", 0);
    let container = json!({ "name": "sim", "image": "solver:1", "imageID": id, "containerID": id, "ready": true, "restartCount": 0, "state": state });
    let status = json!({ "status": { "phase": phase, "conditions": conditions, "containerStatuses": [container] } });
    Ok(pods.patch_status(name, &PatchParams::default(), &Patch::Merge(status)).await.map(drop)?)
}
