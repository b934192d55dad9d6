//! SizingProfile: what does this simulator need?

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Adopt, AdoptedTotals, Amount};
use crate::sizing::{memory, runtime};

pub(super) const MIN_WITHIN_MAX: &str =
    "!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max))) <= 0";

/// Bounds and methods for the runs of one simulator.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, CustomResource, JsonSchema)]
#[kube(
    group = "simsize.dev",
    version = "v1alpha1",
    kind = "SizingProfile",
    namespaced,
    category = "simsize",
    shortname = "sp",
    status = "SizingProfileStatus",
    doc = "What simsize has learnt about one simulator, and the bounds within which it sizes its runs.",
    validation = Rule::new("size(self.metadata.name) <= 63").message("the name labels its history, so it can have at most 63 characters"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Attempts", type_ = "integer", json_path = ".status.attempts"),
    printcolumn(name = "Measured", type_ = "integer", json_path = ".status.measured"),
    printcolumn(name = "OOM kills", type_ = "integer", json_path = ".status.oomKills"),
    printcolumn(name = "Memory error%", type_ = "number", json_path = ".status.memoryErrorPercent"),
    printcolumn(name = "Runtime error%", type_ = "number", json_path = ".status.runtimeErrorPercent"),
    printcolumn(name = "Apply saves%", type_ = "integer", json_path = ".status.adopted.applySavedPercent"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct SizingProfileSpec {
    /// How memory is sized.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryPolicy>,
    /// Bounds on a pod's CPU request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<CpuPolicy>,
    /// How runtime is predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<RuntimePolicy>,
    /// Learn from, and optionally size, pods that something else creates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopt: Option<Adopt>,
}

/// How memory is sized.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
#[x_kube(validation = Rule::new(MIN_WITHIN_MAX).message("min is above max"))]
pub struct MemoryPolicy {
    /// The least that a pod gets. Default: 16Mi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Amount>,
    /// The most that a pod gets; a run that needs more fails.
    /// Default: what the largest eligible node, the LimitRange and the quota allow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Amount>,
    /// The share of runs that may be killed for memory and retried. Less costs more memory. Default: 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.01, max = 50))]
    pub oom_risk_percent: Option<f64>,
    /// How peaks are predicted. Default: Auto.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = memory::Method::ALL.map(|method| method.to_string())))]
    pub method: Option<String>,
}

/// Bounds on a pod's CPU request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new(MIN_WITHIN_MAX).message("min is above max"))]
pub struct CpuPolicy {
    /// The least, such as 100m. Default: 10m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Amount>,
    /// The most. Default: what the largest eligible node, the LimitRange and the quota allow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Amount>,
}

/// How runtime is predicted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuntimePolicy {
    /// Default: Auto.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = runtime::Method::ALL.map(|method| method.to_string())))]
    pub method: Option<String>,
}

/// What the profile's history holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SizingProfileStatus {
    /// The attempts on record.
    pub attempts: u32,
    /// The successful runs whose peak memory is known.
    pub measured: u32,
    /// The attempts that were killed for memory.
    pub oom_kills: u32,
    /// The mean relative error of the last 100 predicted peaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_error_percent: Option<f64>,
    /// The mean relative error of the last 100 predicted runtimes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime_error_percent: Option<f64>,
    /// What adopted pods held, and would have held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted: Option<AdoptedTotals>,
    /// Ready: the spec is valid and the whole history can be read. With adopt, also Measuring and, in mode Apply,
    /// Applying.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}
