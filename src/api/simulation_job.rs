//! SimulationJob: run this sweep at the right size.

use std::collections::BTreeMap;

use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scalars::any_object;
use super::{Period, SimulationJobStatus, SweepSpec};

/// What to run, and within which bounds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, CustomResource, KubeSchema)]
#[kube(
    group = "simsize.dev",
    version = "v1alpha1",
    kind = "SimulationJob",
    namespaced,
    category = "simsize",
    shortname = "sj",
    status = "SimulationJobStatus",
    doc = "A sweep of simulation runs, each sized from its parameters.",
    validation = Rule::new("size(self.metadata.name) <= 63").message("the name labels pods, so it can have at most 63 characters"),
    printcolumn(name = "Phase", type_ = "string", json_path = ".status.phase"),
    printcolumn(name = "Runs", type_ = "integer", json_path = ".status.runs.total"),
    printcolumn(name = "Active", type_ = "integer", json_path = ".status.runs.active"),
    printcolumn(name = "Succeeded", type_ = "integer", json_path = ".status.runs.succeeded"),
    printcolumn(name = "Failed", type_ = "integer", json_path = ".status.runs.failed"),
    printcolumn(name = "Saved%", type_ = "integer", json_path = ".status.memory.savedPercent"),
    printcolumn(name = "Finish", type_ = "string", json_path = ".status.finish.expected"),
    printcolumn(name = "Blocked", type_ = "string", json_path = ".status.conditions[?(@.type==\"Blocked\")].message"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[x_kube(
    validation = Rule::new("has(self.sweep) == has(oldSelf.sweep)").message("a sweep cannot be added or removed"),
    validation = Rule::new("has(self.profile) ? has(oldSelf.profile) && self.profile == oldSelf.profile : !has(oldSelf.profile)").message("profile cannot be changed")
)]
#[serde(rename_all = "camelCase")]
pub struct SimulationJobSpec {
    /// The runs and their parameters. It cannot be changed. Absent: one run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<SweepSpec>,
    /// An ordinary pod template; its resources are the first guess. Each parameter is an environment variable,
    /// so $(name) stands for its value. A change applies to the runs not yet started.
    #[schemars(schema_with = "any_object")]
    pub template: serde_json::Value,
    /// The SizingProfile that learns from these runs. It is created when missing, and outlives the job.
    /// Default: the job's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), pattern(r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"))]
    pub profile: Option<String>,
    /// The container to size. Default: the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// Read-only files for every container of a run, 200 KiB in all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// Labels and annotations for each attempt's Job, such as a Kueue queue name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job_metadata: Option<JobMetadata>,
    /// Whole cores a pod to choose from. Absent: the template's CPU, trimmed to measured use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<Span>,
    /// Pods a run to choose from. Absent: one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranks: Option<Ranks>,
    /// Runs at once: max (default 10), or with a deadline the fewest from min up that meet it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<Span>,
    /// What cores and ranks are chosen for. Efficient (default): the fastest that keeps 70% parallel efficiency.
    /// Fastest: the shortest runtime. Cheapest: the fewest core-seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    /// When the sweep should end, counted from its creation, such as 2h. A planning target: it kills nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Period>,
    /// How long a run may take to start whole before it lets go and queues again. Default: 10m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_timeout: Option<Period>,
    /// How long an attempt may run before it fails. Default: no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_timeout: Option<Period>,
    /// Further attempts after an ordinary failure. OOM kills and disruptions do not count. Default: 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 1000))]
    pub retries: Option<u32>,
    /// Start nothing new once more runs than this have failed. Default: no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 100_000))]
    pub max_failed_runs: Option<u32>,
    /// Start nothing new; running runs finish.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspend: Option<bool>,
    /// False runs the command without simsize's launcher, so that only Prometheus measures it. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launcher: Option<bool>,
}

/// A file that a run can read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct File {
    /// Where it appears: an absolute path.
    #[schemars(pattern(r"^/.*[^/]$"))]
    pub path: String,
    /// Its text, in which $(name) stands for a variable's value and $$ for one $.
    pub content: String,
}

/// Metadata for the Jobs that simsize creates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JobMetadata {
    /// Labels to add.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Annotations to add.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

/// A range of whole numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new("!has(self.min) || !has(self.max) || self.min <= self.max").message("min is above max"))]
pub struct Span {
    /// The least. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 2000))]
    pub min: Option<u32>,
    /// The most.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 2000))]
    pub max: Option<u32>,
}

/// How many pods share one run, and how they start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[x_kube(validation = Rule::new("!has(self.min) || !has(self.max) || self.min <= self.max").message("min is above max"))]
pub struct Ranks {
    /// The fewest pods. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1000))]
    pub min: Option<u32>,
    /// The most pods. Default: min.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1000))]
    pub max: Option<u32>,
    /// Launcher (default): rank 0 runs the command, which reaches the others over ssh, as mpirun does.
    /// Peers: every rank runs the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<RankMode>,
}

/// Which ranks run the command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "variant docs would turn the schema's enum into a oneOf")]
pub enum RankMode {
    #[default]
    Launcher,
    Peers,
}

/// What cores and ranks are chosen for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "variant docs would turn the schema's enum into a oneOf")]
pub enum Goal {
    #[default]
    Efficient,
    Fastest,
    Cheapest,
}

impl SimulationJob {
    /// The name of the SizingProfile that learns from this job.
    pub fn profile_name(&self) -> &str {
        self.spec.profile.as_deref().or(self.metadata.name.as_deref()).unwrap_or_default()
    }
}
