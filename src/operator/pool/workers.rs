//! What a pool's pods show: the demand on them, which are busy, and how long they took to start.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;
use k8s_openapi::api::core::v1::{Container, Pod};
use kube::ResourceExt;
use serde_json::{Value, json};

use super::spec::Spec;
use crate::api::names;
use crate::learn::metrics::quantile;
use crate::operator::adopt::original_resources;
use crate::operator::conditions::Refusal;
use crate::operator::fate::Rank;
use crate::operator::resources::Requirements;

/// Unless told otherwise, a replica serves this share of its CPU request. The rest shows whether it could use more.
const SERVED_SHARE: f64 = 0.8;
/// Pods that use this share of what they may could be using more, so their demand is taken to be that much larger.
const SATURATED_SHARE: f64 = 0.9;
const SATURATED_FACTOR: f64 = 1.5;
/// A worker is mid-task at this share of its CPU request, or of one core if that is less.
const BUSY_SHARE: f64 = 0.5;

/// The lead time covers this share of the latest start-ups. A longer one is a pod that was unready later in its life.
const COVERED_SHARE: f64 = 0.75;
const REMEMBERED_START_UPS: usize = 20;
const LONGEST_START_UP_SECONDS: f64 = 3600.0;

/// The cores in use, by pod and container.
pub type Cores = HashMap<String, HashMap<String, f64>>;

#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub spec: &'a Spec,
    pub pods: &'a [Pod],
    pub cores: &'a Cores,
}

/// A pool's load at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    pub measured: f64,
    /// More than was measured, where the pods cannot show more.
    pub demand: f64,
    pub per_replica: f64,
    /// The replicas that must stay.
    pub busy: u32,
}

impl Workers<'_> {
    /// `gauge` is the value of the pool's metric, if it has one.
    pub fn read(self, gauge: Option<f64>) -> Result<Reading, Refusal> {
        let missing =
            |what: String| Refusal::new("NoSamples", format!("Prometheus has no fresh {what}, so the replicas hold"));
        if let Some((source, per_replica)) = self.spec.gauge.as_ref().zip(self.spec.per_replica) {
            let demand =
                gauge.ok_or_else(|| missing(format!("{} with these labels in this namespace", source.metric())))?;
            let is_busy = |pod: &&Pod| {
                // One that has yet to be sampled may be mid-task too.
                self.used(pod).is_none_or(|cores| cores > BUSY_SHARE * self.template(pod).0.unwrap_or(1.0).min(1.0))
            };
            return Ok(Reading {
                measured: demand,
                demand,
                per_replica,
                busy: self.ready().filter(is_busy).count() as u32,
            });
        }
        let used = self.pods.iter().filter_map(|pod| self.used(pod)).sum1();
        let measured: f64 = used.ok_or_else(|| missing("CPU use of the target's pods".into()))?;
        let newest = self.pods.iter().max_by_key(|pod| pod.creation_timestamp());
        let (request, limit) = newest.map(|pod| self.template(pod)).unwrap_or_default();
        let per_replica = self.spec.per_replica.or(request.map(|cores| SERVED_SHARE * cores));
        let per_replica = per_replica
            .ok_or(Refusal::new("NoCpuRequest", "the pods request no CPU; set demand.perReplica, in cores"))?;
        let sampled = self.ready().filter(|pod| self.used(pod).is_some()).count();
        let capacity = sampled.max(1) as f64 * limit.unwrap_or(per_replica / SERVED_SHARE);
        let demand = if measured >= SATURATED_SHARE * capacity { SATURATED_FACTOR * measured } else { measured };
        // Until every ready pod has been sampled, the total may be too low to scale down by.
        Ok(Reading { measured, demand, per_replica, busy: if sampled < self.ready().count() { u32::MAX } else { 0 } })
    }

    pub fn ready(&self) -> impl Iterator<Item = &Pod> {
        ready(self.pods)
    }

    /// Annotations that have a ReplicaSet remove idle pods first. A cost that the pod's owner has set stays.
    pub fn ranking(self) -> Vec<(String, Value)> {
        let ranked = self.pods.iter().filter_map(|pod| {
            let (set, ours) = (pod.annotations().get(names::DELETION_COST), pod.annotations().get(names::RANKED));
            let cost = ((1000.0 * self.used(pod).unwrap_or(1.0)) as i32).to_string();
            (set == ours && set != Some(&cost))
                .then(|| (pod.name_any(), json!({ names::DELETION_COST: cost, names::RANKED: cost })))
        });
        ranked.collect()
    }

    fn used(&self, pod: &Pod) -> Option<f64> {
        Some(self.cores.get(pod.metadata.name.as_ref()?)?.values().sum())
    }

    /// The CPU request and limit of a whole pod as its owner made it, so that sizing it never changes the replicas.
    fn template(&self, pod: &Pod) -> (Option<f64>, Option<f64>) {
        let containers = pod.spec.iter().flat_map(|spec| &spec.containers);
        let sized = self.spec.sizing.as_ref().and_then(|sizing| sizing.index(pod.spec.as_ref()?)).unwrap_or(0);
        let each = containers.enumerate().map(|(index, container)| {
            let original = original_resources(&pod.metadata).filter(|_| index == sized);
            Requirements::of(
                &Container { resources: original.or(container.resources.clone()), ..Container::default() },
                &[],
            )
            .cpu
        });
        (each.clone().filter_map(|cpu| cpu.request).sum1(), each.map(|cpu| cpu.limit).sum())
    }
}

pub fn ready(pods: &[Pod]) -> impl Iterator<Item = &Pod> {
    pods.iter().filter(|pod| ready_after_seconds(pod).is_some())
}

