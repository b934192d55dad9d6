//! The webhook's configuration. The operator owns it whole, so Helm and Argo CD have nothing of it to see drift in.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use k8s_openapi::api::admissionregistration::v1::MutatingWebhookConfiguration;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::api::{DeleteParams, PartialObjectMeta, Patch, PatchParams};
use kube::{Api, Client};
use serde_json::{Value, json};

use super::Webhook;
use super::server::{JOBS_PATH, PODS_PATH};
use crate::operator::cluster::unless_gone;

/// The name of the MutatingWebhookConfiguration.
pub const WEBHOOK_CONFIGURATION: &str = "simsize";
const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";
/// The least that the API server allows. It is how long a pod waits for an operator that hangs.
const TIMEOUT_SECONDS: u32 = 1;
/// Beyond this, one entry takes all of a namespace's pods, so that no namespace can fill the configuration.
const MOST_ENTRIES_A_NAMESPACE: usize = 5;

type Selection = (String, LabelSelector);

/// One entry for the pods of each profile and pool, so that no other pod ever waits for simsize, and one for the
/// queued Jobs beside profiles. Each selector comes with its namespace.
pub fn webhooks(webhook: &Webhook, authority: &str, profiles: &[Selection], pools: &[Selection]) -> Vec<Value> {
    let entry = |name: String, path: &str, namespaces: &[&String], objects: Value, rule: Value| {
        let service = json!({ "namespace": webhook.namespace, "name": webhook.service, "path": path });
        let namespaces = json!({ "key": "kubernetes.io/metadata.name", "operator": "In", "values": namespaces });
        json!({
            "name": format!("{name}.simsize.dev"),
            "clientConfig": { "service": service, "caBundle": BASE64_STANDARD.encode(authority) },
            "namespaceSelector": { "matchExpressions": [namespaces] },
            "objectSelector": objects,
            "rules": [rule],
            "failurePolicy": "Ignore",
            "timeoutSeconds": TIMEOUT_SECONDS,
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        })
    };
    let rule = |group, resource, operations: &[&str]| json!({ "apiGroups": [group], "apiVersions": ["v1"], "resources": [resource], "operations": operations });
    let selections = profiles.iter().chain(pools).map(|(namespace, selector)| (namespace, json!(selector)));
    let selections =
        selections.sorted_by_cached_key(|(namespace, selector)| (*namespace, selector.to_string())).collect_vec();
    let by_namespace = selections.chunk_by(|a, b| a.0 == b.0).flat_map(|selections| match selections {
        [(namespace, _), ..] if selections.len() > MOST_ENTRIES_A_NAMESPACE => vec![(*namespace, json!({}))],
        _ => selections.to_vec(),
    });
    let pods = by_namespace.enumerate().map(|(index, (namespace, selector))| {
        entry(format!("pods-{index}"), PODS_PATH, &[namespace], selector, rule("", "pods", &["CREATE"]))
    });
    let namespaces = profiles.iter().map(|(namespace, _)| namespace).dedup().collect_vec();
    let jobs = (!profiles.is_empty()).then(|| {
        let queued = json!({ "matchExpressions": [{ "key": QUEUE_LABEL, "operator": "Exists" }] });
        entry("jobs".into(), JOBS_PATH, &namespaces, queued, rule("batch", "jobs", &["CREATE", "UPDATE"]))
    });
    pods.chain(jobs).collect()
}

/// The configuration's resource version, if it exists.
pub async fn version(client: &Client) -> Result<Option<String>> {
    let found = api(client).get_opt(WEBHOOK_CONFIGURATION).await.context("cannot read the webhook's configuration")?;
    Ok(found.and_then(|found| found.metadata.resource_version))
}

/// Makes the configuration have just these entries, or removes it if there are none, and gives its version.
pub async fn register(client: &Client, webhooks: &[Value]) -> Result<Option<String>> {
    if webhooks.is_empty() {
        return unregister(client).await.map(|()| None);
    }
    let configuration = Patch::Apply(json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": { "name": WEBHOOK_CONFIGURATION },
        "webhooks": webhooks,
    }));
    let applied = api(client)
        .patch(WEBHOOK_CONFIGURATION, &PatchParams::apply(WEBHOOK_CONFIGURATION).force(), &configuration)
        .await;
    Ok(applied.context("cannot register the webhook")?.metadata.resource_version)
}

/// Removes the configuration, if it exists.
pub async fn unregister(client: &Client) -> Result<()> {
    unless_gone(api(client).delete(WEBHOOK_CONFIGURATION, &DeleteParams::default()).await)
        .context("cannot remove the webhook")
}

fn api(client: &Client) -> Api<PartialObjectMeta<MutatingWebhookConfiguration>> {
    Api::all(client.clone())
}
