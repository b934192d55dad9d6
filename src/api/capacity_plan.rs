//! CapacityPlan: which kinds of run are coming, and what should be kept warm?

#![expect(clippy::duplicated_attributes, reason = "columns of the same type are no duplicates")]

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Toleration;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Amount, Period};
use crate::groups::demand::Method;

/// Which runs to plan for, and how much to keep warm.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, CustomResource, JsonSchema)]
#[kube(
    group = "simsize.dev",
    version = "v1alpha1",
    kind = "CapacityPlan",
    namespaced,
    category = "simsize",
    shortname = "plan",
    status = "CapacityPlanStatus",
    doc = "Groups a namespace's runs, forecasts each group's pods, and can keep room warm for them.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Runs", type_ = "integer", json_path = ".status.runs"),
    printcolumn(name = "Message", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].message"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct CapacityPlanSpec {
    /// The SizingProfiles whose runs count. Default: all in the namespace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub profiles: Vec<String>,
    /// The most groups. Default: 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 10))]
    pub max_groups: Option<usize>,
    /// How far ahead to plan, from 10s to 1d. The plan is made again ten times in that time. Default: 30m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub horizon: Option<Period>,
    /// Auto (default), the pools' forecaster alone, or the Conv+LSTM network with this trainer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = Method::ALL.map(Method::name)))]
    pub method: Option<String>,
    /// Hold room for the coming pods with placeholders that any run displaces. Absent: report only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm: Option<Warm>,
}

/// The placeholder pods.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Warm {
    /// A PriorityClass whose value is below zero, such as the chart's simsize-placeholder.
    #[schemars(length(max = 253), pattern(r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"))]
    pub priority_class_name: String,
    /// The most that all of them may ask for together.
    pub limits: WarmLimits,
    /// The labels of the nodes that runs use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// For the taints of those nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
}

/// The most that placeholders may ask for. One that is absent sets no limit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("minProperties" = 1))]
pub struct WarmLimits {
    /// Cores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<Amount>,
    /// Memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Amount>,
}

/// The groups, and what is expected of them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct CapacityPlanStatus {
    /// The runs that were grouped.
    pub runs: u32,
    /// The commonest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupStatus>,
    /// Ready: there are enough runs to group, and any placeholders are as planned.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

/// Runs that are alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct GroupStatus {
    /// It stays with the group as runs are grouped again.
    pub name: String,
    /// The cores that hold most of its pods, or those that are expected if that is more.
    pub cpu: String,
    /// The memory that holds most of its pods.
    pub memory: String,
    /// The median length of its runs.
    pub length: String,
    /// Its share of all runs.
    pub share_percent: u32,
    /// The most pods at once within the horizon, those of queued runs included.
    pub expected_pods: u32,
    /// The placeholders: the expected pods that do not exist yet, within the limits.
    pub warm_pods: u32,
    /// The common node shape that its pods fill best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_shape: Option<String>,
    /// Whose forecast is in use: ConvLstm or Pools.
    pub method: String,
}
