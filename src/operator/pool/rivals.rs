//! Whether something else scales a pool's target. Two scalers would undo each other's work for ever.

use k8s_openapi::api::autoscaling::v1::HorizontalPodAutoscaler;
use kube::ResourceExt;

use crate::api::{Mode, SimulationPool, TargetRef};
use crate::operator::conditions::Refusal;

/// An HPA always has the target. Of several pools, the oldest does. All must be of the pool's namespace.
pub fn check<'a>(
    pool: &SimulationPool,
    mut autoscalers: impl Iterator<Item = &'a HorizontalPodAutoscaler>,
    pools: impl Iterator<Item = &'a SimulationPool>,
) -> Result<(), Refusal> {
    let TargetRef { api_version, kind, name } = &pool.spec.target_ref;
    let is_target = |version: &str, other_kind: &str, other_name: &str| {
        (group(version), other_kind, other_name) == (group(api_version), kind, name)
    };
    let autoscaler = autoscalers.find(|autoscaler| {
        let target = &autoscaler.spec.scale_target_ref;
        is_target(target.api_version.as_deref().unwrap_or(api_version), &target.kind, &target.name)
    });
    let seniority = |pool: &SimulationPool| (pool.creation_timestamp(), pool.name_any());
    let elder = pools.filter(|other| {
        let target = &other.spec.target_ref;
        other.spec.mode != Some(Mode::Recommend) && is_target(&target.api_version, &target.kind, &target.name)
    });
    let elder = elder.map(seniority).min().filter(|elder| *elder < seniority(pool));
    let rival = match (autoscaler, elder) {
        (Some(autoscaler), _) => format!("HorizontalPodAutoscaler {}", autoscaler.name_any()),
        (None, Some((_, name))) => format!("SimulationPool {name}"),
        (None, None) => return Ok(()),
    };
    Err(Refusal::new(
        "Conflict",
        format!("{rival} scales {kind} {name}; delete it, or set this pool's mode to Recommend"),
    ))
}

fn group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
