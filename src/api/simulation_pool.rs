//! SimulationPool: how many workers, and how large, ten minutes from now?

#![expect(clippy::duplicated_attributes, reason = "columns of the same type are no duplicates")]

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sizing_profile::MIN_WITHIN_MAX;
use super::{Amount, Mode, Period};
use crate::forecast::{LatencyClass, Method};

/// What to scale, and by which demand.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, CustomResource, KubeSchema)]
#[kube(
    group = "simsize.dev",
    version = "v1alpha1",
    kind = "SimulationPool",
    namespaced,
    category = "simsize",
    shortname = "pool",
    status = "SimulationPoolStatus",
    doc = "Scales a set of workers ahead of their demand, in replicas and in size.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Target", type_ = "string", json_path = ".spec.targetRef.name"),
    printcolumn(name = "Demand", type_ = "number", json_path = ".status.demand"),
    printcolumn(name = "Forecast", type_ = "number", json_path = ".status.forecast"),
    printcolumn(name = "Desired", type_ = "integer", json_path = ".status.desiredReplicas"),
    printcolumn(name = "Available", type_ = "integer", json_path = ".status.readyReplicas"),
    printcolumn(name = "Method", type_ = "string", json_path = ".status.method"),
    printcolumn(name = "Error%", type_ = "number", json_path = ".status.errorPercent"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[x_kube(validation = Rule::new(
    "!has(self.replicas.min) || self.replicas.min > 0 || (has(self.demand) && has(self.demand.metric))"
).message("min: 0 needs demand.metric, as no pods use no CPU"))]
#[serde(rename_all = "camelCase")]
pub struct SimulationPoolSpec {
    /// The object to scale, in this namespace: anything that has /scale.
    pub target_ref: TargetRef,
    /// Bounds on its replicas.
    pub replicas: Replicas,
    /// What to scale by. Absent: the pods' CPU use, in cores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demand: Option<Demand>,
    /// Also set the pods' requests from their use, within these bounds. Absent: replicas only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<PoolResources>,
    /// How long a new replica takes to be of use, up to a day. Default: the start-up time observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_time: Option<Period>,
    /// How often to decide, from 1s to 1h. A replica goes after ten intervals without need of it. Default: 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Period>,
    /// Demand may pass what was provided for 5% of the time for Batch (default), 2% for Interactive,
    /// 1% for RealTime and 0.5% for Critical.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = LatencyClass::ALL.map(|class| class.to_string())))]
    pub latency_class: Option<String>,
    /// How demand is forecast. Default: Auto.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = Method::ALL.map(|method| method.to_string())))]
    pub method: Option<String>,
    /// Apply (default): scale the target. Recommend: only publish the forecast and replicas, for HPA or KEDA.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
}

/// An object in the pool's namespace.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetRef {
    /// Such as apps/v1.
    #[schemars(length(max = 300), pattern(r"^([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+$"))]
    pub api_version: String,
    /// Such as Deployment.
    #[schemars(length(min = 1, max = 63))]
    pub kind: String,
    /// Its name.
    #[schemars(length(max = 253), pattern(r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"))]
    pub name: String,
}

/// Bounds on replicas.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new("!has(self.min) || self.min <= self.max").message("min is above max"))]
pub struct Replicas {
    /// The fewest. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<u32>,
    /// The most.
    #[schemars(range(min = 1, max = 100_000))]
    pub max: u32,
}

/// A measure of the work that there is to do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
#[x_kube(
    validation = Rule::new("!has(self.metric) || has(self.perReplica)").message("metric needs perReplica"),
    validation = Rule::new("has(self.metric) || !has(self.labels)").message("labels need a metric")
)]
pub struct Demand {
    /// A Prometheus gauge of the tasks that are waiting or running. Its series in this namespace are added up.
    /// Absent: the pods' CPU use, in cores.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 200), pattern(r"^[a-zA-Z_:][a-zA-Z0-9_:]*$"))]
    pub metric: Option<String>,
    /// Labels that those series must have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 20))]
    pub labels: BTreeMap<String, String>,
    /// The demand that one replica serves. Default, for CPU: 80% of the request in the pods' template.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.001))]
    pub per_replica: Option<f64>,
}

/// The requests that a pool sets. One that is absent is left alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new("has(self.cpu) || has(self.memory)").message("give cpu, memory or both"))]
pub struct PoolResources {
    /// Bounds on the CPU request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<AmountRange>,
    /// Bounds on the memory request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<AmountRange>,
    /// The container to size. Default: the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63))]
    pub container: Option<String>,
}

/// Bounds on a request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new(MIN_WITHIN_MAX).message("min is above max"))]
pub struct AmountRange {
    /// The least.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Amount>,
    /// The most. Default: what the largest eligible node, the LimitRange and the quota allow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Amount>,
}

/// What the pool sees, expects and asks for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SimulationPoolStatus {
    /// The demand now. Absent while it cannot be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demand: Option<f64>,
    /// The demand expected once a new replica would be ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forecast: Option<f64>,
    /// The most demand that is provided for until then, with the latency class's headroom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<f64>,
    /// The replicas that this calls for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired_replicas: Option<u32>,
    /// The target's pods that are ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_replicas: Option<u32>,
    /// The method in use: for Auto, the one that has most weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The mean error of the last 100 forecasts, in percent of demand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_percent: Option<f64>,
    /// The lead time in use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_time: Option<String>,
    /// The requests that the pods' use calls for, before any bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<Requests>,
    /// The label selector of the target's pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// Ready: the target can be scaled. Measuring: demand is known. Blocked: it needs more than replicas.max.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

/// A container's requests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Requests {
    /// Thousandths of a core.
    pub cpu_millis: u32,
    /// Memory, in MiB.
    #[serde(rename = "memoryMiB")]
    pub memory_mib: u32,
}
