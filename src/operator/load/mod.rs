//! The LoadPolicy controller, which weighs nodes by their predicted load.

mod placement;
mod round;

use anyhow::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use kube::core::{Selector, SelectorExt};
use tokio::task::block_in_place;

pub use placement::Placements;

use super::conditions::Refusal;
use super::periodic::{self, DEFAULT_INTERVAL_SECONDS, Periodic, Ready, Turn};
use crate::api::{LoadMethod, LoadPolicy, LoadPolicyStatus, Mode};
use crate::balance::{Method, ahp};
use round::Rounds;

/// Weights stand for this many intervals.
const FRESH_INTERVALS: i64 = 3;

impl Periodic for LoadPolicy {
    type Memory = Rounds;

    fn verdict(status: &mut LoadPolicyStatus) -> (&mut Vec<Condition>, &mut Option<i64>) {
        (&mut status.conditions, &mut status.observed_generation)
    }

    fn interval_seconds(&self) -> i64 {
        periodic::interval_seconds(self.spec.interval.as_ref()).unwrap_or(DEFAULT_INTERVAL_SECONDS)
    }

    async fn take(
        &self,
        Turn { context, now, status, .. }: Turn<'_, LoadPolicyStatus>,
        rounds: &mut Rounds,
    ) -> Result<Ready> {
        let interval = periodic::interval_seconds(self.spec.interval.as_ref()).map_err(Refusal::invalid_spec)?;
        let selector =
            Selector::try_from(self.spec.node_selector.clone().unwrap_or_default()).map_err(Refusal::invalid_spec)?;
        let judgements = self.spec.judgements.iter().cloned().map(|it| ahp::Judgement {
            expert: it.expert,
            more: it.more,
            less: it.less,
            times: it.times,
        });
        let weights =
            ahp::weights(&judgements.collect::<Vec<_>>()).map_err(|error| Refusal::new("BadJudgements", error))?;
        let method = if self.spec.method == Some(LoadMethod::Paper) { Method::Paper } else { Method::Auto };

        let nodes = context.cluster.nodes.state_filter(|node| selector.matches(node.labels()));
        let samples = context.prometheus.nodes().await;
        let samples = samples.map_err(|error| {
            Refusal::new("PrometheusUnavailable", format!("{error:#}, so runs get no preferred node"))
        })?;
        let round = block_in_place(|| rounds.take(&nodes, &samples, &weights, method))?;
        round.report(status);
        if self.spec.mode != Some(Mode::Apply) {
            return Ok(("Recommending", "It weighs the nodes, and changes nothing"));
        }
        context.placements.reweigh(self, &round, now.as_second() + FRESH_INTERVALS * interval);
        Ok(("Placing", "New runs get a preferred node"))
    }
}
