//! Gives new runs their preferred nodes.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm, PodSpec, PreferredSchedulingTerm};
use kube::ResourceExt;
use kube::runtime::reflector::ObjectRef;
use parking_lot::Mutex;

use super::round::Round;
use crate::api::{LoadPolicy, Mode};
use crate::balance::Rota;
use crate::operator::cluster::Cluster;
use crate::operator::resources::is_eligible;

/// The rota of each policy in mode Apply, by name, with the Unix second at which it goes stale.
#[derive(Default)]
pub struct Placements(Mutex<BTreeMap<String, (Rota, i64)>>);

impl Placements {
    pub(super) fn reweigh(&self, policy: &LoadPolicy, round: &Round, stale_at: i64) {
        let mut all = self.0.lock();
        let entry = all.entry(policy.name_any()).or_default();
        let most_cores = round.nodes.iter().map(|node| node.cores).fold(1.0, f64::max);
        entry.0.reweigh(round.nodes.iter().map(|node| (node.name.clone(), node.weight)), most_cores);
        entry.1 = stale_at;
    }

    /// Adds a preference for the next node of the first policy that has one for this pod.
    ///
    /// A preference never makes a pod unschedulable. One that the template has of its own is left to stand alone.
    pub fn steer(&self, cluster: &Cluster, pod: &mut PodSpec, cores: f64, now: Timestamp) {
        let own = pod
            .affinity
            .as_ref()
            .and_then(|it| it.node_affinity.as_ref()?.preferred_during_scheduling_ignored_during_execution.as_ref());
        if own.is_some_and(|terms| !terms.is_empty()) || pod.node_name.is_some() {
            return;
        }
        let applies = |name: &str| {
            let policy = cluster.policies.get(&ObjectRef::new(name));
            policy.is_some_and(|policy| policy.0.as_ref().is_ok_and(|policy| policy.spec.mode == Some(Mode::Apply)))
        };
        let may_take =
            |name: &str| cluster.nodes.get(&ObjectRef::new(name)).is_some_and(|node| is_eligible(&node, pod));
        let mut all = self.0.lock();
        all.retain(|name, (_, stale_at)| now.as_second() < *stale_at && applies(name));
        let Some(node) = all.values_mut().find_map(|(rota, _)| rota.next(cores, may_take)) else { return };

        let is_it = NodeSelectorRequirement {
            key: "metadata.name".into(),
            operator: "In".into(),
            values: Some(vec![node.into()]),
        };
        let preference = NodeSelectorTerm { match_fields: Some(vec![is_it]), match_expressions: None };
        let affinity = pod.affinity.get_or_insert_default().node_affinity.get_or_insert_default();
        affinity.preferred_during_scheduling_ignored_during_execution =
            Some(vec![PreferredSchedulingTerm { preference, weight: 100 }]);
    }
}
