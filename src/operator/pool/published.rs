//! What others learn from pools' statuses: Prometheus their forecasts, and the webhook their requests.

use std::fmt::Write;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::ResourceExt;

use super::spec::{Sizing, Spec};
use crate::api::{Requests, SimulationPool, SimulationPoolStatus};
use crate::operator::conditions::{Topic, holds};
use crate::operator::labels;

type Gauge = (&'static str, &'static str, fn(&SimulationPoolStatus) -> Option<f64>);

const GAUGES: [Gauge; 4] = [
    ("simsize_pool_demand", "The demand now.", |status| status.demand),
    ("simsize_pool_forecast", "The demand expected once a new replica would be ready.", |status| status.forecast),
    ("simsize_pool_forecast_upper", "The most demand to provide for until then.", |status| status.upper),
    ("simsize_pool_desired_replicas", "The replicas that this calls for.", |status| {
        status.desired_replicas.map(f64::from)
    }),
];

/// In Prometheus' text format. A scrape sets `namespace` to the operator's, so the pool's goes by another name.
pub fn metrics(pools: &[&SimulationPool]) -> String {
    let mut text = String::new();
    for (name, help, value) in GAUGES {
        writeln!(text, "# HELP {name} {help}\n# TYPE {name} gauge").ok();
        for (pool, value) in pools.iter().filter_map(|pool| Some((pool, value(pool.status.as_ref()?)?))) {
            let namespace = pool.namespace().unwrap_or_default();
            writeln!(text, r#"{name}{{pool_namespace="{namespace}",pool="{}"}} {value}"#, pool.name_any()).ok();
        }
    }
    text
}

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
