//! Which nodes a pod may be scheduled on, whatever their load.

use k8s_openapi::api::core::v1::{Node, NodeSelectorRequirement, NodeSelectorTerm, PodSpec, Taint, Toleration};
use kube::ResourceExt;

/// Kubernetes puts these on a node that is cordoned, unreachable or under pressure. Such a node may come back.
const PASSING_TAINT_PREFIX: &str = "node.kubernetes.io/";

pub fn is_eligible(node: &Node, pod: &PodSpec) -> bool {
    let affinity = pod.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref());
    let required = affinity.and_then(|affinity| affinity.required_during_scheduling_ignored_during_execution.as_ref());
    let taints = node.spec.iter().flat_map(|spec| spec.taints.iter().flatten());
    let mut barriers =
        taints.filter(|taint| taint.effect != "PreferNoSchedule" && !taint.key.starts_with(PASSING_TAINT_PREFIX));

    pod.node_name.as_ref().is_none_or(|name| *name == node.name_any())
        && pod.node_selector.iter().flatten().all(|(key, value)| node.labels().get(key) == Some(value))
        && required.is_none_or(|selector| selector.node_selector_terms.iter().any(|term| meets(node, term)))
        && barriers.all(|taint| pod.tolerations.iter().flatten().any(|toleration| tolerates(toleration, taint)))
}

fn meets(node: &Node, term: &NodeSelectorTerm) -> bool {
    term.match_expressions.iter().flatten().all(|rule| holds(rule, node.labels().get(&rule.key)))
        && term.match_fields.iter().flatten().all(|rule| holds(rule, node.metadata.name.as_ref()))
}

fn holds(rule: &NodeSelectorRequirement, value: Option<&String>) -> bool {
    let values = rule.values.as_deref().unwrap_or_default();
    let numbers = || value?.parse::<i64>().ok().zip(values.first()?.parse::<i64>().ok());
    match rule.operator.as_str() {
        "In" => value.is_some_and(|value| values.contains(value)),
        "NotIn" => value.is_none_or(|value| !values.contains(value)),
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
        _ => false,
    }
}

fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    let covers = |field: &Option<String>, value| field.as_ref().is_none_or(|field| field.is_empty() || field == value);
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    covers(&toleration.key, &taint.key)
        && covers(&toleration.effect, &taint.effect)
        && (toleration.operator.as_deref() == Some("Exists") || text(&toleration.value) == text(&taint.value))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn selectors_affinity_and_lasting_taints_decide() {
        let node = from_value(json!({
            "metadata": { "name": "big", "labels": { "pool": "sim", "generation": "5" } },
            "spec": { "taints": [
                { "key": "reserved", "value": "sim", "effect": "NoSchedule" },
                { "key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule" },
            ] },
        }));
        let node: Node = node.unwrap();
        let requiring = |key, operator, value| {
            let term = json!({ "matchExpressions": [{ "key": key, "operator": operator, "values": [value] }] });
            json!({ "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": { "nodeSelectorTerms": [term] } } })
        };
        for (field, value, is_allowed) in [
            ("nodeSelector", json!({ "pool": "sim" }), true),
            ("nodeSelector", json!({ "pool": "web" }), false),
            ("nodeName", json!("small"), false),
            ("tolerations", json!([{ "key": "reserved", "value": "web" }]), false),
            ("tolerations", json!([{ "operator": "Exists" }]), true),
            ("affinity", requiring("generation", "Gt", "4"), true),
            ("affinity", requiring("pool", "NotIn", "sim"), false),
        ] {
            let mut pod = json!({ "containers": [], "tolerations": [{ "key": "reserved", "value": "sim" }] });
            pod[field] = value;
            assert_eq!(is_eligible(&node, &from_value(pod.clone()).unwrap()), is_allowed, "{pod}");
        }
    }
}
