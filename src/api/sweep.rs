//! The parameters of a SimulationJob's runs, as written.

use std::collections::BTreeMap;

use kube::KubeSchema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scalar;

/// The runs of a job: a grid, a list or a CSV file. At most 100,000.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
#[x_kube(validation = Rule::new("self == oldSelf").message("a sweep cannot be changed; create another SimulationJob"))]
pub struct SweepSpec {
    /// One run for each combination of these parameters' values. The last changes fastest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub grid: Option<Vec<Axis>>,
    /// One run for each entry, which maps parameter names to values.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100_000))]
    pub list: Option<Vec<BTreeMap<String, Scalar>>>,
    /// One run for each row of a CSV file, whose header names the parameters. It is read once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_map: Option<ConfigMapKey>,
    /// How many times to run each, with different seeds. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 100_000))]
    pub repeats: Option<u32>,
    /// Parameters that are passed to the run, but neither learnt from nor stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
}

/// One parameter of a grid. Give either `values` or `range`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Axis {
    /// The environment variable that holds the value. Quote "n" and "y", which YAML reads as booleans.
    pub name: Scalar,
    /// Numbers or text. Quote a number to keep its spelling.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100_000))]
    pub values: Option<Vec<Scalar>>,
    /// Evenly spaced numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

/// Evenly spaced numbers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Range {
    /// The first value.
    pub from: f64,
    /// The last value, if a step lands on it.
    pub to: f64,
    /// The distance between values; negative to count down. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
}

/// A file in a ConfigMap of the job's namespace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConfigMapKey {
    /// The ConfigMap's name.
    #[schemars(length(max = 253), pattern(r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"))]
    pub name: String,
    /// The key that holds the file.
    pub key: String,
}
