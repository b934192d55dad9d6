//! A CapacityPlan's spec, checked and with its defaults.

use anyhow::{Context, Result, ensure};

use crate::api::{Amount, CapacityPlanSpec, Period};
use crate::data::{duration, quantity};
use crate::groups::demand::Method;
use crate::groups::{DEFAULT_GROUPS, Size};

const DEFAULT_HORIZON_SECONDS: f64 = 1800.0;

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub most_groups: usize,
    pub horizon_seconds: f64,
    pub method: Method,
    /// For all placeholders together.
    pub limits: Size,
}

impl TryFrom<&CapacityPlanSpec> for Spec {
    type Error = anyhow::Error;

    fn try_from(spec: &CapacityPlanSpec) -> Result<Self> {
        let horizon = spec.horizon.as_ref().map(|Period(text)| duration::parse(text)).transpose()?;
        let horizon_seconds = horizon.map_or(DEFAULT_HORIZON_SECONDS, |horizon| horizon.as_secs_f64());
        ensure!((10.0..=86_400.0).contains(&horizon_seconds), "horizon must be from 10s to 1d");
        let named =
            |name: &String| Method::ALL.into_iter().find(|method| method.name() == *name).context("method is unknown");
        let limit = |amount: &Option<Amount>| {
            amount.as_ref().map_or(Ok(f64::INFINITY), |Amount(text)| quantity::parse(&text.0))
        };
        let limits = spec
            .warm
            .as_ref()
            .map(|warm| anyhow::Ok(Size { cpu: limit(&warm.limits.cpu)?, memory: limit(&warm.limits.memory)? }));
        Ok(Self {
            most_groups: spec.max_groups.unwrap_or(DEFAULT_GROUPS),
            horizon_seconds,
            method: spec.method.as_ref().map(named).transpose()?.unwrap_or_default(),
            limits: limits.transpose()?.unwrap_or_default(),
        })
    }
}