fn ready_after_seconds(pod: &Pod) -> Option<f64> {
    let ready = Rank { pod, container: "" }.condition("Ready").filter(|ready| ready.status == "True")?;
    Some(ready.last_transition_time.as_ref()?.0.duration_since(pod.creation_timestamp()?.0).as_secs_f64())
}

/// How long the latest pods took from their creation to being ready, a wait for a node included.
#[derive(Debug, Default)]
pub struct StartUps(VecDeque<(jiff::Timestamp, f64)>);

impl StartUps {
    /// Notes the pods that have become ready, and gives the time to allow for the next.
    pub fn lead_seconds(&mut self, pods: &[Pod]) -> Option<f64> {
        let started = pods.iter().filter_map(|pod| Some((pod.creation_timestamp()?.0, ready_after_seconds(pod)?)));
        let known = std::mem::take(&mut self.0).into_iter();
        let all =
            known.chain(started.filter(|&(_, seconds)| seconds <= LONGEST_START_UP_SECONDS)).unique_by(|&(at, _)| at);
        self.0 = all.sorted_by_key(|&(at, _)| at).tail(REMEMBERED_START_UPS).collect();
        // Times are rounded down to seconds.
        Some(quantile(self.0.iter().map(|&(_, seconds)| seconds), COVERED_SHARE)?.max(0.0).ceil() + 1.0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::from_value;

    use super::*;
    use crate::api::SimulationPoolSpec;

    fn spec(demand: Value) -> Spec {
        let target = json!({ "apiVersion": "apps/v1", "kind": "Deployment", "name": "workers" });
        let spec = json!({ "targetRef": target, "replicas": { "max": 9 }, "demand": demand });
        Spec::try_from(&from_value::<SimulationPoolSpec>(spec).unwrap()).unwrap()
    }

    /// A pod that asks for one core, was made at this second, and was ready that much later.
    fn pod(name: &str, made: i64, ready_after: Option<i64>, annotations: Value) -> Pod {
        let at = |second| jiff::Timestamp::from_second(second).unwrap();
        let ready = ready_after
            .map(|after| json!({ "type": "Ready", "status": "True", "lastTransitionTime": at(made + after) }));
        let spec = json!({ "containers": [{ "name": "sim", "resources": { "requests": { "cpu": "1" } } }] });
        let metadata = json!({ "name": name, "creationTimestamp": at(made), "annotations": annotations });
        from_value(json!({ "metadata": metadata, "spec": spec, "status": { "conditions": Vec::from_iter(ready) } }))
            .unwrap()
    }

    fn cores(used: &[(&str, f64)]) -> Cores {
        used.iter().map(|&(pod, cores)| (pod.into(), [("sim".into(), cores)].into())).collect()
    }

    #[test]
    fn cpu_demand_is_in_cores_and_a_lower_bound_where_the_pods_are_saturated() {
        let original = json!({ names::ORIGINAL: r#"{"requests":{"cpu":"2"}}"# });
        let pods = [
            pod("a", 0, Some(5), original.clone()),
            pod("b", 0, Some(5), original.clone()),
            pod("pending", 9, None, original),
        ];
        let read = |used| {
            let reading = Workers { spec: &spec(Value::Null), pods: &pods, cores: &cores(used) }.read(None);
            reading.map(|it| (it.demand, it.per_replica, it.busy)).map_err(|refusal| refusal.reason)
        };
        assert_eq!(
            read(&[("a", 1.0), ("b", 1.5)]),
            Ok((2.5, 1.6, 0)),
            "the template's request counts, not the present one"
        );
        assert_eq!(read(&[("a", 2.0), ("b", 2.0)]), Ok((6.0, 1.6, 0)), "a pending pod does not hide saturation");
        assert_eq!(read(&[("a", 0.1)]), Ok((0.1, 1.6, u32::MAX)), "a pod without samples is not idle");
        assert_eq!(read(&[]), Err("NoSamples"));
    }

    #[test]
    fn busy_workers_are_counted_and_ranked_last_unless_they_rank_themselves() {
        let own_cost = json!({ names::DELETION_COST: "7" });
        let pods =
            [pod("idle", 0, Some(1), json!({})), pod("busy", 0, Some(1), json!({})), pod("own", 0, Some(1), own_cost)];
        let (spec, cores) = (
            spec(json!({ "metric": "tasks", "perReplica": 1 })),
            cores(&[("idle", 0.01), ("busy", 0.9), ("own", 0.8)]),
        );
        let workers = Workers { spec: &spec, pods: &pods, cores: &cores };
        assert_eq!(workers.read(Some(0.0)).unwrap().busy, 2);
        assert_eq!(Workers { cores: &Cores::new(), ..workers }.read(Some(0.0)).unwrap().busy, 3, "unknown is not idle");
        assert_eq!(workers.read(None).unwrap_err().reason, "NoSamples");
        let costs = workers.ranking().into_iter().map(|(pod, notes)| format!("{pod} {}", notes[names::DELETION_COST]));
        assert_eq!(costs.collect_vec(), [r#"idle "10""#, r#"busy "900""#]);
    }

    #[test]
    fn the_lead_time_remembers_slow_pods_that_have_gone() {
        let (mut start_ups, started) = (StartUps::default(), |made, after| pod("", made, after, json!({})));
        assert_eq!(start_ups.lead_seconds(&[started(0, None)]), None);
        assert_eq!(
            start_ups.lead_seconds(&[started(0, Some(5)), started(1, Some(240)), started(2, Some(240))]),
            Some(241.0)
        );
        assert_eq!(start_ups.lead_seconds(&[started(0, Some(5)), started(3, Some(90_000))]), Some(241.0));
    }
}
