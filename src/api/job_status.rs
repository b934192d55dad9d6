//! How far a SimulationJob has come. Its size does not grow with the sweep.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How far the sweep has come.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SimulationJobStatus {
    /// Pending, Running, Suspended, Succeeded or Failed.
    pub phase: Phase,
    /// The runs, by state.
    pub runs: RunCounts,
    /// How many runs may go at once now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<u32>,
    /// When the last run should end, once runtimes can be predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finish: Option<Finish>,
    /// The memory of the attempts that have ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryTotals>,
    /// Why the latest few failed runs failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
    /// Ready, Blocked, Complete, Failed, Measuring and, with a deadline, OnSchedule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

/// A job's state in one word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "variant docs would turn the schema's enum into a oneOf")]
pub enum Phase {
    #[default]
    Pending,
    Running,
    Suspended,
    Succeeded,
    Failed,
}

/// Runs, by state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RunCounts {
    /// All runs of the sweep.
    pub total: u32,
    /// Runs that are starting or running.
    pub active: u32,
    /// Runs that ran to their end.
    pub succeeded: u32,
    /// Runs that have no attempts left.
    pub failed: u32,
    /// Succeeded runs whose peak memory is not known.
    pub unmeasured: u32,
    /// Attempts that were killed for memory.
    pub oom_kills: u32,
}

/// A predicted time and its 95% range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finish {
    /// The likeliest time.
    pub expected: Time,
    /// The start of the 95% range.
    pub earliest: Time,
    /// The end of the 95% range.
    pub latest: Time,
}

/// Memory multiplied by time, over every pod.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MemoryTotals {
    /// What the pods were given, attempts killed for memory included.
    #[serde(rename = "heldGiBHours")]
    pub held_gib_hours: f64,
    /// The peaks of the runs that succeeded and were measured.
    #[serde(rename = "usedGiBHours")]
    pub used_gib_hours: f64,
    /// What the template's request would have held, had it never been too small.
    #[serde(rename = "templateGiBHours")]
    pub template_gib_hours: f64,
    /// How much less was held than the template's request; negative when the template was too small.
    #[serde(rename = "savedPercent")]
    pub saved_percent: i32,
}
