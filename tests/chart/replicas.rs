//! What several replicas need: a Lease, their own names, different nodes and one Service.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs helm"]
fn two_replicas_roll_and_prefer_different_nodes() {
    let objects = render(json!({}));
    let deployment = &named(&objects, "Deployment", "simsize")["spec"];
    assert_eq!(deployment["replicas"], 2);
    assert_eq!(deployment["strategy"]["type"], "RollingUpdate");

    let spread = &operator_pod(&objects)["topologySpreadConstraints"][0];
    assert_eq!([&spread["topologyKey"], &spread["whenUnsatisfiable"]], ["kubernetes.io/hostname", "ScheduleAnyway"]);
    assert_eq!(pods_with(&objects, &spread["labelSelector"]["matchLabels"]), ["simsize"]);
}

#[test]
#[ignore = "needs helm"]
fn no_replicas_is_not_taken_for_the_default() {
    assert_eq!(named(&render(json!({"replicas": 0})), "Deployment", "simsize")["spec"]["replicas"], 0);
}

#[test]
#[ignore = "needs helm"]
fn a_replica_is_told_its_name_with_or_without_the_launcher() {
    let variable = json!({"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    for enabled in [true, false] {
        let objects = render(json!({"launcher": {"enabled": enabled}}));
        assert_eq!(arguments_about(&objects, "pod-name"), ["--pod-name=$(POD_NAME)"]);
        assert!(operator_pod(&objects)["containers"][0]["env"].as_array().unwrap().contains(&variable));
    }
}

#[test]
#[ignore = "needs helm"]
fn logs_are_json_unless_text_is_asked_for() {
    assert_eq!(arguments_about(&render(json!({})), "log-format"), ["--log-format=json"]);
    assert_eq!(arguments_about(&render(json!({"logFormat": "text"})), "log-format"), ["--log-format=text"]);
}

#[test]
#[ignore = "needs helm"]
fn the_operator_may_change_no_lease_but_its_own() {
    let objects = render(json!({}));
    assert!(of_kind(&objects, "ClusterRole").all(|role| !role["rules"].to_string().contains("leases")));

    let binding = named(&objects, "RoleBinding", "simsize");
    let account = &operator_pod(&objects)["serviceAccountName"];
    assert_eq!(binding["subjects"], json!([{"kind": "ServiceAccount", "name": account, "namespace": "ops"}]));

    let role = named(&objects, "Role", binding["roleRef"]["name"].as_str().unwrap());
    assert_eq!([&role["metadata"]["namespace"], &binding["metadata"]["namespace"]], ["ops"; 2]);
    let group = ["coordination.k8s.io"];
    assert_eq!(
        role["rules"],
        json!([
            {"apiGroups": group, "resources": ["leases"], "resourceNames": ["simsize"], "verbs": ["get", "update"]},
            {"apiGroups": group, "resources": ["leases"], "verbs": ["create"]},
        ])
    );
}

#[test]
#[ignore = "needs helm"]
fn the_service_has_the_metrics_with_or_without_the_webhook() {
    let metrics = json!({"name": "metrics", "port": 8080, "targetPort": "health"});
    let webhook = json!({"name": "webhook", "port": 443, "targetPort": "webhook"});
    for (enabled, ports) in [(true, json!([metrics, webhook])), (false, json!([metrics]))] {
        let objects = render(json!({"webhook": {"enabled": enabled}}));
        let service = &named(&objects, "Service", "simsize")["spec"];
        assert_eq!(service["ports"], ports);
        assert_eq!(pods_with(&objects, &service["selector"]), ["simsize"]);
    }
}
