//! The PromQL that measures a pool. Users give only names and values, and each is quoted or checked here.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::need::CPU;
use super::query::{any_of, equalities, is_label_name, quoted};

/// Stock clusters scrape at least once a minute, so this holds two samples, and an older one is stale.
const FRESH_SECONDS: i64 = 150;
/// cAdvisor's samples come up to 30 s apart, and a rate needs two.
const SHORTEST_RATE_SECONDS: i64 = 60;
/// A long step's peak is taken from this many points.
const POINTS_A_STEP: i64 = 4;

/// What a pool scales by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// The sum of a gauge's series.
    Gauge(Gauge),
    /// The cores that the pods with names like this have used.
    Cores(PodNames),
}

/// The series of one metric that have some labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gauge {
    metric: String,
    labels: Vec<(String, String)>,
}

impl Gauge {
    /// Refuses a label name that is not one.
    pub fn new(metric: &str, labels: &BTreeMap<String, String>) -> Result<Self> {
        for name in labels.keys() {
            ensure!(is_label_name(name) && !name.starts_with("__"), "{name:?} is not a Prometheus label's name");
        }
        Ok(Self { metric: metric.into(), labels: labels.clone().into_iter().collect() })
    }

    /// The metric's name.
    pub fn metric(&self) -> &str {
        &self.metric
    }

    /// With no namespace, it reads the series of all.
    pub(super) fn promql(&self, namespace: Option<&str>, matchers: &[(String, String)]) -> String {
        let series = self.series(namespace, matchers);
        format!("sum({series} and (time() - timestamp({series}) < {FRESH_SECONDS}))")
    }

    /// The same, and beside it a series with a label for each target of the gauge whose scrape is failing.
    pub(super) fn with_outages(&self, namespace: Option<&str>, matchers: &[(String, String)]) -> String {
        let (series, up) = (self.series(namespace, matchers), equalities(matchers).join(","));
        let failing = format!("last_over_time({series}[15m]) and on (job, instance) (up{{{up}}} == 0)");
        format!("{} or count by (instance) ({failing})", self.promql(namespace, matchers))
    }

    fn series(&self, namespace: Option<&str>, matchers: &[(String, String)]) -> String {
        let own = [("__name__", Some(self.metric.as_str())), ("namespace", namespace)];
        let own = own.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", quoted(value?))));
        format!("{{{}}}", own.chain(equalities(&self.labels)).chain(equalities(matchers)).join(","))
    }
}

/// The sum of a gauge's series at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Level {
    /// The sum.
    pub value: f64,
    /// Some of its series cannot be scraped, so it is only a lower bound.
    pub is_partial: bool,
}

/// A regular expression for the names of a target's pods, past ones too.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PodNames(String);

impl PodNames {
    /// Those that the controller of a built-in kind gives, or else just the `present` ones.
    pub fn of(kind: &str, name: &str, present: &[String]) -> Self {
        // Generated parts have no vowels, which keeps `workers` from taking in `workers-large`.
        const GENERATED: &str = "[bcdfghj-np-tv-z2-9]";
        // A longer name is cut to make room for those parts.
        const LONGEST_WHOLE_NAME: usize = 46;
        let own = any_of(&[name]);
        Self(match kind {
            "Deployment" if name.len() <= LONGEST_WHOLE_NAME => format!("{own}-{GENERATED}{{6,10}}-{GENERATED}{{5}}"),
            "ReplicaSet" | "ReplicationController" if name.len() <= LONGEST_WHOLE_NAME => {
                format!("{own}-{GENERATED}{{5}}")
            }
            "StatefulSet" => format!("{own}-[0-9]+"),
            _ => any_of(present),
        })
    }
}

fn cpu_series(namespace: &str, pods: &str, matchers: &[(String, String)]) -> String {
    let own = format!(r#"namespace={},pod=~{},container!="",container!="POD""#, quoted(namespace), quoted(pods));
    format!("{CPU}{{{}}}", [own].into_iter().chain(equalities(matchers)).join(","))
}

/// The cores that each container of these pods used between its last two samples.
pub(super) fn cores_now(namespace: &str, pods: &[String], matchers: &[(String, String)]) -> String {
    let series = cpu_series(namespace, &any_of(pods), matchers);
    // vmagent drops cAdvisor's timestamps, so a sample may only repeat the last. No use at all gets a second look.
    let latest = format!("irate({series}[{FRESH_SECONDS}s])");
    format!("max by (pod, container) ({latest} > 0 or rate({series}[40s]) or {latest})")
}

/// The cores that the pods used in all, over about one step.
pub(super) fn cores_over(namespace: &str, pods: &PodNames, matchers: &[(String, String)], seconds: i64) -> String {
    let series = cpu_series(namespace, &pods.0, matchers);
    let total = |seconds: i64| format!("sum(max by (pod, container) (rate({series}[{seconds}s])))");
    format!("({} or {})", total(seconds.max(SHORTEST_RATE_SECONDS)), total(seconds.max(FRESH_SECONDS)))
}

/// The time between the points that make up a step.
pub(super) fn resolution(step_seconds: i64, interval_seconds: i64) -> i64 {
    interval_seconds.max(step_seconds / POINTS_A_STEP)
}

/// The most that an expression reached in each step.
pub(super) fn peaks(expression: String, step_seconds: i64, resolution: i64) -> String {
    if resolution < step_seconds {
        format!("max_over_time({expression}[{step_seconds}s:{resolution}s])")
    } else {
        expression
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_or_value_can_alter_the_query_or_drop_the_namespace() {
        let labels = [("namespace".into(), "other".into()), ("queue".into(), "\"} or {a=\"\\".into())].into();
        let promql = Gauge::new("up} or {", &labels).unwrap().promql(Some("sims"), &[]);
        let series = r#"{__name__="up} or {",namespace="sims",namespace="other",queue="\"} or {a=\"\\"}"#;
        assert_eq!(promql, format!("sum({series} and (time() - timestamp({series}) < 150))"));
        for name in ["a=\"b\"} or {c", "", "1a", "__name__", "a b"] {
            assert!(Gauge::new("up", &[(name.into(), "x".into())].into()).is_err(), "{name}");
        }
    }
}
