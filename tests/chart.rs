//! What the chart and `deploy/` render to. `./dev test` provides helm and kubectl; the cluster tests install the chart.

#![cfg(test)]

use std::fs;
use std::io::Write;
use std::process::{Command, Output};

use serde_json::{Value, json};

const CHART: &str = "charts/simsize";

fn helm_template(values: &Value) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{values}").unwrap();
    let mut helm = Command::new("helm");
    helm.env("KUBECONFIG", "/dev/null").args(["template", "simsize", CHART, "--namespace", "ops", "--values"]);
    helm.arg(file.path()).output().expect("helm should be on PATH")
}

fn objects(output: Output) -> Vec<Value> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_saphyr::from_multiple(&String::from_utf8(output.stdout).unwrap()).unwrap()
}

fn render(values: Value) -> Vec<Value> {
    objects(helm_template(&values))
}

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

fn operator_pod(objects: &[Value]) -> &Value {
    let operator = of_kind(objects, "Deployment").find(|deployment| deployment["metadata"]["name"] == "simsize");
    &operator.unwrap()["spec"]["template"]["spec"]
}

fn arguments_about<'a>(objects: &'a [Value], topic: &str) -> Vec<&'a str> {
    let arguments = operator_pod(objects)["containers"][0]["args"].as_array().unwrap();
    arguments.iter().filter_map(Value::as_str).filter(|argument| argument.contains(topic)).collect()
}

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
    let rules: Vec<_> = of_kind(&objects, "ClusterRole").flat_map(|role| role["rules"].as_array().unwrap()).collect();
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
    for (prometheus, named) in [
        (json!({"ulr": "http://mine"}), "ulr"),
        (json!({"url": "mine:9090"}), "/prometheus/url"),
        (json!({"url": "http://user:password@mine"}), "/prometheus/url"),
        (json!({"url": "http://mine", "token": {"secret": "login"}}), "key"),
        (json!({"url": "http://mine", "password": login}), "prometheus.username"),
        (json!({"url": "http://mine", "username": "ops", "token": login}), "not both"),
        (json!({"token": login}), "prometheus.url"),
        (json!({"bundled": {"scrapeInterval": "often"}}), "scrapeInterval"),
    ] {
        let output = helm_template(&json!({"prometheus": prometheus}));
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(named), "{prometheus}: {error}");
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
