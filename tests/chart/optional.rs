//! The objects that are left out until they are asked for.

use serde_json::{Value, json};

use crate::support::*;

#[test]
#[ignore = "needs helm"]
fn each_option_adds_its_one_object() {
    let defaults = render(json!({}));
    for (option, kind) in [
        ("podDisruptionBudget", "PodDisruptionBudget"),
        ("networkPolicy", "NetworkPolicy"),
        ("serviceMonitor", "ServiceMonitor"),
        ("alerts", "PrometheusRule"),
        ("dashboard", "ConfigMap"),
    ] {
        let objects = render(json!({option: {"enabled": true}}));
        let added = objects.iter().filter(|object| !defaults.contains(object));
        let added: Vec<_> = added.map(|object| [&object["kind"], &object["metadata"]["namespace"]]).collect();
        assert_eq!(added, [[kind, "ops"]], "{option}");
    }
}

#[test]
#[ignore = "needs helm"]
fn ones_own_labels_join_the_charts_and_win() {
    let labels = json!({"release": "monitoring", "app.kubernetes.io/component": "mine"});
    for (option, kind) in
        [("serviceMonitor", "ServiceMonitor"), ("alerts", "PrometheusRule"), ("dashboard", "ConfigMap")]
    {
        let objects = render(json!({option: {"enabled": true, "labels": labels}}));
        let labels = &named(&objects, kind, "simsize")["metadata"]["labels"];
        let values = ["release", "app.kubernetes.io/component", "app.kubernetes.io/name"].map(|key| &labels[key]);
        assert_eq!(values, ["monitoring", "mine", "simsize"], "{option}");
    }
}

#[test]
#[ignore = "needs helm"]
fn the_budget_lets_one_of_the_operators_pods_go() {
    let objects = render(json!({"podDisruptionBudget": {"enabled": true}}));
    let budget = &named(&objects, "PodDisruptionBudget", "simsize")["spec"];
    assert_eq!(pods_with(&objects, &budget["selector"]["matchLabels"]), ["simsize"]);
    assert_eq!(budget["maxUnavailable"], 1);
}

#[test]
#[ignore = "needs helm"]
fn the_monitor_scrapes_the_operators_service_as_the_job_that_the_alerts_know() {
    let objects = render(json!({"serviceMonitor": {"enabled": true}}));
    let monitor = &named(&objects, "ServiceMonitor", "simsize")["spec"];
    assert_eq!(services_with(&objects, &monitor["selector"]["matchLabels"]), ["simsize"]);

    let service = named(&objects, "Service", "simsize");
    assert_eq!(monitor["endpoints"], json!([{"port": service["spec"]["ports"][0]["name"]}]));
    assert_eq!(service["metadata"]["labels"][monitor["jobLabel"].as_str().unwrap()], "simsize");
}

#[test]
#[ignore = "needs helm"]
fn the_policy_opens_the_webhook_to_all_and_the_metrics_to_those_listed() {
    let peer = json!({"namespaceSelector": {"matchLabels": {"team": "monitoring"}}});
    let objects = render(json!({"networkPolicy": {"enabled": true, "metricsFrom": [peer]}}));
    let policy = &named(&objects, "NetworkPolicy", "simsize")["spec"];
    assert_eq!(pods_with(&objects, &policy["podSelector"]["matchLabels"]), ["simsize"]);

    let bundled = &named(&objects, "Deployment", "simsize-prometheus")["spec"]["selector"];
    assert_eq!(
        policy["ingress"],
        json!([
            {"ports": [{"port": "webhook", "protocol": "TCP"}]},
            {"ports": [{"port": "health", "protocol": "TCP"}], "from": [peer, {"podSelector": bundled}]},
        ])
    );
}

#[test]
#[ignore = "needs helm"]
fn with_no_one_listed_the_metrics_are_closed_rather_than_open() {
    let only_webhook = json!([{"ports": [{"port": "webhook", "protocol": "TCP"}]}]);
    for (has_webhook, ingress) in [(true, only_webhook), (false, Value::Null)] {
        let objects = render(json!({
            "networkPolicy": {"enabled": true},
            "prometheus": {"url": "http://mine"},
            "webhook": {"enabled": has_webhook},
        }));
        let policy = &named(&objects, "NetworkPolicy", "simsize")["spec"];
        assert_eq!([&policy["policyTypes"], &policy["ingress"]], [&json!(["Ingress"]), &ingress]);
    }
}

#[test]
#[ignore = "needs helm"]
fn the_alerts_and_the_dashboard_are_their_files_unchanged() {
    let objects = render(json!({"alerts": {"enabled": true}, "dashboard": {"enabled": true}}));
    assert_eq!(named(&objects, "PrometheusRule", "simsize")["spec"], chart_file("alerts.yaml"));

    let bundled = named(&objects, "ConfigMap", "simsize-prometheus")["data"]["alerts.yaml"].as_str().unwrap();
    assert_eq!(serde_saphyr::from_str::<Value>(bundled).unwrap(), chart_file("alerts.yaml"));

    let map = named(&objects, "ConfigMap", "simsize");
    assert_eq!(map["metadata"]["labels"]["grafana_dashboard"], "1");
    let dashboard: Value = serde_json::from_str(map["data"]["simsize.json"].as_str().unwrap()).unwrap();
    assert_eq!(dashboard, chart_file("dashboard.json"));
}
