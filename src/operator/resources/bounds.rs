//! The least and the most that a container may be given.

use std::sync::Arc;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::{Container, LimitRange, Node, PodSpec, ResourceQuota};

use super::requirements::{amount, items};
use super::{CPU, MEMORY, Requirement, Requirements, nodes};
use crate::api::Amount;
use crate::data::quantity;

/// The container runtime itself fails to start a process in much less.
const LEAST_MEMORY_BYTES: f64 = (16 << 20) as f64;
const LEAST_CORES: f64 = 0.01;
/// DaemonSets hold some of every node, so a pod that asks for all of one is never scheduled.
const USABLE_SHARE_OF_NODE_MEMORY: f64 = 0.9;
/// A program that uses every idle core can do with fewer, and must stay easy to schedule.
const RAISED_SHARE_OF_NODE_CORES: f64 = 0.5;

/// A profile's or a pool's own bounds on one resource.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Wishes {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Wishes {
    /// `max: 512` or `512m` is a slip for 512Mi, and would fail every run.
    pub fn of_memory(min: Option<Amount>, max: Option<Amount>) -> Result<Self> {
        Self::read(MEMORY, [min, max], "1Mi")
    }

    pub fn of_cpu(min: Option<Amount>, max: Option<Amount>) -> Result<Self> {
        Self::read(CPU, [min, max], "1m")
    }

    fn read(resource: &str, ends: [Option<Amount>; 2], least_max: &str) -> Result<Self> {
        let [min, max] = ends.map(|end| end.map(|Amount(text)| quantity::parse(&text.0)).transpose());
        let (wishes, least) = (Self { min: min?, max: max? }, quantity::parse(least_max)?);
        ensure!(wishes.max.is_none_or(|max| max >= least), "{resource}.max is less than {least_max}");
        Ok(wishes)
    }
}

/// What limits the pods of one namespace.
#[derive(Debug, Clone, Default)]
pub struct Surroundings {
    pub nodes: Vec<Arc<Node>>,
    pub limit_ranges: Vec<Arc<LimitRange>>,
    pub quotas: Vec<Arc<ResourceQuota>>,
}

/// The range for one resource. Where its ends cross, `max` wins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// What sets `max`, to end the phrase "the most that ... allows".
    pub max_set_by: &'static str,
}

impl Range {
    pub fn clamp(self, amount: f64) -> f64 {
        amount.max(self.min).min(self.max)
    }

    fn capped(self, max: Option<f64>, max_set_by: &'static str) -> Self {
        max.filter(|&max| max < self.max).map_or(self, |max| Self { max, max_set_by, ..self })
    }
}

/// What the sized container of each pod of a run may be given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub memory: Range,
    pub cpu: Range,
    /// The most that measured use may raise the CPU request to.
    pub raised_cores: f64,
    /// The largest CPU limit, as a multiple of the request.
    pub cpu_ratio: f64,
    /// The same for memory.
    pub memory_ratio: f64,
}

/// The room that a pod has for its sized container.
#[derive(Debug, Clone)]
pub struct Room {
    /// What the template gives that container.
    pub template: Requirements,
    memory: ResourceRoom,
    cpu: ResourceRoom,
    cpu_ratio: f64,
    memory_ratio: f64,
}

#[derive(Debug, Clone, Copy)]
struct ResourceRoom {
    /// From the profile and the LimitRange.
    stated: Range,
    /// Absent if the profile has a maximum of its own, which may count on nodes that an autoscaler has yet to add.
    node: Option<f64>,
    quota: Option<f64>,
    template: f64,
    other_containers: f64,
}

impl Room {
    pub fn new(pod: &PodSpec, sized: &Container, memory: Wishes, cpu: Wishes, around: &Surroundings) -> Self {
        let ratio = |resource| {
            let rules = ["Container", "Pod"].into_iter().flat_map(|scope| items(&around.limit_ranges, scope));
            rules
                .filter_map(|item| amount(item.max_limit_request_ratio.as_ref(), resource))
                .fold(f64::INFINITY, f64::min)
        };
        let template = Requirements::of(sized, &around.limit_ranges);
        let mut memory = ResourceRoom::new(MEMORY, LEAST_MEMORY_BYTES, pod, sized, memory, around);
        memory.node = memory.node.map(|bytes| bytes * USABLE_SHARE_OF_NODE_MEMORY);
        Self {
            template,
            memory,
            cpu: ResourceRoom::new(CPU, LEAST_CORES, pod, sized, cpu, around),
            cpu_ratio: ratio(CPU),
            memory_ratio: ratio(MEMORY),
        }
    }

