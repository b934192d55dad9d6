//! One turn of a pool: read its target and demand, decide, and write.

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use kube::ResourceExt;
use kube::discovery::ApiResource;
use tokio::task::spawn_blocking;

use super::in_place::{self, Refused};
use super::rivals;
use super::sizes::Peaks;
use super::spec::{Sizing, Spec};
use super::target::{self, Target};
use super::timeline::{self, Timeline};
use super::workers::{self, Cores, Reading, StartUps, Workers};
use crate::api::{SimulationPool, SimulationPoolStatus, TargetRef};
use crate::data::duration;
use crate::forecast::replicas::{Rules, Scaler, Situation};
use crate::forecast::{Forecaster, Policy, REMEMBERED_STEPS};
use crate::operator::Context;
use crate::operator::cluster::{cached_beside, readable};
use crate::operator::conditions::{Conditions, Notice, Refusal, Topic};
use crate::usage::{Gauge, PodNames, Source};

/// Until a pod has been seen to start.
const FIRST_LEAD_SECONDS: f64 = 60.0;
const CALM_INTERVALS: i64 = 10;

/// What a pool carries from turn to turn. After a restart all of it comes back from Prometheus and the cluster.
#[derive(Default)]
pub struct Memory {
    kind: Option<(TargetRef, ApiResource)>,
    /// With the gauge that it follows, or none for CPU. Absent until Prometheus has given the history.
    timeline: Option<(Option<Gauge>, Timeline)>,
    scaler: Scaler,
    start_ups: StartUps,
    peaks: Option<Peaks>,
    refused: Refused,
}

pub struct PoolTurn<'a> {
    pub pool: &'a SimulationPool,
    pub spec: &'a Spec,
    pub context: &'a Context,
    pub now: Timestamp,
    pub status: &'a mut SimulationPoolStatus,
    pub conditions: &'a mut Conditions,
}

