//! One round: from the nodes and their samples to scores, predictions and weights.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use itertools::{Itertools, izip};
use k8s_openapi::api::core::v1::Node;
use kube::ResourceExt;
use ndarray::Array1;

use crate::api::{LoadPolicyStatus, NodeLoad};
use crate::balance::{self, Index, Method, Predictor, Scorer};
use crate::data::quantity;
use crate::operator::conditions::Refusal;
use crate::usage::NodeSample;

const NODES_IN_STATUS: usize = 50;
/// The highest value of an index is forgotten by this share a round, so that one burst does not flatten it for good.
const FADING: f64 = 0.001;

#[derive(Debug, Default)]
pub struct Rounds {
    predictor: Option<Predictor>,
    highest: [f64; Index::ALL.len()],
}

#[derive(Debug)]
pub struct Round {
    pub nodes: Vec<Weighed>,
    missing: Vec<Index>,
    uses_networks: bool,
}

#[derive(Debug)]
pub struct Weighed {
    pub name: String,
    pub cores: f64,
    pub weight: f64,
    load: f64,
    predicted: f64,
}

impl Rounds {
    /// `weights` are those of all the indexes. Of several samples of one index, the first counts.
    pub fn take(
        &mut self,
        nodes: &[Arc<Node>],
        samples: &[NodeSample],
        weights: &Array1<f64>,
        method: Method,
    ) -> Result<Round, Refusal> {
        let nodes = nodes.iter().filter(|node| takes_pods(node));
        let by_host: HashMap<_, _> = nodes.flat_map(|node| hosts(node).map(move |host| (host, node))).collect();
        let mut measured = BTreeMap::new();
        for (sample, node) in samples.iter().filter_map(|sample| Some((sample, by_host.get(sample.host.as_str())?))) {
            let (_, values) = measured.entry(node.name_any()).or_insert((cores(node), [None; Index::ALL.len()]));
            values[sample.index as usize].get_or_insert(sample.value);
        }
        let column = |index: Index| measured.values().filter_map(move |(_, values)| values[index as usize]);
        let present = Index::ALL.into_iter().filter(|&index| 2 * column(index).count() > measured.len()).collect_vec();
        if present.is_empty() {
            return Err(Refusal::new(
                "NoSamples",
                "Prometheus has no node-exporter or root cgroup series of a selected node that takes pods",
            ));
        }

        // A node that lacks an index gets the others' mean, which neither draws runs nor drives them away.
        let scales = present.iter().map(|&index| {
            let highest = &mut self.highest[index as usize];
            *highest = column(index).fold(index.full_load().max((1.0 - FADING) * *highest), f64::max);
            (index as usize, column(index).sum::<f64>() / column(index).count() as f64, *highest)
        });
        let scales = scales.collect_vec();
        let row = |values: &[Option<f64>]| {
            scales.iter().map(|&(at, mean, highest)| values[at].unwrap_or(mean) / highest).collect()
        };
        let rows: BTreeMap<String, Array1<f64>> =
            measured.iter().map(|(name, (_, values))| (name.clone(), row(values))).collect();

        let scorer = Scorer::new(weights, &present);
        let loads = rows.values().map(|row| scorer.score(row.view())).collect_vec();
        self.predictor.take_if(|predictor| !predictor.is_for(&scorer, method));
        let predictor = self.predictor.get_or_insert_with(|| Predictor::new(scorer.clone(), method));
        let predicted = measured.values().map(|(cores, _)| *cores).zip(predictor.round(rows)).collect_vec();
        let nodes = izip!(measured.into_keys(), loads, &predicted, balance::weights(method, &predicted))
            .map(|(name, load, &(cores, predicted), weight)| Weighed { name, cores, weight, load, predicted });
        Ok(Round {
            nodes: nodes.collect(),
            missing: scorer.missing().collect(),
            uses_networks: predictor.uses_networks(),
        })
    }
}

impl Round {
    pub fn report(&self, status: &mut LoadPolicyStatus) {
        let percent = |share: f64| (100.0 * share).round() as u32;
        let busiest = self.nodes.iter().k_largest_by(NODES_IN_STATUS, |a, b| a.load.total_cmp(&b.load));
        let nodes = busiest.map(|node| NodeLoad {
            name: node.name.clone(),
            load_percent: percent(node.load),
            predicted_percent: percent(node.predicted),
            weight: node.weight.round() as u32,
        });
        (status.nodes, status.weighed_nodes) = (nodes.collect(), self.nodes.len() as u32);
        status.missing_indexes = self.missing.iter().map(|index| format!("{index:?}")).collect();
        status.predictor = Some(if self.uses_networks { "Rbf" } else { "SameAsNow" }.into());
    }
}

fn takes_pods(node: &Node) -> bool {
    let mut conditions = node.status.iter().flat_map(|status| status.conditions.iter().flatten());
    node.spec.as_ref().and_then(|spec| spec.unschedulable) != Some(true)
        && conditions.any(|it| it.type_ == "Ready" && it.status == "True")
}

/// What a series may call the node.
fn hosts(node: &Node) -> impl Iterator<Item = &str> {
    let addresses = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
    addresses.map(|it| it.address.as_str()).chain(node.metadata.name.as_deref())
}

fn cores(node: &Node) -> f64 {
    let allocatable = node.status.as_ref().and_then(|status| status.allocatable.as_ref()?.get("cpu"));
    allocatable.and_then(|amount| quantity::parse(&amount.0).ok()).unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::balance::ahp;

    #[test]
    fn nodes_are_found_by_name_or_address_and_weighed_by_the_indexes_that_most_have() {
        let node = |name: &str, cores: &str, is_cordoned: bool| {
            let status = json!({
                "allocatable": { "cpu": cores },
                "conditions": [{ "type": "Ready", "status": "True" }],
                "addresses": [{ "type": "InternalIP", "address": format!("ip-{name}") }],
            });
            Arc::new(
                from_value(
                    json!({ "metadata": { "name": name }, "spec": { "unschedulable": is_cordoned }, "status": status }),
                )
                .unwrap(),
            )
        };
        let nodes =
            [node("a", "8", false), node("b", "4", false), node("cordoned", "8", true), node("silent", "8", false)];
        let samples = [
            ("ip-a", Index::Cpu, 0.75),
            ("b", Index::Cpu, 0.2),
            ("a", Index::Cpu, 0.0),
            ("a", Index::DiskIo, 1e9),
            ("cordoned", Index::Cpu, 0.0),
        ];
        let samples = samples.map(|(host, index, value)| NodeSample { host: host.into(), index, value });
        let take = |samples| Rounds::default().take(&nodes, samples, &ahp::weights(&[]).unwrap(), Method::Auto);

        let mut status = LoadPolicyStatus::default();
        take(&samples).unwrap().report(&mut status);
        let weighed = status.nodes.iter().map(|it| (it.name.as_str(), it.load_percent, it.weight)).collect_vec();
        assert_eq!((weighed, status.missing_indexes.len()), (vec![("a", 75, 25), ("b", 20, 40)], 9));
        assert_eq!(take(&[]).unwrap_err().reason, "NoSamples");
    }
}
