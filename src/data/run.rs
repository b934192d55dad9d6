//! The record of one attempt, split into what was known before it and what was learnt from it.
//!
//! The serialised form of these types is what a `RunHistory` stores.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::Timestamp;
use litemap::LiteMap;
use serde::{Deserialize, Serialize, Serializer};

/// The value of one parameter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// A finite number.
    Number(f64),
    /// A category, such as the name of a solver.
    Text(String),
}

impl Value {
    /// A number where the text is a finite one, else the text itself.
    pub fn infer(text: &str) -> Self {
        match text.trim().parse::<f64>() {
            Ok(number) if number.is_finite() => Self::Number(number),
            _ => Self::Text(text.to_owned()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Parameters by name. A missing parameter has no entry. Every remembered run has one, and a `BTreeMap`
/// would take 600 bytes for even a single entry.
pub type Parameters = LiteMap<String, Value>;

/// By itself, an empty `LiteMap` is written as a list.
fn as_map<S: Serializer>(parameters: &Parameters, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parameters.iter())
}

/// All that is known about a run before it starts, and so all that may size it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    /// Runs of different kinds are learnt apart. Empty where there is only one kind.
    pub kind: String,
    /// The simulator's inputs.
    #[serde(serialize_with = "as_map")]
    pub parameters: Parameters,
    /// Cores a pod.
    pub cpus: Option<f64>,
    /// Pods a run.
    pub ranks: Option<u32>,
    /// The container image.
    pub image: Option<String>,
}

/// How an attempt ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It ran to its end. Only these attempts show what a run needs.
    #[default]
    Succeeded,
    /// It was killed for memory, so its need is above what it was given.
    Oom,
    /// It failed by itself.
    Failed,
    /// Something outside ended it, such as an eviction.
    Disrupted,
}

impl Outcome {
    /// Every outcome.
    pub const ALL: [Self; 4] = [Self::Succeeded, Self::Oom, Self::Failed, Self::Disrupted];
}

/// One attempt at a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// Tells attempts apart, so that none is recorded twice.
    pub id: Option<String>,
    /// What was known before it started.
    pub setting: Setting,
    /// The memory that each pod was given.
    pub requested_memory_bytes: Option<u64>,
    /// How it ended.
    pub outcome: Outcome,
    /// The peak of the largest pod; a lower bound unless it succeeded, and absent when unmeasured.
    pub peak_memory_bytes: Option<u64>,
    /// Wall-clock time.
    pub runtime_seconds: Option<f64>,
    /// When it ended.
    pub finished_at: Option<Timestamp>,
    /// Finite numbers measured during the run, named without the `observed_` prefix. They never size it.
    pub observed: BTreeMap<String, f64>,
}

/// Stands for an id where many are held in memory. It is never stored, as it may differ between builds.
pub fn id_digest(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(id)
}

impl Run {
    /// The [`id_digest`] of its id.
    pub fn id_digest(&self) -> Option<u64> {
        self.id.as_deref().map(id_digest)
    }

    /// The time for which it held one pod's memory, summed over its pods.
    pub fn pod_seconds(&self) -> f64 {
        self.runtime_seconds.unwrap_or_default() * f64::from(self.setting.ranks.unwrap_or(1))
    }

    /// Whether it is of this kind, in any letter case, or of none.
    pub fn is_of_kind(&self, kind: &str) -> bool {
        self.setting.kind.is_empty() || self.setting.kind.eq_ignore_ascii_case(kind)
    }
}
