//! LoadPolicy: which node should take the next run?

#![expect(clippy::duplicated_attributes, reason = "columns of the same type are no duplicates")]

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mode, Period};
use crate::balance::{Criterion, Index};

/// Which nodes to weigh, and how.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, CustomResource, JsonSchema)]
#[kube(
    group = "simsize.dev",
    version = "v1alpha1",
    kind = "LoadPolicy",
    category = "simsize",
    shortname = "lp",
    status = "LoadPolicyStatus",
    doc = "Scores and predicts the load of nodes, and can steer new runs toward those with room.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Nodes", type_ = "integer", json_path = ".status.weighedNodes"),
    printcolumn(name = "Predictor", type_ = "string", json_path = ".status.predictor"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct LoadPolicySpec {
    /// The nodes to weigh. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_selector: Option<LabelSelector>,
    /// Recommend (default): only report. Apply: give each new run of a SimulationJob a preferred node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// The time between rounds, from 1s to 1h. Weights older than three of them are not used. Default: 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Period>,
    /// Auto (default): the RBF networks while they beat "same as now", and weights by spare capacity.
    /// Paper: the networks always, and weights by each node's share of all load.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<LoadMethod>,
    /// What matters more than what. A pair that an expert does not judge is as in the load paper.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub judgements: Vec<Judgement>,
}

/// How load is predicted and weighed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "variant docs would turn the schema's enum into a oneOf")]
pub enum LoadMethod {
    Auto,
    Paper,
}

/// One expert's view of one pair: Performance and Time, or two indexes under one of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// Whose view it is. Experts count equally.
    #[serde(default)]
    #[schemars(length(max = 63))]
    pub expert: String,
    /// What matters more.
    #[schemars(extend("enum" = comparable()))]
    pub more: String,
    /// What matters less.
    #[schemars(extend("enum" = comparable()))]
    pub less: String,
    /// How many times more.
    #[schemars(range(min = 1, max = 9))]
    pub times: f64,
}

fn comparable() -> Vec<String> {
    Criterion::ALL.map(|it| format!("{it:?}")).into_iter().chain(Index::ALL.map(|it| format!("{it:?}"))).collect()
}

/// The latest round.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct LoadPolicyStatus {
    /// The indexes that Prometheus lacks for most nodes. The others share their weight.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_indexes: Vec<String>,
    /// The selected nodes that take pods and have metrics.
    pub weighed_nodes: u32,
    /// What predicts the load now: Rbf or SameAsNow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predictor: Option<String>,
    /// Up to 50 of those nodes, the most loaded first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<NodeLoad>,
    /// Ready: the judgements are consistent, and the nodes have been weighed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

/// One node in one round.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeLoad {
    /// The node's name.
    pub name: String,
    /// Its score now.
    pub load_percent: u32,
    /// Its score in the next round.
    pub predicted_percent: u32,
    /// Its share of new runs is in proportion to this.
    pub weight: u32,
}
