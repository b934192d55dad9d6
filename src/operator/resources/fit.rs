//! The one function that turns a wanted size into one that the cluster accepts.

use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

use super::{Bounds, CPU, MEMORY, Requirement, Requirements};

const MIB: u64 = 1 << 20;

/// The memory that a container should have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemoryWish {
    /// This request and this limit.
    Exactly(u64),
    /// This request. A limit is never lowered or added, so a Guaranteed container is only raised.
    Request(u64),
    /// At least this limit, if it has one. The request follows only if the two were equal.
    Limit(u64),
}

/// The CPU that a container should have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CpuWish {
    /// Just what it has.
    Keep,
    /// What it has, within bounds.
    Template,
    /// A request that follows measured use. Its limit stays, unless it is Guaranteed.
    Measured(f64),
    /// Cores chosen for the run. A limit, if it has one, follows.
    Chosen(u32),
}

/// What the sized container is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    /// The request; zero for none.
    pub memory_bytes: u64,
    pub memory_limit_bytes: Option<u64>,
    pub cpu_request_millis: Option<u64>,
    pub cpu_limit_millis: Option<u64>,
}

/// Fits a size to its bounds. A Guaranteed container stays Guaranteed, with whole cores kept whole.
pub fn fit(memory: MemoryWish, cpu: CpuWish, current: Requirements, bounds: &Bounds) -> Resources {
    let (memory_bytes, memory_limit_bytes) = in_units(fit_memory(memory, current, bounds), 1.0, bounds.memory_ratio);
    let (cpu_request_millis, cpu_limit_millis) = in_units(fit_cpu(cpu, current, bounds), 1000.0, bounds.cpu_ratio);
    Resources {
        memory_bytes: memory_bytes.unwrap_or_default(),
        memory_limit_bytes,
        cpu_request_millis,
        cpu_limit_millis,
    }
}

fn fit_memory(wish: MemoryWish, current: Requirements, bounds: &Bounds) -> Requirement {
    let (MemoryWish::Exactly(bytes) | MemoryWish::Request(bytes) | MemoryWish::Limit(bytes)) = wish;
    let whole_mib = ((bytes as f64).max(bounds.memory.min) / MIB as f64).ceil();
    let size = if wish == MemoryWish::Limit(0) { 0.0 } else { bounds.memory.clamp(whole_mib * MIB as f64) };
    let raised = current.memory.limit.map(|limit| limit.max(size));
    let (request, limit) = match wish {
        MemoryWish::Exactly(_) => (Some(size), Some(size)),
        MemoryWish::Request(_) if current.is_guaranteed() => (raised, raised),
        MemoryWish::Request(_) => (Some(size), raised),
        MemoryWish::Limit(_) if current.memory.request == current.memory.limit => (raised, raised),
        MemoryWish::Limit(_) => (current.memory.request, raised),
    };
    Requirement { request, limit }
}

fn fit_cpu(wish: CpuWish, current: Requirements, bounds: &Bounds) -> Requirement {
    let keeps_whole_cores = current.is_guaranteed() && current.cpu.limit.is_some_and(|cores| cores.fract() == 0.0);
    let request = match wish {
        CpuWish::Keep => return current.cpu,
        CpuWish::Template => current.cpu.request,
        CpuWish::Measured(cores) => Some(cores.min(bounds.raised_cores).min(current.cpu.limit.unwrap_or(cores))),
        CpuWish::Chosen(cores) => Some(f64::from(cores)),
    };
    let request = request.map(|cores| match bounds.cpu.clamp(cores) {
        cores if keeps_whole_cores && bounds.cpu.max >= 1.0 => cores.ceil().min(bounds.cpu.max.floor()),
        cores => cores,
    });
    let limit = current.cpu.limit.zip(request).map(|(limit, request)| match wish {
        CpuWish::Chosen(_) => request,
        _ if current.is_guaranteed() => request,
        _ => limit.max(request),
    });
    Requirement { request, limit }
}

/// The request and limit as whole numbers, with the request raised as far as a LimitRange's ratio needs.
fn in_units(Requirement { request, limit }: Requirement, units: f64, ratio: f64) -> (Option<u64>, Option<u64>) {
    let whole = |amount: f64| (amount * units).round() as u64;
    let least = limit.map_or(0, |limit| (whole(limit) as f64 / ratio).ceil() as u64);
    (request.map(|request| whole(request).max(least)), limit.map(whole))
}

