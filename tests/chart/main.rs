//! What the chart and `deploy/` render to. `./dev test` provides helm, kubectl and promtool; the cluster tests install
//! the chart.

#![cfg(test)]

mod optional;
mod queries;
mod replicas;
mod support;

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs helm"]
fn the_chart_passes_lint() {
    let output = Command::new("helm").args(["lint", "--strict", CHART]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
#[ignore = "needs helm"]
fn every_pod_is_unprivileged_with_a_read_only_root() {
    let objects = render(json!({}));
    let pods: Vec<_> = objects.iter().filter_map(|object| object.pointer("/spec/template/spec")).collect();
    assert_eq!(pods.len(), 3);
    for pod in pods {
        assert_eq!(pod["securityContext"]["runAsNonRoot"], true);
        assert_eq!(
            pod["containers"][0]["securityContext"],
            json!({"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}})
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn no_role_has_a_wildcard_or_can_read_a_secret() {
    let objects = render(json!({}));
    let roles = of_kind(&objects, "ClusterRole").chain(of_kind(&objects, "Role"));
    let rules: Vec<_> = roles.flat_map(|role| role["rules"].as_array().unwrap()).collect();
    assert!(rules.iter().all(|rule| !rule.to_string().contains('*')));
    let on_secrets = rules.iter().filter(|rule| rule["resources"].to_string().contains("secrets"));
    assert_eq!(on_secrets.map(|rule| &rule["verbs"]).collect::<Vec<_>>(), [&json!(["create"])]);
}

#[test]
#[ignore = "needs helm"]
fn crds_are_kept_on_uninstall_and_can_be_left_out() {
    let objects = render(json!({}));
    let crds = of_kind(&objects, "CustomResourceDefinition");
    let kept = crds.filter(|crd| crd["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep");
    assert_eq!(kept.count(), fs::read_dir("crds").unwrap().count());
    assert_eq!(of_kind(&render(json!({"crds": {"install": false}})), "CustomResourceDefinition").count(), 0);
}

#[test]
#[ignore = "needs helm"]
fn the_bundled_prometheus_and_the_launcher_are_on_until_turned_off() {
    let objects = render(json!({}));
    assert_eq!(arguments_about(&objects, "prometheus"), ["--prometheus-url=http://simsize-prometheus.ops.svc:9090"]);
    assert_eq!(arguments_about(&objects, "launcher").len(), 2);

    let objects = render(json!({"launcher": {"enabled": false}, "prometheus": {"url": "http://mine"}}));
    assert_eq!(arguments_about(&objects, "launcher").len(), 0);
    assert_eq!(of_kind(&objects, "Deployment").count(), 1);
}

#[test]
#[ignore = "needs helm"]
fn settings_for_ones_own_prometheus_reach_the_operator_as_typed() {
    let objects = render(json!({"prometheus": {
        "url": "https://mimir/prometheus",
        "headers": {"X-Scope-OrgID": "a: \"$(b)\""},
        "matchers": {"cluster": "hpc"},
        "ca": {"configMap": "trust", "key": "ca.crt"},
        "username": "ops",
        "password": {"secret": "login", "key": "word"},
    }}));
    assert_eq!(
        arguments_about(&objects, "prometheus"),
        [
            "--prometheus-url=https://mimir/prometheus",
            "--prometheus-header=X-Scope-OrgID=a: \"$$(b)\"",
            "--prometheus-matcher=cluster=hpc",
            "--prometheus-username=ops",
            "--prometheus-ca-file=/etc/simsize/prometheus/ca",
            "--prometheus-password-file=/etc/simsize/prometheus/password",
        ]
    );
    assert_eq!(
        operator_pod(&objects)["volumes"][0]["projected"]["sources"],
        json!([
            {"configMap": {"name": "trust", "items": [{"key": "ca.crt", "path": "ca"}]}},
            {"secret": {"name": "login", "items": [{"key": "word", "path": "password"}]}},
        ])
    );
}

#[test]
#[ignore = "needs helm"]
fn bad_values_are_refused_by_name() {
    let login = json!({"secret": "login", "key": "word"});
    for (values, name) in [
        (json!({"prometheus": {"ulr": "http://mine"}}), "ulr"),
        (json!({"prometheus": {"url": "mine:9090"}}), "/prometheus/url"),
        (json!({"prometheus": {"url": "http://user:password@mine"}}), "/prometheus/url"),
        (json!({"prometheus": {"url": "http://mine", "token": {"secret": "login"}}}), "key"),
        (json!({"prometheus": {"url": "http://mine", "password": login}}), "prometheus.username"),
        (json!({"prometheus": {"url": "http://mine", "username": "ops", "token": login}}), "not both"),
        (json!({"prometheus": {"token": login}}), "prometheus.url"),
        (json!({"prometheus": {"bundled": {"scrapeInterval": "often"}}}), "scrapeInterval"),
        (json!({"replicas": -1}), "/replicas"),
        (json!({"logFormat": "yaml"}), "/logFormat"),
        (json!({"alerts": {"enable": true}}), "enable"),
        (json!({"dashboard": {"labels": {"grafana_dashboard": 1}}}), "/dashboard/labels"),
        // The API server would drop the unknown field, leaving a selector that lets every namespace in.
        (
            json!({"networkPolicy": {"metricsFrom": [{"namespaceSelector": {"name": "monitoring"}}]}}),
            "namespaceSelector",
        ),
    ] {
        let output = helm_template(&values);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(name), "{values}: {error}");
    }
}

#[test]
#[ignore = "needs kubectl"]
fn an_overlay_on_deploy_renames_the_launchers_image_with_the_operators() {
    let overlay = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(fs::canonicalize("deploy").unwrap(), overlay.path().join("base")).unwrap();
    let kustomization = "resources: [base]\nimages: [{name: simsize, newName: team/simsize, newTag: v9}]";
    fs::write(overlay.path().join("kustomization.yaml"), kustomization).unwrap();

    let objects = objects(Command::new("kubectl").arg("kustomize").arg(overlay.path()).output().unwrap());
    let operator = &operator_pod(&objects)["containers"][0];
    assert_eq!([&operator["image"], &operator["env"][0]["value"]], ["team/simsize:v9"; 2]);
}
