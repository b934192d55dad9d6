//! A SimulationPool's spec, checked and with its defaults.

use anyhow::{Context, Result, ensure};

use crate::api::{AmountRange, Mode, Period, SimulationPoolSpec};
use crate::data::duration;
use crate::forecast::{LatencyClass, Method};
use crate::operator::periodic;
use crate::operator::resources::Wishes;
use crate::usage::Gauge;

const LONGEST_LEAD_SECONDS: f64 = 86_400.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Spec {
    pub min: u32,
    pub max: u32,
    /// Absent where demand is the pods' CPU use.
    pub gauge: Option<Gauge>,
    pub per_replica: Option<f64>,
    pub sizing: Option<Sizing>,
    pub lead_seconds: Option<f64>,
    pub interval_seconds: i64,
    pub class: LatencyClass,
    pub method: Method,
    pub applies: bool,
}

/// The requests that a pool sets, each with its bounds.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizing {
    pub container: Option<String>,
    pub cpu: Option<Wishes>,
    pub memory: Option<Wishes>,
}

impl TryFrom<&SimulationPoolSpec> for Spec {
    type Error = anyhow::Error;

    fn try_from(spec: &SimulationPoolSpec) -> Result<Self> {
        let lead_seconds = spec
            .lead_time
            .as_ref()
            .map(|Period(text)| duration::parse(text))
            .transpose()?
            .map(|lead| lead.as_secs_f64());
        ensure!(lead_seconds <= Some(LONGEST_LEAD_SECONDS), "leadTime must be at most 1d");
        let demand = spec.demand.clone().unwrap_or_default();
        let wishes = |range: &Option<AmountRange>, read: fn(_, _) -> Result<Wishes>| {
            range.clone().map(|range| read(range.min, range.max).context("resources")).transpose()
        };
        let sizing = spec.resources.as_ref().map(|resources| {
            let (cpu, memory) =
                (wishes(&resources.cpu, Wishes::of_cpu)?, wishes(&resources.memory, Wishes::of_memory)?);
            anyhow::Ok(Sizing { container: resources.container.clone(), cpu, memory })
        });
        Ok(Self {
            min: spec.replicas.min.unwrap_or(1),
            max: spec.replicas.max,
            gauge: demand
                .metric
                .map(|metric| Gauge::new(&metric, &demand.labels))
                .transpose()
                .context("demand.labels")?,
            per_replica: demand.per_replica,
            sizing: sizing.transpose()?,
            lead_seconds,
            interval_seconds: periodic::interval_seconds(spec.interval.as_ref())?,
            class: spec.latency_class.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
            method: spec.method.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
            applies: spec.mode != Some(Mode::Recommend),
        })
    }
}