impl Resources {
    /// Sets CPU and memory, and leaves other resources, such as GPUs, as they are.
    pub fn apply_to(self, resources: &mut ResourceRequirements) {
        let memory =
            |bytes: u64| if bytes.is_multiple_of(MIB) { format!("{}Mi", bytes / MIB) } else { bytes.to_string() };
        for (side, bytes, millis) in [
            (&mut resources.requests, Some(self.memory_bytes).filter(|&bytes| bytes > 0), self.cpu_request_millis),
            (&mut resources.limits, self.memory_limit_bytes, self.cpu_limit_millis),
        ] {
            let amounts =
                [bytes.map(|bytes| (MEMORY, memory(bytes))), millis.map(|millis| (CPU, format!("{millis}m")))];
            for (resource, amount) in amounts.into_iter().flatten() {
                side.get_or_insert_default().insert(resource.into(), Quantity(amount));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::operator::resources::bounds::Range;

    fn template(request: f64, limit: Option<f64>, is_memory_limited: bool) -> Requirements {
        let memory = Requirement { request: Some(1e9), limit: is_memory_limited.then_some(1e9) };
        Requirements { cpu: Requirement { request: Some(request), limit }, memory }
    }

    fn bounds(cpu_min: f64, cpu_max: f64, cpu_ratio: f64) -> Bounds {
        let range = |min, max| Range { min, max, max_set_by: "" };
        Bounds {
            memory: range(2e7, 5e9),
            cpu: range(cpu_min, cpu_max),
            raised_cores: 4.0,
            cpu_ratio,
            memory_ratio: 1.0,
        }
    }

    #[test]
    fn cpu_follows_the_wish_within_what_the_template_promises() {
        use CpuWish::{Chosen, Measured, Template};
        for (claim, wish, template, request, limit) in [
            ("the template stays", Template, template(0.5, Some(2.0), false), 500, Some(2000)),
            ("a limit is not lowered", Measured(0.3), template(1.0, Some(2.0), true), 300, Some(2000)),
            ("the LimitRange's ratio holds", Measured(0.1), template(1.0, Some(2.0), true), 200, Some(2000)),
            ("use does not pass the limit", Measured(2.4), template(1.0, Some(2.0), true), 2000, Some(2000)),
            ("use does not claim a whole node", Measured(7.0), template(1.0, None, true), 4000, None),
            ("Guaranteed cores stay whole", Measured(2.2), template(4.0, Some(4.0), true), 3000, Some(3000)),
            ("Guaranteed fractions stay equal", Measured(0.7), template(1.5, Some(1.5), true), 700, Some(700)),
            ("a limit follows chosen cores", Chosen(6), template(1.0, Some(2.0), true), 6000, Some(6000)),
            ("no limit is added", Chosen(6), template(1.0, None, true), 6000, None),
        ] {
            let fitted = fit(MemoryWish::Exactly(0), wish, template, &bounds(0.01, 8.0, 10.0));
            assert_eq!((fitted.cpu_request_millis, fitted.cpu_limit_millis), (Some(request), limit), "{claim}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_valid_container_stays_valid(
            (wanted_bytes, wanted_cores) in (any::<u64>(), 0.0..64.0),
            (tenths, burst, spare, ratio) in (1..40_u32, 1..3_u32, 0..20_u32, 2..9_u32),
        ) {
            let (request, limit) = (f64::from(tenths) / 10.0, f64::from(tenths * burst) / 10.0);
            let bounds = bounds(0.1, limit + f64::from(spare) / 10.0, f64::from(ratio));
            let fitted = fit(MemoryWish::Exactly(wanted_bytes), CpuWish::Measured(wanted_cores), template(request, Some(limit), true), &bounds);
            let (request, limit) = (fitted.cpu_request_millis.unwrap(), fitted.cpu_limit_millis.unwrap());

            prop_assert!((20_000_000..=5_000_000_000).contains(&fitted.memory_bytes));
            prop_assert!(fitted.memory_bytes >= wanted_bytes.min(5_000_000_000));
            prop_assert!(100 <= request && request <= limit && limit <= u64::from(tenths * burst + spare) * 100);
            prop_assert!(limit <= request * u64::from(ratio));
            prop_assert!(burst > 1 || request == limit);
        }
    }
}
