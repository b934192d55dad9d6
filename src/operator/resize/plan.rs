//! Whether and how to resize one running pod.
//!
//! Nothing is ever evicted, no running memory limit is lowered, and the QoS class stays.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ResourceRequirements;

use super::Running;
use crate::data::quantity::format_bytes;
use crate::operator::resources::{Bounds, CpuWish, MemoryWish, Requirements, fit};

/// What a pod's samples call for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Wish {
    pub limit_bytes: Option<u64>,
    pub cores: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Hold,
    /// It cannot be resized, for this reason.
    Skip(&'static str),
    Resize {
        resources: ResourceRequirements,
        why: String,
    },
    /// Ask again for what it has. `is_final` says that the node can never give what was asked.
    TakeBack {
        resources: ResourceRequirements,
        is_final: bool,
    },
}

/// `wish` is asked what it would do with the container's present resources.
pub fn plan(pod: &Running, bounds: &Bounds, now: Timestamp, wish: impl FnOnce(Requirements) -> Wish) -> Step {
    if let Some(pending) = &pod.pending {
        return pending.step(now);
    }

    let current = pod.requirements;
    let mut wish = wish(current);
    // Trimming a Guaranteed container would mean lowering its limit, which would throttle a busier phase.
    wish.cores = wish.cores.filter(|_| !current.is_guaranteed());
    if wish == Wish::default() {
        return Step::Hold;
    }
    if let Some(reason) = pod.obstacle {
        return Step::Skip(reason);
    }
    let cpu = wish.cores.map_or(CpuWish::Keep, CpuWish::Measured);
    let fitted = fit(MemoryWish::Limit(wish.limit_bytes.unwrap_or_default()), cpu, current, bounds);
    let grown = fitted.memory_limit_bytes.filter(|&bytes| Some(bytes as f64) > current.memory.limit);
    let trimmed = fitted.cpu_request_millis.filter(|&millis| Some(millis as f64 / 1000.0) < current.cpu.request);
    let why = match (grown, trimmed) {
        (Some(bytes), _) => format!("memory limit raised to {}, as use is heading past it", format_bytes(bytes)),
        (None, Some(millis)) => format!("cpu request trimmed to {}, as use is far below it", millis as f64 / 1000.0),
        (None, None) => return Step::Hold,
    };
    let mut resources = pod.resources.clone();
    fitted.apply_to(&mut resources);
    Step::Resize { resources, why }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use k8s_openapi::api::core::v1::Pod;
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::operator::resources::{Room, Surroundings, Wishes};

    const MIB: u64 = 1 << 20;

    fn resources(cpu: (&str, &str), memory: (&str, &str)) -> Value {
        json!({ "requests": { "cpu": cpu.0, "memory": memory.0 }, "limits": { "cpu": cpu.1, "memory": memory.1 } })
    }

    fn pod(resources: &Value, condition: Value) -> Value {
        let held = self::resources(("1", "2"), ("50Mi", "50Mi"));
        let state = json!({ "running": { "startedAt": "1970-01-01T00:00:01Z" } });
        let container = json!({ "name": "sim", "resources": held, "state": state });
        let status = json!({ "conditions": [condition], "containerStatuses": [container] });
        json!({ "spec": { "containers": [{ "name": "sim", "resources": resources }] }, "status": status })
    }

    fn step(pod: Value, limit_mib: Option<u64>, cores: Option<f64>) -> Step {
        let pod: Pod = from_value(pod).unwrap();
        let spec = pod.spec.as_ref().unwrap();
        let most = Wishes { min: None, max: Some((1000 * MIB) as f64) };
        let bounds = Room::new(spec, &spec.containers[0], most, Wishes::default(), &Surroundings::default()).bounds(1);
        let wish = Wish { limit_bytes: limit_mib.map(|mib| mib * MIB), cores };
        plan(&Running::of(&pod, "sim").unwrap(), &bounds, Timestamp::from_second(100).unwrap(), |_| wish)
    }

    #[test]
    fn a_resize_keeps_the_qos_class_and_never_lowers_a_limit() {
        let (whole, spare, equal) = (("2000m", "2000m"), ("1000m", "2000m"), ("900Mi", "900Mi"));
        for (claim, before, limit, cores, after) in [
            (
                "Guaranteed grows as a whole",
                resources(whole, equal),
                Some(950),
                None,
                Some(resources(whole, ("950Mi", "950Mi"))),
            ),
            (
                "Burstable grows only its limit",
                resources(whole, ("9Mi", "90Mi")),
                Some(950),
                None,
                Some(resources(whole, ("9Mi", "950Mi"))),
            ),
            (
                "the maximum holds",
                resources(spare, equal),
                Some(5000),
                None,
                Some(resources(spare, ("1000Mi", "1000Mi"))),
            ),
            ("a smaller estimate lowers nothing", resources(spare, equal), Some(500), None, None),
            ("nor does a lower maximum", resources(spare, ("2Gi", "2Gi")), Some(3000), None, None),
            (
                "an idle request is trimmed",
                resources(spare, equal),
                None,
                Some(0.1),
                Some(resources(("100m", "2000m"), equal)),
            ),
            ("but not a Guaranteed one", resources(whole, equal), None, Some(0.1), None),
        ] {
            let planned = match step(pod(&before, json!({})), limit, cores) {
                Step::Resize { resources, .. } => Some(json!(resources)),
                _ => None,
            };
            assert_eq!(planned, after, "{claim}");
        }
    }

    #[test]
    fn what_the_node_cannot_give_is_taken_back_and_an_error_is_waited_out() {
        let after = |type_, reason, second| {
            let since = Timestamp::from_second(second).unwrap();
            let condition = json!({ "type": type_, "status": "True", "reason": reason, "lastTransitionTime": since });
            step(pod(&resources(("1", "2"), ("100Mi", "100Mi")), condition), Some(200), None)
        };
        let held = || from_value(resources(("1", "2"), ("50Mi", "50Mi"))).unwrap();
        assert_eq!(after("PodResizePending", "Infeasible", 99), Step::TakeBack { resources: held(), is_final: true });
        assert_eq!(after("PodResizePending", "Deferred", 99), Step::Hold);
        assert_eq!(after("PodResizePending", "Deferred", 80), Step::TakeBack { resources: held(), is_final: false });
        assert_matches!(after("PodResizeInProgress", "Error", 80), Step::Resize { .. });
    }

    #[test]
    fn a_pod_that_must_not_be_resized_is_skipped_with_the_reason() {
        let with = |part: &str, field: &str, value: Value| {
            let mut pod = pod(&resources(("1", "2"), ("100Mi", "100Mi")), json!({}));
            pod[part][field] = value;
            format!("{:?}", step(pod, Some(200), None))
        };
        assert!(with("status", "qosClass", json!("BestEffort")).contains("BestEffort"));
        assert!(with("metadata", "labels", json!({ "kueue.x-k8s.io/podset": "main" })).contains("Kueue"));
    }
}
