//! Gathers what `doctor` judges. What its user may not read is a fact too, and stops no other check.

use std::time::Duration;

use anyhow::{Context, Result};
use http::Request;
use itertools::Itertools;
use jiff::Timestamp;
use k8s_openapi::api::admissionregistration::v1::MutatingWebhookConfiguration;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ListParams;
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::rights;
use crate::api::{self, names};
use crate::operator::{HealthReport, WEBHOOK_CONFIGURATION, describe};
use crate::usage::Prometheus;

const OPERATOR_PODS: &str = "app.kubernetes.io/name=simsize,app.kubernetes.io/component=operator";
const PATIENCE: Duration = Duration::from_secs(10);

/// A fact, or why it could not be had.
pub type Known<T> = Result<T, String>;

pub struct Facts {
    pub kubernetes: String,
    pub can_resize: Known<bool>,
    /// The definitions that are missing, or lack fields of this version.
    pub outdated_definitions: Known<Vec<String>>,
    pub leaders: Known<Vec<Leader>>,
    /// Whether each of the operator's pods is ready.
    pub replicas: Known<Vec<bool>>,
    /// Absent where the operator has no pod.
    pub missing_rights: Option<Known<Vec<String>>>,
    /// The metrics of a Prometheus that was asked from here.
    pub metrics: Option<Known<Vec<String>>>,
    pub webhook: Known<Webhook>,
}

/// The holder of a Lease that is still being renewed.
pub struct Leader {
    pub namespace: String,
    pub identity: String,
    pub health: HealthReport,
}

pub enum Webhook {
    Off,
    Served { is_registered: bool, untrusted_pods: Vec<String>, reach: Result<(), Unreached> },
}

pub enum Unreached {
    Forbidden(String),
    Failed(String),
}

pub async fn facts(client: &Client, namespace: Option<&str>, prometheus: Option<&Prometheus>) -> Result<Facts> {
    let version = timeout(PATIENCE, client.apiserver_version()).await.map_err(anyhow::Error::from);
    let version = version.and_then(|version| Ok(version?)).context("cannot reach the API server")?;
    let resources = known(async { Ok(client.list_core_api_resources("v1").await?.resources) }).await;
    let mut pods = known(labelled::<Pod>(client, namespace, OPERATOR_PODS)).await;
    pods.iter_mut().for_each(|pods| pods.retain(|pod| pod.metadata.deletion_timestamp.is_none()));
    let leases = known(labelled::<Lease>(client, namespace, names::LEADERSHIP)).await;
    let first_pod = pods.as_ref().ok().and_then(|pods| pods.first());
    Ok(Facts {
        kubernetes: version.git_version,
        can_resize: resources.map(|all| all.iter().any(|resource| resource.name == "pods/resize")),
        outdated_definitions: known(outdated_definitions(client)).await,
        leaders: leases.map(|leases| leases.iter().filter_map(leader).collect()),
        missing_rights: match first_pod {
            Some(pod) => Some(known(missing_rights(client, pod)).await),
            None => None,
        },
        metrics: match prometheus {
            Some(prometheus) => Some(known(prometheus.survey()).await),
            None => None,
        },
        webhook: match &pods {
            Ok(pods) => known(webhook(client, pods)).await,
            Err(why) => Err(why.clone()),
        },
        replicas: pods.map(|pods| pods.iter().map(is_ready).collect()),
    })
}

async fn known<T>(fact: impl Future<Output = Result<T>>) -> Known<T> {
    timeout(2 * PATIENCE, fact).await.context("there was no answer").flatten().map_err(|error| describe(&error))
}

async fn labelled<K>(client: &Client, namespace: Option<&str>, selector: &str) -> Result<Vec<K>>
where
    K: Resource<DynamicType = (), Scope = k8s_openapi::NamespaceResourceScope>,
    K: Clone + std::fmt::Debug + DeserializeOwned,
{
    let api =
        namespace.map_or_else(|| Api::all(client.clone()), |namespace| Api::namespaced(client.clone(), namespace));
    Ok(api.list(&ListParams::default().labels(selector)).await?.items)
}

fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
}

