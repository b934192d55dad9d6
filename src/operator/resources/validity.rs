//! Whether a namespace's LimitRanges would admit a pod with one container resized.
//!
//! Bounds cover the container's own rules. A rule for the whole pod also depends on its other containers, and a
//! webhook that breaks one keeps the pod from being created at all.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{Container, LimitRange, LimitRangeItem, PodSpec};

use super::requirements::{amount, items};
use super::{CPU, MEMORY, Requirement, Resources};

pub fn is_admitted(pod: &PodSpec, index: usize, resources: Resources, ranges: &[Arc<LimitRange>]) -> bool {
    let mut resized = Container::default();
    resources.apply_to(resized.resources.insert(Default::default()));
    [CPU, MEMORY].into_iter().all(|resource| {
        let of = |container| Requirement::of(container, resource, ranges);
        let (mut sidecars, mut largest_init) = (Requirement::default(), Requirement::default());
        for init in pod.init_containers.iter().flatten() {
            let with_sidecars = combined(sidecars, of(init), |a, b| a + b);
            largest_init = combined(largest_init, with_sidecars, f64::max);
            sidecars = if init.restart_policy.is_some() { with_sidecars } else { sidecars };
        }
        let containers = pod.containers.iter().enumerate().map(|(at, it)| of(if at == index { &resized } else { it }));
        let running = containers.fold(sidecars, |sum, each| combined(sum, each, |a, b| a + b));
        let whole = combined(running, largest_init, f64::max);
        items(ranges, "Container").all(|item| obeys(of(&resized), item, resource))
            && items(ranges, "Pod").all(|item| obeys(whole, item, resource))
    })
}

fn combined(a: Requirement, b: Requirement, combine: fn(f64, f64) -> f64) -> Requirement {
    let both = |a: Option<f64>, b| a.into_iter().chain(b).reduce(combine);
    Requirement { request: both(a.request, b.request), limit: both(a.limit, b.limit) }
}

/// Compares in thousandths, as the API server does, so that sums of decimals come out exact.
fn obeys(Requirement { request, limit }: Requirement, item: &LimitRangeItem, resource: &str) -> bool {
    let milli = |amount: Option<f64>| amount.map(|amount| (amount * 1000.0).round());
    let rule = |rule: &Option<_>| milli(amount(rule.as_ref(), resource));
    let (request, limit) = (milli(request), milli(limit));
    rule(&item.min).is_none_or(|min| request >= Some(min) && limit.is_none_or(|limit| limit >= min))
        && rule(&item.max).is_none_or(|max| limit.is_some_and(|limit| limit <= max) && request <= Some(max))
        && rule(&item.max_limit_request_ratio)
            .is_none_or(|ratio| request.zip(limit).is_some_and(|(request, limit)| limit / request * 1000.0 <= ratio))
}
