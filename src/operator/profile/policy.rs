//! A SizingProfile's spec, checked and with its defaults.

use crate::api::SizingProfileSpec;
use crate::operator::history::Methods;
use crate::operator::resources::Wishes;
use crate::operator::why;
use crate::sizing::memory;

/// How a profile wants its runs sized.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Policy {
    /// How its models are fitted.
    pub methods: Methods,
    pub(in crate::operator) memory: Wishes,
    pub(in crate::operator) cpu: Wishes,
}

impl Policy {
    /// A model's size as a pod would get it under the profile's own bounds, and a clause for any that applied.
    pub fn within_own_bounds(&self, bytes: u64) -> (u64, &'static str) {
        match (why::with_slack(bytes), self.memory) {
            (bytes, Wishes { max: Some(max), .. }) if bytes as f64 > max => (max as u64, ", cut to the profile's max"),
            (bytes, Wishes { min: Some(min), .. }) if (bytes as f64) < min => {
                (min as u64, ", raised to the profile's min")
            }
            (bytes, _) => (bytes, ""),
        }
    }
}

impl TryFrom<&SizingProfileSpec> for Policy {
    type Error = anyhow::Error;

    fn try_from(spec: &SizingProfileSpec) -> anyhow::Result<Self> {
        let (memory, cpu) = (spec.memory.clone().unwrap_or_default(), spec.cpu.clone().unwrap_or_default());
        let runtime_method = spec.runtime.as_ref().and_then(|runtime| runtime.method.as_deref());
        let methods = Methods {
            memory: memory::Policy {
                oom_risk: memory.oom_risk_percent.map_or(memory::Policy::default().oom_risk, |percent| percent / 100.0),
                method: memory.method.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
            },
            runtime: Some(runtime_method.map(str::parse).transpose()?.unwrap_or_default()),
            has_kinds: spec.adopt.as_ref().is_some_and(|adopt| !adopt.group_by.is_empty()),
        };
        Ok(Self { methods, memory: Wishes::of_memory(memory.min, memory.max)?, cpu: Wishes::of_cpu(cpu.min, cpu.max)? })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn policy(spec: serde_json::Value) -> anyhow::Result<Policy> {
        Policy::try_from(&serde_json::from_value::<SizingProfileSpec>(spec).unwrap())
    }

    #[test]
    fn fields_are_read_in_their_units() {
        let policy = policy(json!({ "memory": { "max": "1Gi", "oomRiskPercent": 0.5 }, "cpu": { "min": 2 } })).unwrap();
        assert_eq!(policy.memory, Wishes { min: None, max: Some(1_073_741_824.0) });
        assert_eq!((policy.methods.memory.oom_risk, policy.cpu.min), (0.005, Some(2.0)));
    }

    #[test]
    fn a_maximum_that_lost_its_unit_is_refused() {
        let error = policy(json!({ "memory": { "max": "512m" } })).unwrap_err();
        assert_eq!(error.to_string(), "memory.max is less than 1Mi");
    }
}
