//! What a container would get if simsize left it alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{Container, LimitRange, LimitRangeItem};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::{CPU, MEMORY};
use crate::data::quantity;
use crate::sizing::memory::replay::DEFAULT_FIRST_GUESS_BYTES;

/// The request and limit of one resource, in cores or bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Requirement {
    pub request: Option<f64>,
    pub limit: Option<f64>,
}

impl Requirement {
    /// With the defaults that the API server and then a LimitRange apply.
    pub(super) fn of(container: &Container, resource: &str, ranges: &[Arc<LimitRange>]) -> Self {
        let own = container.resources.as_ref();
        let request = own.and_then(|own| amount(own.requests.as_ref(), resource));
        let limit = own.and_then(|own| amount(own.limits.as_ref(), resource));
        let default_request =
            items(ranges, "Container").find_map(|item| amount(item.default_request.as_ref(), resource));
        let default_limit = items(ranges, "Container").find_map(|item| amount(item.default.as_ref(), resource));
        let is_set = |amount: &f64| *amount > 0.0;
        Self {
            request: request.or(limit).or(default_request).filter(is_set),
            limit: limit.or(default_limit).filter(is_set),
        }
    }

    /// The larger of the two.
    pub fn most(self) -> Option<f64> {
        self.request.into_iter().chain(self.limit).reduce(f64::max)
    }
}

/// A container's CPU and memory.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Requirements {
    pub cpu: Requirement,
    pub memory: Requirement,
}

impl Requirements {
    pub fn of(container: &Container, ranges: &[Arc<LimitRange>]) -> Self {
        Self { cpu: Requirement::of(container, CPU, ranges), memory: Requirement::of(container, MEMORY, ranges) }
    }

    /// The size of a run before there is evidence. It becomes the limit too, so it is no less than the template's.
    pub fn first_guess_bytes(self) -> u64 {
        self.memory.most().map_or(DEFAULT_FIRST_GUESS_BYTES, |bytes| bytes as u64)
    }

    /// What the scheduler would have set aside: the baseline for savings.
    pub fn reserved_bytes(self) -> u64 {
        self.memory.request.map_or(self.first_guess_bytes(), |bytes| bytes as u64)
    }

    pub fn is_guaranteed(self) -> bool {
        [self.cpu, self.memory].iter().all(|each| each.limit.is_some() && each.request == each.limit)
    }
}

pub(super) fn amount(quantities: Option<&BTreeMap<String, Quantity>>, resource: &str) -> Option<f64> {
    quantity::parse(&quantities?.get(resource)?.0).ok()
}

/// The rules for a `Container` or a `Pod`.
pub(super) fn items<'a>(ranges: &'a [Arc<LimitRange>], scope: &'a str) -> impl Iterator<Item = &'a LimitRangeItem> {
    ranges.iter().flat_map(|range| &range.spec).flat_map(|spec| &spec.limits).filter(move |item| item.type_ == scope)
}