    /// The bounds for a run of this many pods, which share the quota.
    pub fn bounds(&self, ranks: u32) -> Bounds {
        let raised_cores = self.cpu.node.map_or(f64::INFINITY, |cores| cores * RAISED_SHARE_OF_NODE_CORES);
        Bounds {
            memory: self.memory.range(ranks),
            cpu: self.cpu.range(ranks),
            raised_cores: raised_cores.max(self.cpu.template),
            cpu_ratio: self.cpu_ratio,
            memory_ratio: self.memory_ratio,
        }
    }
}

impl ResourceRoom {
    fn new(
        resource: &str,
        least: f64,
        pod: &PodSpec,
        sized: &Container,
        wishes: Wishes,
        around: &Surroundings,
    ) -> Self {
        let ranges = &around.limit_ranges;
        let most = |container| Requirement::of(container, resource, ranges).most().unwrap_or_default();
        let sidecars = pod.init_containers.iter().flatten().filter(|init| init.restart_policy.is_some());
        let other_containers =
            pod.containers.iter().chain(sidecars).filter(|each| each.name != sized.name).map(most).sum();

        let mut stated = Range { min: wishes.min.unwrap_or(least), max: f64::INFINITY, max_set_by: "nothing" };
        stated = stated.capped(wishes.max, "the profile's max");
        for (scope, taken) in [("Container", 0.0), ("Pod", other_containers)] {
            for item in items(ranges, scope) {
                let floor = amount(item.min.as_ref(), resource).unwrap_or_default();
                stated = stated.capped(amount(item.max.as_ref(), resource).map(|max| max - taken), "the LimitRange");
                // The namespace refuses a smaller pod, whatever the profile wishes.
                (stated.min, stated.max) = (stated.min.max(floor), stated.max.max(floor));
            }
        }

        let eligible = around.nodes.iter().filter(|node| nodes::is_eligible(node, pod));
        let allocatable = eligible.filter_map(|node| amount(node.status.as_ref()?.allocatable.as_ref(), resource));
        let quotas = around.quotas.iter().flat_map(|quota| &quota.spec);
        let unscoped = quotas.filter(|spec| spec.scopes.is_none() && spec.scope_selector.is_none());
        let keys = [resource.to_owned(), format!("requests.{resource}"), format!("limits.{resource}")];
        let hard = unscoped.flat_map(|spec| keys.iter().filter_map(|key| amount(spec.hard.as_ref(), key)));
        Self {
            stated,
            node: allocatable.reduce(f64::max).filter(|_| wishes.max.is_none()),
            quota: hard.reduce(f64::min),
            template: most(sized),
            other_containers,
        }
    }

    /// Nodes and quota come and go, so they never cut a run below its template: it waits instead of failing.
    fn range(self, ranks: u32) -> Range {
        let left = |for_pod: f64| (for_pod - self.other_containers).max(self.template).max(self.stated.min);
        let range = self.stated.capped(self.node.map(left), "the largest eligible node");
        range.capped(self.quota.map(|quota| left(quota / f64::from(ranks))), "the quota")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    const GIB: f64 = (1 << 30) as f64;

    fn most_memory(profile_max: Option<f64>, limit: Value, hard: Value, ranks: u32) -> (f64, &'static str) {
        let container = |name| json!({ "name": name, "resources": { "requests": { "memory": "1Gi" } } });
        let pod: PodSpec = from_value(json!({ "containers": [container("sim"), container("logs")] })).unwrap();
        let node = |memory| Arc::new(from_value(json!({ "status": { "allocatable": { "memory": memory } } })).unwrap());
        let around = Surroundings {
            nodes: vec![node("10Gi"), node("20Gi")],
            limit_ranges: vec![Arc::new(from_value(json!({ "spec": { "limits": [limit] } })).unwrap())],
            quotas: vec![Arc::new(from_value(json!({ "spec": { "hard": hard } })).unwrap())],
        };
        let wishes = Wishes { min: None, max: profile_max.map(|gib| gib * GIB) };
        let range = Room::new(&pod, &pod.containers[0], wishes, Wishes::default(), &around).bounds(ranks).memory;
        (range.max / GIB, range.max_set_by)
    }

    #[test]
    fn the_tightest_bound_sets_the_maximum_and_is_named() {
        let (none, pod_max) = (json!({ "type": "Pod" }), json!({ "type": "Pod", "max": { "memory": "5Gi" } }));
        let quota = |memory| json!({ "limits.memory": memory });
        assert_eq!(most_memory(None, none.clone(), json!({}), 1), (17.0, "the largest eligible node"));
        assert_eq!(most_memory(Some(64.0), none.clone(), json!({}), 1), (64.0, "the profile's max"));
        assert_eq!(most_memory(Some(64.0), pod_max, json!({}), 1), (4.0, "the LimitRange"));
        assert_eq!(most_memory(None, none.clone(), quota("8Gi"), 2), (3.0, "the quota"));
        assert_eq!(most_memory(None, none, quota("0"), 1), (1.0, "the quota"));
    }
}
