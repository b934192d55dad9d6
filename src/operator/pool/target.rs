//! The object that a pool scales, and its pods.

use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{DynamicObject, ListParams, Patch, PatchParams};
use kube::core::GroupVersion;
use kube::discovery::{self, ApiResource, Scope};
use kube::{Api, Client, ResourceExt};
use serde_json::json;

use crate::api::{SimulationPool, TargetRef};
use crate::operator::cluster::{api_beside, describe, unless_gone};
use crate::operator::conditions::Refusal;

/// The ReplicaSet controller reads the costs from its cache, which lags a write by less than this.
const CACHE_LAG: Duration = Duration::from_secs(1);

pub struct Target {
    api: Api<DynamicObject>,
    pods_api: Api<Pod>,
    name: String,
    pub replicas: u32,
    pub selector: Option<String>,
    /// Those that are neither finished nor on their way out.
    pub pods: Vec<Pod>,
}

/// Looks up a kind, which must have namespaces and `/scale`.
pub async fn resolve(client: &Client, TargetRef { api_version, kind, .. }: &TargetRef) -> Result<ApiResource> {
    let refusal = |why: &str| Refusal::new("InvalidTarget", format!("{api_version} {kind} {why}"));
    let found = discovery::pinned_kind(client, &api_version.parse::<GroupVersion>()?.with_kind(kind)).await;
    let (resource, abilities) = match found {
        Err(kube::Error::Discovery(_)) => Err(refusal("is not a kind of this cluster"))?,
        Err(kube::Error::Api(status)) if status.is_not_found() => Err(refusal("is not a kind of this cluster"))?,
        found => found.with_context(|| format!("cannot look up {kind}"))?,
    };
    let has_scale = abilities.subresources.iter().any(|(part, _)| part.plural == "scale");
    if abilities.scope == Scope::Namespaced && has_scale {
        Ok(resource)
    } else {
        Err(refusal("has no /scale in a namespace").into())
    }
}

impl Target {
    pub async fn read(client: &Client, pool: &SimulationPool, resource: &ApiResource) -> Result<Self> {
        let TargetRef { kind, name, .. } = &pool.spec.target_ref;
        let api = Api::namespaced_with(client.clone(), &pool.namespace().unwrap_or_default(), resource);
        let scale = match api.get_scale(name).await {
            Err(kube::Error::Api(status)) if status.is_not_found() => {
                Err(Refusal::new("TargetNotFound", format!("there is no {kind} {name}")))?
            }
            Err(kube::Error::Api(status)) if status.is_forbidden() => Err(Refusal::new(
                "Forbidden",
                format!("{}; list the kind under pools.targets in the chart", status.message),
            ))?,
            scale => scale.with_context(|| format!("cannot read {kind} {name}"))?,
        };
        let selector = scale.status.and_then(|status| status.selector).filter(|selector| !selector.trim().is_empty());
        let (pods_api, mut pods) = (api_beside::<Pod>(client, pool), Vec::new());
        if let Some(selector) = &selector {
            let listed = pods_api.list(&ListParams::default().labels(selector).match_any()).await;
            pods = listed.context("cannot list the target's pods")?.items;
        }
        pods.retain(|pod| {
            let phase = pod.status.as_ref().and_then(|status| status.phase.as_deref());
            pod.metadata.deletion_timestamp.is_none() && !matches!(phase, Some("Succeeded" | "Failed"))
        });
        let replicas = scale.spec.and_then(|spec| spec.replicas).unwrap_or_default().unsigned_abs();
        Ok(Self { api, pods_api, name: name.clone(), replicas, selector, pods })
    }

    /// Sets the replicas, after giving pods the annotations that say which are to go first.
    pub async fn scale(&self, replicas: u32, ranking: &[(String, serde_json::Value)]) -> Result<()> {
        for (pod, annotations) in ranking {
            self.annotate(pod, annotations).await?;
        }
        if !ranking.is_empty() {
            tokio::time::sleep(CACHE_LAG).await;
        }
        let patch = Patch::Merge(json!({ "spec": { "replicas": replicas } }));
        let scaled = self.api.patch_scale(&self.name, &PatchParams::default(), &patch).await;
        scaled.map(drop).map_err(|error| Refusal::new("ScaleRefused", describe(&error.into())).into())
    }

    pub async fn annotate(&self, pod: &str, annotations: &serde_json::Value) -> Result<()> {
        let patch = Patch::Merge(json!({ "metadata": { "annotations": annotations } }));
        unless_gone(self.pods_api.patch(pod, &PatchParams::default(), &patch).await).context("cannot annotate a pod")
    }
}