fn leader(lease: &Lease) -> Option<Leader> {
    let spec = lease.spec.as_ref()?;
    // Twice its duration allows for this machine's clock being a little off.
    let age = Timestamp::now().duration_since(spec.renew_time.as_ref()?.0).as_secs();
    let identity = spec
        .holder_identity
        .clone()
        .filter(|_| age < 2 * i64::from(spec.lease_duration_seconds.unwrap_or_default()))?;
    let health = lease.annotations().get(names::HEALTH).and_then(|text| serde_json::from_str(text).ok());
    Some(Leader { namespace: lease.namespace()?, identity, health: health.unwrap_or_default() })
}

async fn outdated_definitions(client: &Client) -> Result<Vec<String>> {
    let schema = |it: &CustomResourceDefinition| json!(it.spec.versions)[0]["schema"]["openAPIV3Schema"].take();
    let mut outdated = Vec::new();
    for wanted in api::definitions() {
        let installed = Api::<CustomResourceDefinition>::all(client.clone()).get_opt(&wanted.name_any()).await?;
        if !installed.is_some_and(|installed| has_fields_of(&schema(&installed), &schema(&wanted))) {
            outdated.push(wanted.spec.names.kind);
        }
    }
    Ok(outdated)
}

fn has_fields_of(installed: &Value, wanted: &Value) -> bool {
    let mut fields = wanted["properties"].as_object().into_iter().flatten();
    installed.is_object()
        && fields.all(|(name, field)| has_fields_of(&installed["properties"][name], field))
        && wanted.get("items").is_none_or(|item| has_fields_of(&installed["items"], item))
}

/// The Service, as `NAMESPACE/NAME`, through which a pod of the operator serves admission.
fn webhook_service(pod: &Pod) -> Option<&str> {
    let mut arguments = pod.spec.as_ref()?.containers.iter().flat_map(|container| container.args.iter().flatten());
    arguments.find_map(|argument| argument.strip_prefix("--webhook-service="))
}

async fn missing_rights(client: &Client, pod: &Pod) -> Result<Vec<String>> {
    let account = pod.spec.as_ref().and_then(|spec| spec.service_account_name.as_deref()).unwrap_or("default");
    rights::missing(client, &pod.namespace().unwrap_or_default(), account, webhook_service(pod).is_some()).await
}

async fn webhook(client: &Client, pods: &[Pod]) -> Result<Webhook> {
    let Some((namespace, service)) = pods.iter().find_map(webhook_service).and_then(|it| it.split_once('/')) else {
        return Ok(Webhook::Off);
    };
    let configuration = Api::<MutatingWebhookConfiguration>::all(client.clone()).get_opt(WEBHOOK_CONFIGURATION).await?;
    let bundle = configuration.and_then(|it| it.webhooks?.pop()?.client_config.ca_bundle);
    let bundle = bundle.map(|bundle| String::from_utf8_lossy(&bundle.0).into_owned());
    let is_trusted = |pod: &&Pod| {
        let certificate = pod.annotations().get(names::CERTIFICATE);
        certificate.is_some_and(|certificate| bundle.as_ref().is_none_or(|bundle| bundle.contains(certificate)))
    };
    let untrusted_pods = pods.iter().filter(|pod| is_ready(pod) && !is_trusted(pod)).map(ResourceExt::name_any);

    // The API server's proxy takes the same way to the pod as its reviews do.
    let (namespace, service) = (super::object_name(namespace)?, super::object_name(service)?);
    let request = Request::get(format!("/api/v1/namespaces/{namespace}/services/https:{service}:443/proxy/healthz"));
    let reach = match timeout(PATIENCE, client.request_text(request.body(Vec::new())?)).await {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(kube::Error::Api(status))) if status.code == 403 => Err(Unreached::Forbidden(status.message)),
        Ok(Err(error)) => Err(Unreached::Failed(describe(&error.into()))),
        Err(_) => Err(Unreached::Failed("there was no answer".into())),
    };
    Ok(Webhook::Served { is_registered: bundle.is_some(), untrusted_pods: untrusted_pods.collect_vec(), reach })
}
