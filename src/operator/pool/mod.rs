//! The SimulationPool controller, which has workers ready ahead of their demand.

mod in_place;
mod new_pods;
mod rivals;
mod sizes;
mod spec;
mod target;
mod timeline;
mod turn;
mod workers;

use anyhow::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

pub use new_pods::NewPods;

use super::conditions::Refusal;
use super::periodic::{self, DEFAULT_INTERVAL_SECONDS, Periodic, Ready, Turn};
use crate::api::{SimulationPool, SimulationPoolStatus};
use spec::Spec;
use turn::{Memory, PoolTurn};

impl Periodic for SimulationPool {
    type Memory = Memory;

    fn verdict(status: &mut SimulationPoolStatus) -> (&mut Vec<Condition>, &mut Option<i64>) {
        (&mut status.conditions, &mut status.observed_generation)
    }

    fn interval_seconds(&self) -> i64 {
        periodic::interval_seconds(self.spec.interval.as_ref()).unwrap_or(DEFAULT_INTERVAL_SECONDS)
    }

    async fn take(&self, turn: Turn<'_, SimulationPoolStatus>, memory: &mut Memory) -> Result<Ready> {
        let Turn { context, now, status, conditions } = turn;
        status.requests = self.status.as_ref().and_then(|before| before.requests);
        let spec = Spec::try_from(&self.spec).map_err(|error| Refusal::invalid_spec(format!("{error:#}")))?;
        PoolTurn { pool: self, spec: &spec, context, now, status, conditions }.take(memory).await?;
        Ok(if spec.applies {
            ("Scaling", "It scales its target")
        } else {
            ("Recommending", "It publishes its forecast, and changes nothing")
        })
    }
}
