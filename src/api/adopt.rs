//! How a SizingProfile finds and sizes pods that something else creates.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::KubeSchema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mode;

/// Learn from, and optionally size, pods that something else creates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
#[x_kube(validation = Rule::new(
    "(has(self.selector.matchLabels) && size(self.selector.matchLabels) > 0) || (has(self.selector.matchExpressions) && size(self.selector.matchExpressions) > 0)"
).message("selector must not be empty"))]
pub struct Adopt {
    /// The pods of this namespace to adopt, by their own labels.
    pub selector: LabelSelector,
    /// Recommend (default): learn, and show what Apply would save. Apply: also size new pods, and resize running ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// The container to size; pods without it are left alone. Default: the one named main, or else the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// What tells one kind of task from another. Kinds are learnt apart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 10))]
    pub group_by: Vec<GroupKey>,
    /// Where to find the parameters. Absent: every number in the container's env and arguments, and the
    /// completion index.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 50))]
    pub parameters: Option<Vec<ParameterSource>>,
    /// RaiseOnly (default): no limit is lowered or added, so no new OOM kill arises.
    /// Managed: the memory limit is the request, and a wrong guess costs a retry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<Limits>,
}

/// What may happen to an adopted pod's limits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "variant docs would turn the schema's enum into a oneOf")]
pub enum Limits {
    #[default]
    RaiseOnly,
    Managed,
}

/// A label or an annotation of the pod.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new("has(self.label) != has(self.annotation)").message("give either label or annotation"))]
pub struct GroupKey {
    /// A label's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// An annotation's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotation: Option<String>,
}

/// Where one parameter is found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new(
    "[has(self.env), has(self.arg), has(self.label), has(self.annotation)].exists_one(given, given)"
).message("give one of env, arg, label and annotation"))]
pub struct ParameterSource {
    /// Its name in the history.
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    /// An environment variable with a literal value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    /// The word before it on the command line, such as --size (for --size 20 or --size=20), or its index in args.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arg: Option<IntOrString>,
    /// A label's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// An annotation's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotation: Option<String>,
}

/// The memory requests of the adopted pods that have ended, multiplied by their runtimes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AdoptedTotals {
    /// The attempts behind these figures.
    pub attempts: u32,
    /// What their owners asked for.
    #[serde(rename = "requestedGiBHours")]
    pub requested_gib_hours: f64,
    /// The peaks of those that succeeded and were measured.
    #[serde(rename = "usedGiBHours")]
    pub used_gib_hours: f64,
    /// How much less than requested they really held.
    pub saved_percent: i32,
    /// What mode Apply would have saved, knowing only what was known when each pod appeared.
    pub apply_saved_percent: i32,
    /// What it would have saved with limits Managed, less the retries that this would have caused.
    pub managed_saved_percent: i32,
}
