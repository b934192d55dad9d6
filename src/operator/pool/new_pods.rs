//! What the webhook learns from a pool's status.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::spec::{Sizing, Spec};
use crate::api::{Requests, SimulationPool};
use crate::operator::conditions::{Topic, holds};
use crate::operator::labels;

/// The size that a pool gives to new pods.
pub struct NewPods {
    pub selector: LabelSelector,
    pub sizing: Sizing,
    pub requests: Requests,
}

impl NewPods {
    pub fn of(pool: &SimulationPool) -> Option<Self> {
        let status = pool.status.as_ref().filter(|status| holds(&status.conditions, Topic::Ready))?;
        let requests = status.requests?;
        let sizing = Spec::try_from(&pool.spec).ok().filter(|spec| spec.applies)?.sizing?;
        Some(Self { selector: labels::parse(status.selector.as_ref()?).ok()?, sizing, requests })
    }
}
