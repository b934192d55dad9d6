//! The questions that simsize puts to Prometheus.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use itertools::Itertools;
use prometheus_http_query::response::{InstantVector, RangeVector, Sample};
use serde::Deserialize;

use super::connection::{Connection, Transport};
use super::demand::{self, Gauge, Level, Source};
use super::need::{Moment, Samples, Usage, WORKING_SET};
use super::nodes::{self, NodeSample};
use super::query::{self, PODS_A_QUERY, Page, Target};
use crate::balance::Index;

/// Asks Prometheus what containers used.
pub struct Prometheus(Transport);

/// One series of a running pod. Reading these is much of an idle operator's work, and maps of labels would double it.
#[derive(Deserialize)]
struct Latest {
    metric: LatestLabels,
    value: Sample,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LatestLabels {
    pod: String,
    series: String,
}

impl Prometheus {
    /// Checks the settings. Nothing is sent yet.
    pub fn new(connection: Connection) -> Result<Self> {
        Transport::new(connection).map(Self)
    }

    /// Succeeds if Prometheus answers and has container metrics.
    pub async fn probe(&self) -> Result<()> {
        let answer = self.0.instant(query::probe(self.matchers())).await?;
        ensure!(!answer.is_empty(), "it has no {WORKING_SET}; does it scrape the kubelets' /metrics/cadvisor?");
        Ok(())
    }

    /// The metrics that it has, of those that measuring reads.
    pub async fn survey(&self) -> Result<Vec<String>> {
        let answer = self.0.instant(query::survey(self.matchers())).await?;
        Ok(answer.iter().filter_map(|series| series.metric().get("__name__").cloned()).sorted().collect())
    }

    /// How many queries it has been sent.
    pub fn queries_sent(&self) -> u64 {
        self.0.queries_sent.load(Ordering::Relaxed)
    }

    /// The use of each target in turn, or none for one with a pod that was too thinly sampled.
    pub async fn measure(&self, namespace: &str, targets: &[Target]) -> Result<Vec<Option<Usage>>> {
        let mut pods = HashMap::new();
        for page in Page::covering(targets) {
            for series in self.0.range(page.promql(namespace, self.matchers()), page.range()).await? {
                add_series(&mut pods, &series);
            }
        }
        let usage = |target: &Target| {
            let (started, finished) = (target.started_at.as_second(), target.finished_at.as_second());
            let ranks = target.pods.iter().map(|pod| Usage::from_samples(pods.get(pod)?, started, finished));
            ranks.collect::<Option<Vec<_>>>()?.into_iter().reduce(Usage::max)
        };
        Ok(targets.iter().map(usage).collect())
    }

    /// The latest sample of each running pod that has one, by name.
    pub async fn latest(&self, namespace: &str, container: &str, pods: &[String]) -> Result<HashMap<String, Moment>> {
        let mut moments = HashMap::with_capacity(pods.len());
        for page in pods.chunks(PODS_A_QUERY) {
            let answer =
                self.0.instant_as::<Latest>(query::latest(namespace, container, page, self.matchers())).await?;
            let amounts = answer.iter().filter(|it| is_amount(&it.value));
            for (pod, series) in amounts.into_group_map_by(|it| &it.metric.pod) {
                let value = |name: &str| Some(series.iter().find(|it| it.metric.series == name)?.value.value());
                moments.extend(Moment::new(value).map(|moment| (pod.clone(), moment)));
            }
        }
        Ok(moments)
    }

    /// The cores that running pods use, by pod and container.
    pub async fn cores(&self, namespace: &str, pods: &[String]) -> Result<HashMap<String, HashMap<String, f64>>> {
        let mut cores = HashMap::<_, HashMap<_, _>>::new();
        for page in pods.chunks(PODS_A_QUERY) {
            let answer = self.0.instant(demand::cores_now(namespace, page, self.matchers())).await?;
            for (mut labels, sample) in
                answer.into_iter().map(InstantVector::into_inner).filter(|(_, it)| is_amount(it))
            {
                if let Some((pod, container)) = labels.remove("pod").zip(labels.remove("container")) {
                    cores.entry(pod).or_default().insert(container, sample.value());
                }
            }
        }
        Ok(cores)
    }

    /// A gauge's level, unless it is missing, stale or no amount.
    pub async fn gauge(&self, namespace: &str, gauge: &Gauge) -> Result<Option<Level>> {
        let answer = self.0.instant(gauge.with_outages(self.scope(namespace, gauge), self.matchers())).await?;
        let (sums, outages): (Vec<_>, Vec<_>) = answer.iter().partition(|series| series.metric().is_empty());
        let sum = sums.first().map(|series| series.sample()).filter(|sample| is_amount(sample));
        Ok(sum.map(|sum| Level { value: sum.value(), is_partial: !outages.is_empty() }))
    }

    /// The demand in each of these steps, which end at their number times `step_seconds` in Unix time.
    pub async fn history(
        &self,
        namespace: &str,
        source: &Source,
        steps: Range<i64>,
        step_seconds: i64,
        interval_seconds: i64,
    ) -> Result<Vec<Option<f64>>> {
        let resolution = demand::resolution(step_seconds, interval_seconds);
        let level = match source {
            Source::Gauge(gauge) => gauge.promql(self.scope(namespace, gauge), self.matchers()),
            Source::Cores(pods) => demand::cores_over(namespace, pods, self.matchers(), resolution),
        };
        let range = (steps.start.max(0) * step_seconds, (steps.end - 1) * step_seconds, step_seconds);
        let answer = self.0.range(demand::peaks(level, step_seconds, resolution), range).await?;
        let samples = answer.iter().flat_map(RangeVector::samples).filter(|sample| is_amount(sample));
        let by_step: HashMap<_, _> = samples.map(|it| (it.timestamp() as i64 / step_seconds, it.value())).collect();
        Ok(steps.map(|step| by_step.get(&step).copied()).collect())
    }

    /// Every node's load indexes, those from the better source first.
    pub async fn nodes(&self) -> Result<Vec<NodeSample>> {
        let mut samples = Vec::new();
        for index in Index::ALL {
            for promql in nodes::queries(index, self.matchers()).collect::<Vec<_>>() {
                samples.extend(self.0.instant(promql).await?.iter().filter(|it| is_amount(it.sample())).filter_map(
                    |series| {
                        let (labels, value) = (series.metric(), series.sample().value());
                        let host = labels
                            .get("node")
                            .map(String::as_str)
                            .or(labels.get("instance").map(|it| nodes::host(it)))?;
                        Some(NodeSample { host: host.into(), index, value })
                    },
                ));
            }
        }
        Ok(samples)
    }

    fn matchers(&self) -> &[(String, String)] {
        &self.0.connection.matchers
    }

    fn scope<'a>(&self, namespace: &'a str, gauge: &Gauge) -> Option<&'a str> {
        let is_shared = self.0.connection.shared_metrics.iter().any(|name| name == gauge.metric());
        (!is_shared).then_some(namespace)
    }
}

fn add_series(pods: &mut HashMap<String, Samples>, series: &RangeVector) {
    let label = |name| series.metric().get(name);
    let (Some(pod), Some(metric)) = (label("pod"), label("series").or(label("__name__"))) else { return };
    let samples = pods.entry(pod.clone()).or_default();
    for sample in series.samples().iter().filter(|sample| is_amount(sample)) {
        samples.entry(sample.timestamp() as i64).or_default().insert(metric.clone(), sample.value());
    }
}

fn is_amount(sample: &Sample) -> bool {
    (0.0..f64::INFINITY).contains(&sample.value())
}
