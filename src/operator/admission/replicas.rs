//! Each replica has a key of its own, which never leaves its memory. It shows the certificate on its pod, and the
//! leader has the API server trust them all, so no Secret is needed.

use std::collections::BTreeSet;
use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::api::{PartialObjectMeta, Patch, PatchParams};
use kube::runtime::reflector::Store;
use kube::{Api, ResourceExt};
use serde_json::json;
use tokio::time::sleep;

use crate::api::names;
use crate::operator::cluster::describe;

const AFTER_ERROR: Duration = Duration::from_secs(2);

/// Puts this replica's certificate on its pod, and tries until it is there.
pub async fn show(pods: &Api<PartialObjectMeta<Pod>>, pod_name: &str, certificate: &str) {
    let metadata =
        json!({ "labels": { names::ADMISSION: "true" }, "annotations": { names::CERTIFICATE: certificate } });
    let patch = Patch::Merge(json!({ "metadata": metadata }));
    while let Err(error) = pods.patch(pod_name, &PatchParams::default(), &patch).await {
        tracing::warn!("cannot put the webhook's certificate on pod {pod_name}: {}", describe(&error.into()));
        sleep(AFTER_ERROR).await;
    }
}

/// The certificates of this replica and of the others, as one PEM bundle.
pub fn bundle(own: &str, replicas: &Store<PartialObjectMeta<Pod>>) -> String {
    let replicas = replicas.state();
    let shown = replicas.iter().filter_map(|pod| pod.annotations().get(names::CERTIFICATE)).map(String::as_str);
    shown.chain([own]).collect::<BTreeSet<_>>().into_iter().collect()
}
