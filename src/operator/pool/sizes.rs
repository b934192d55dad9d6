//! The requests of a pool's pods. They follow the busiest pod's use, and no limit is lowered or added.

use k8s_openapi::api::core::v1::PodSpec;

use super::spec::Sizing;
use crate::api::Requests;
use crate::learn::window::Window;
use crate::operator::adopt::Advice;
use crate::operator::resources::{CpuWish, MemoryWish, Requirements, Room, Surroundings, fit, is_admitted};

const MIB: f64 = (1 << 20) as f64;
/// In intervals with work to do: at the default one, an hour for CPU and a day for memory, after ten minutes.
const CPU_INTERVALS: usize = 120;
const MEMORY_INTERVALS: usize = 2880;
const LEAST_INTERVALS: usize = 20;
/// Use that is held back by its request can then grow by this much each time.
const MARGIN: f64 = 1.25;
/// Requests stand until use calls for this much more or less.
const TOLERANCE: f64 = 0.1;

/// The most that any pod used in each recent interval.
#[derive(Debug)]
pub struct Peaks {
    cores: Window,
    bytes: Window,
}

impl Peaks {
    /// Requests that were set before count as use, so that a restart shrinks nothing.
    pub fn new(standing: Option<Requests>) -> Self {
        let mut peaks = Self { cores: Window::new(CPU_INTERVALS), bytes: Window::new(MEMORY_INTERVALS) };
        if let Some(Requests { cpu_millis, memory_mib }) = standing {
            peaks.record(f64::from(cpu_millis) / 1000.0 / MARGIN, f64::from(memory_mib) * MIB / MARGIN);
        }
        peaks
    }

    pub fn record(&mut self, cores: f64, bytes: f64) {
        self.cores.push(cores);
        self.bytes.push(bytes);
    }

    pub fn requests(&self, standing: Option<Requests>) -> Option<Requests> {
        if standing.is_none() && self.bytes.ascending().len() < LEAST_INTERVALS {
            return None;
        }
        let follow = |window: &Window, unit: f64, standing: Option<u32>| {
            let wanted = (MARGIN * window.ascending().last()? / unit).ceil();
            Some(
                standing
                    .filter(|&it| (wanted - f64::from(it)).abs() <= TOLERANCE * f64::from(it) + 1.0)
                    .unwrap_or(wanted as u32),
            )
        };
        Some(Requests {
            cpu_millis: follow(&self.cores, 0.001, standing.map(|it| it.cpu_millis))?,
            memory_mib: follow(&self.bytes, MIB, standing.map(|it| it.memory_mib))?,
        })
    }
}

impl Sizing {
    /// The position of the container to size.
    pub fn index(&self, pod: &PodSpec) -> Option<usize> {
        pod.containers.iter().position(|each| self.container.as_ref().is_none_or(|name| *name == each.name))
    }

    /// The resources for a pod. None if it has them, or if they would make it invalid or change its QoS class.
    pub fn advise(&self, requests: Requests, pod: &PodSpec, around: &Surroundings) -> Option<Advice> {
        let index = self.index(pod).filter(|_| pod.resources.is_none())?;
        let room = Room::new(
            pod,
            &pod.containers[index],
            self.memory.unwrap_or_default(),
            self.cpu.unwrap_or_default(),
            around,
        );
        let (current, bounds) = (room.template, room.bounds(1));
        let bytes = u64::from(requests.memory_mib) << 20;
        let memory = self.memory.map_or(MemoryWish::Limit(0), |_| MemoryWish::Request(bytes));
        // A Guaranteed container's request is its limit, and a lower one would cut what a replica can serve.
        let cores = (self.cpu.is_some() && !current.is_guaranteed()).then_some(f64::from(requests.cpu_millis) / 1000.0);
        let resources = fit(memory, cores.map_or(CpuWish::Keep, CpuWish::Measured), current, &bounds);

        let mut sized = pod.containers[index].clone();
        resources.apply_to(sized.resources.get_or_insert_default());
        let sized = Requirements::of(&sized, &around.limit_ranges);
        let is_sound = sized.is_guaranteed() == current.is_guaranteed()
            && is_admitted(pod, index, resources, &around.limit_ranges);
        (sized != current && is_sound)
            .then(|| Advice { resources, why: "its requests follow the use of its pool's pods".into() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::operator::resources::Wishes;

    const REQUESTS: Requests = Requests { cpu_millis: 500, memory_mib: 250 };

    #[test]
    fn requests_wait_for_evidence_ignore_small_changes_and_survive_a_restart() {
        let mut peaks = Peaks::new(None);
        (1..LEAST_INTERVALS).for_each(|_| peaks.record(0.4, 200.0 * MIB));
        assert_eq!(peaks.requests(None), None);
        peaks.record(0.1, MIB);
        assert_eq!(peaks.requests(None), Some(REQUESTS));
        peaks.record(0.42, 400.0 * MIB);
        assert_eq!(peaks.requests(Some(REQUESTS)), Some(Requests { memory_mib: 500, ..REQUESTS }));

        let mut restarted = Peaks::new(Some(REQUESTS));
        restarted.record(0.0, MIB);
        assert_eq!(restarted.requests(Some(REQUESTS)), Some(REQUESTS));
    }

    #[test]
    fn a_pod_gets_the_requests_that_were_asked_for_and_keeps_its_limits_and_class() {
        let both = Sizing { container: None, cpu: Some(Wishes::default()), memory: Some(Wishes::default()) };
        let advice = |sizing: &Sizing, [cpu, memory]: [&str; 2], limits: Value| {
            let resources = json!({ "requests": { "cpu": cpu, "memory": memory }, "limits": limits });
            let pod = from_value(json!({ "containers": [{ "name": "sim", "resources": resources }] })).unwrap();
            let sized = sizing.advise(REQUESTS, &pod, &Surroundings::default())?.resources;
            Some((
                sized.cpu_request_millis?,
                sized.memory_bytes >> 20,
                sized.memory_limit_bytes.map(|bytes| bytes >> 20),
            ))
        };
        let limits = |cpu, memory| json!({ "cpu": cpu, "memory": memory });
        assert_eq!(advice(&both, ["2", "1Gi"], json!({})), Some((500, 250, None)));
        assert_eq!(advice(&both, ["2", "1Gi"], limits("4", "1Gi")), Some((500, 250, Some(1024))));
        assert_eq!(advice(&Sizing { memory: None, ..both.clone() }, ["2", "1Gi"], json!({})), Some((500, 1024, None)));
        assert_eq!(advice(&both, ["500m", "250Mi"], json!({})), None, "it has them");
        assert_eq!(advice(&both, ["2", "1Gi"], limits("2", "1Gi")), None, "Guaranteed is not lowered");
        assert_eq!(advice(&both, ["2", "99Mi"], limits("2", "99Mi")), Some((2000, 250, Some(250))), "but it is raised");
        assert_eq!(advice(&both, ["100m", "9Mi"], limits("500m", "250Mi")), None, "Burstable stays so");
    }
}