impl PoolTurn<'_> {
    pub async fn take(mut self, memory: &mut Memory) -> Result<()> {
        let (spec, target) = (self.spec, self.target(memory).await?);
        let lead_seconds =
            spec.lead_seconds.or(memory.start_ups.lead_seconds(&target.pods)).unwrap_or(FIRST_LEAD_SECONDS);
        let (cores, reading) = self.measure(&target).await;
        let workers = Workers { spec, pods: &target.pods, cores: &cores };
        let replicas = match reading {
            Ok(reading) => {
                self.conditions.set(Topic::Measuring, true, "Measuring", "Prometheus has its demand");
                let provision =
                    self.forecast(memory, &target, timeline::policy(spec, lead_seconds), reading.measured).await?;
                self.decide(memory, &target, reading, provision)
            }
            Err(refusal) => {
                self.conditions.set(Topic::Measuring, false, refusal.reason, refusal.message);
                // What was needed while nothing was measured is unknown, so the calm starts again.
                memory.scaler = Scaler::default();
                target.replicas.max(spec.min).min(spec.max)
            }
        };
        (self.status.desired_replicas, self.status.ready_replicas) =
            (Some(replicas), Some(workers.ready().count() as u32));
        (self.status.lead_time, self.status.selector) = (Some(duration::format(lead_seconds)), target.selector.clone());

        if spec.applies && replicas != target.replicas {
            let is_down = replicas < target.replicas;
            target.scale(replicas, &if is_down { workers.ranking() } else { Vec::new() }).await?;
            let (reason, note) = (
                if is_down { "ScaledDown" } else { "ScaledUp" },
                format!("From {} to {replicas} replicas", target.replicas),
            );
            self.context
                .cluster
                .publish(self.pool, Notice { is_warning: false, reason: reason.into(), note, job: None })
                .await;
        }
        match &spec.sizing {
            Some(sizing) => self.size(memory, &target, sizing, &cores).await,
            None => {
                (self.status.requests, memory.peaks) = (None, None);
                Ok(())
            }
        }
    }

    async fn target(&self, memory: &mut Memory) -> Result<Target> {
        let (cluster, wanted) = (&self.context.cluster, &self.pool.spec.target_ref);
        if self.spec.applies {
            let (autoscalers, pools) =
                (cached_beside(&cluster.autoscalers, self.pool), cached_beside(&cluster.pools, self.pool));
            rivals::check(self.pool, autoscalers.iter().map(AsRef::as_ref), readable(&pools))?;
        }
        let resource = match memory.kind.take() {
            Some((known, resource)) if known == *wanted => resource,
            _ => {
                memory.timeline = None;
                target::resolve(&cluster.client, wanted).await?
            }
        };
        let (_, resource) = memory.kind.insert((wanted.clone(), resource));
        Target::read(&cluster.client, self.pool, resource).await
    }

    async fn measure(&self, target: &Target) -> (Cores, Result<Reading, Refusal>) {
        let (prometheus, namespace) = (&self.context.prometheus, self.namespace());
        let answers = async {
            let cores = prometheus.cores(&namespace, &pod_names(target)).await?;
            let Some(gauge) = &self.spec.gauge else { return Ok((cores, None)) };
            anyhow::Ok((cores, prometheus.gauge(&namespace, gauge).await?))
        };
        match answers.await {
            Ok((cores, gauge)) => {
                let mut reading =
                    Workers { spec: self.spec, pods: &target.pods, cores: &cores }.read(gauge.map(|it| it.value));
                // Part of the demand is enough to scale up by, and never down.
                reading.iter_mut().filter(|_| gauge.is_some_and(|it| it.is_partial)).for_each(|it| it.busy = u32::MAX);
                (cores, reading)
            }
            Err(error) => {
                (Cores::new(), Err(Refusal::new("PrometheusUnavailable", format!("{error:#}, so the replicas hold"))))
            }
        }
    }

    /// The demand to provide for. Without a history that is only what there is now.
    async fn forecast(&mut self, memory: &mut Memory, target: &Target, policy: Policy, demand: f64) -> Result<f64> {
        let (gauge, seconds) = (self.spec.gauge.clone(), self.now.as_duration().as_secs_f64());
        let known = memory.timeline.take().filter(|(follows, timeline)| *follows == gauge && timeline.policy == policy);
        let latest_step = timeline::step_at(policy, seconds) - 1;
        let history = match &known {
            Some(_) => Vec::new(),
            None => match self.history(target, policy, latest_step).await {
                Ok(history) => history,
                Err(error) => {
                    self.conditions.set_with_warning(
                        Topic::Measuring,
                        "NoHistory",
                        format!("It only reacts, as it cannot read the past: {error:#}"),
                    );
                    return Ok(demand);
                }
            },
        };
        let recorded = spawn_blocking(move || {
            let mut timeline =
                known.map_or_else(|| Timeline::new(policy, &history, latest_step), |(_, timeline)| timeline);
            timeline.record(seconds, demand);
            timeline
        });
        let (_, Timeline { forecaster, .. }) = memory.timeline.insert((gauge, recorded.await?));
        report(forecaster, self.status);
        Ok(forecaster.provision())
    }

    async fn history(&self, target: &Target, policy: Policy, latest_step: i64) -> Result<Vec<Option<f64>>> {
        let TargetRef { kind, name, .. } = &self.pool.spec.target_ref;
        let by_pods = || Source::Cores(PodNames::of(kind, name, &pod_names(target)));
        let source = self.spec.gauge.clone().map_or_else(by_pods, Source::Gauge);
        let steps = latest_step + 1 - REMEMBERED_STEPS as i64..latest_step + 1;
        let (step, interval) = (policy.step_seconds as i64, self.spec.interval_seconds);
        self.context.prometheus.history(&self.namespace(), &source, steps, step, interval).await
    }

    fn decide(&mut self, memory: &mut Memory, target: &Target, reading: Reading, provision: f64) -> u32 {
        let (Reading { demand, per_replica, busy, .. }, &Spec { min, max, interval_seconds, .. }) =
            (reading, self.spec);
        let rules = Rules { min, max, per_replica, calm_seconds: (CALM_INTERVALS * interval_seconds) as f64 };
        let seconds = self.now.as_duration().as_secs_f64();
        self.status.demand = Some(rounded(demand));
        if demand > f64::from(max) * per_replica {
            self.conditions.set(Topic::Blocked, true, "AtMaximum", "Demand is more than replicas.max can serve");
        } else {
            self.conditions.set(Topic::Blocked, false, "NotBlocked", "Demand is within what replicas.max can serve");
        }
        memory.scaler.decide(&rules, Situation { seconds, demand, provision, replicas: target.replicas, busy })
    }

    async fn size(&mut self, memory: &mut Memory, target: &Target, sizing: &Sizing, cores: &Cores) -> Result<()> {
        let Some(pod) = target.pods.first().and_then(|pod| pod.spec.as_ref()) else { return Ok(()) };
        let index = sizing
            .index(pod)
            .ok_or(Refusal::invalid_spec("the pods have no container of the name in resources.container"))?;
        let container = &pod.containers[index].name;
        let peaks = memory.peaks.get_or_insert_with(|| Peaks::new(self.status.requests));
        // Idle workers say nothing of what a task needs.
        if self.status.demand > Some(0.0) {
            let moments = self
                .context
                .prometheus
                .latest(&self.namespace(), container, &pod_names(target))
                .await
                .unwrap_or_default();
            let is_sampled = |pod: String| moments.contains_key(&pod) && cores.contains_key(&pod);
            let is_whole = workers::ready(&target.pods).map(ResourceExt::name_any).all(is_sampled);
            let bytes = moments.values().map(|moment| moment.memory_bytes).reduce(f64::max);
            let cores = cores.values().filter_map(|pod| pod.get(container).copied()).reduce(f64::max);
            // The one that is missing may be the one at work.
            if is_whole && let Some((cores, bytes)) = cores.zip(bytes) {
                peaks.record(cores, bytes);
            }
        }
        self.status.requests = peaks.requests(self.status.requests);
        match self.status.requests.filter(|_| self.spec.applies) {
            Some(requests) => in_place::apply(self.context, target, sizing, requests, &mut memory.refused).await,
            None => Ok(()),
        }
    }

    fn namespace(&self) -> String {
        self.pool.namespace().unwrap_or_default()
    }
}

fn pod_names(target: &Target) -> Vec<String> {
    target.pods.iter().map(ResourceExt::name_any).collect_vec()
}

fn report(forecaster: &Forecaster, status: &mut SimulationPoolStatus) {
    (status.forecast, status.upper) =
        (Some(rounded(forecaster.outlook().forecast)), Some(rounded(forecaster.provision())));
    status.method = Some(forecaster.leading_method().to_string());
    status.error_percent = forecaster.recent_error().map(|share| (1000.0 * share).round() / 10.0);
}

fn rounded(amount: f64) -> f64 {
    (1000.0 * amount).round() / 1000.0
}
