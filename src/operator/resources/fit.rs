//! The one function that turns a wanted size into one that the cluster accepts.

use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

use super::{Bounds, CPU, MEMORY, Requirements};

const MIB: u64 = 1 << 20;

/// The CPU that a run should have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CpuWish {
    /// What the template says.
    Template,
    /// A request that follows measured use. The template's limit stays, unless the pod is Guaranteed.
    Measured(f64),
    /// Cores chosen for the run. A limit, if the template has one, follows.
    Chosen(u32),
}

/// What the sized container is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    /// Both the request and the limit.
    pub memory_bytes: u64,
    pub cpu_request_millis: Option<u64>,
    pub cpu_limit_millis: Option<u64>,
}

/// Fits a size to its bounds. A Guaranteed template stays Guaranteed, with whole cores kept whole.
pub fn fit(memory_bytes: u64, cpu: CpuWish, template: Requirements, bounds: &Bounds) -> Resources {
    let whole_mib = (memory_bytes as f64).max(bounds.memory.min) / MIB as f64;
    let memory_bytes = bounds.memory.clamp(whole_mib.ceil() * MIB as f64) as u64;

    let keeps_whole_cores = template.is_guaranteed() && template.cpu.limit.is_some_and(|cores| cores.fract() == 0.0);
    let request = match cpu {
        CpuWish::Template => template.cpu.request,
        CpuWish::Measured(cores) => Some(cores.min(bounds.raised_cores).min(template.cpu.limit.unwrap_or(cores))),
        CpuWish::Chosen(cores) => Some(f64::from(cores)),
    };
    let request = request.map(|cores| match bounds.cpu.clamp(cores) {
        cores if keeps_whole_cores && bounds.cpu.max >= 1.0 => cores.ceil().min(bounds.cpu.max.floor()),
        cores => cores,
    });
    let limit = template.cpu.limit.zip(request).map(|(limit, request)| match cpu {
        CpuWish::Chosen(_) => request,
        _ if template.is_guaranteed() => request,
        _ => limit.max(request),
    });

    let millis = |cores: f64| (cores * 1000.0).round() as u64;
    let cpu_limit_millis = limit.map(millis);
    let least_for_ratio = cpu_limit_millis.map_or(0, |limit| (limit as f64 / bounds.cpu_ratio).ceil() as u64);
    let cpu_request_millis = request.map(|cores| millis(cores).max(least_for_ratio));
    Resources { memory_bytes, cpu_request_millis, cpu_limit_millis }
}

impl Resources {
    /// Sets CPU and memory, and leaves other resources, such as GPUs, as they are.
    pub fn apply_to(self, resources: &mut ResourceRequirements) {
        let memory = match self.memory_bytes {
            bytes if bytes % MIB == 0 => format!("{}Mi", bytes / MIB),
            bytes => bytes.to_string(),
        };
        for (quantities, millis) in
            [(&mut resources.requests, self.cpu_request_millis), (&mut resources.limits, self.cpu_limit_millis)]
        {
            let quantities = quantities.get_or_insert_default();
            quantities.insert(MEMORY.into(), Quantity(memory.clone()));
            quantities.extend(millis.map(|millis| (CPU.into(), Quantity(format!("{millis}m")))));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::operator::resources::Requirement;
    use crate::operator::resources::bounds::Range;

    fn template(request: f64, limit: Option<f64>, is_memory_limited: bool) -> Requirements {
        let memory = Requirement { request: Some(1e9), limit: is_memory_limited.then_some(1e9) };
        Requirements { cpu: Requirement { request: Some(request), limit }, memory }
    }

    fn bounds(cpu_min: f64, cpu_max: f64, cpu_ratio: f64) -> Bounds {
        let range = |min, max| Range { min, max, max_set_by: "" };
        Bounds { memory: range(2e7, 5e9), cpu: range(cpu_min, cpu_max), raised_cores: 4.0, cpu_ratio }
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
            let fitted = fit(0, wish, template, &bounds(0.01, 8.0, 10.0));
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
            let fitted = fit(wanted_bytes, CpuWish::Measured(wanted_cores), template(request, Some(limit), true), &bounds);
            let (request, limit) = (fitted.cpu_request_millis.unwrap(), fitted.cpu_limit_millis.unwrap());

            prop_assert!((20_000_000..=5_000_000_000).contains(&fitted.memory_bytes));
            prop_assert!(fitted.memory_bytes >= wanted_bytes.min(5_000_000_000));
            prop_assert!(100 <= request && request <= limit && limit <= u64::from(tenths * burst + spare) * 100);
            prop_assert!(limit <= request * u64::from(ratio));
            prop_assert!(burst > 1 || request == limit);
        }
    }
}
