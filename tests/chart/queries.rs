//! The alerts, the dashboard and the bundled Prometheus' configuration, as promtool sees them.

use std::fs;
use std::process::Command;

use serde_json::{Map, Value, json};

use crate::support::*;

/// Runs promtool on `input`, in a folder that also holds the chart's `alerts.yaml`.
fn assert_promtool_accepts(arguments: &[&str], input: &Value) {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(format!("{CHART}/files/alerts.yaml"), folder.path().join("alerts.yaml")).unwrap();
    fs::write(folder.path().join("input.yaml"), input.to_string()).unwrap();
    let output = Command::new("promtool").current_dir(folder.path()).args(arguments).arg("input.yaml").output();
    let output = output.expect("promtool should be on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

/// A test for promtool: after an hour of these series, a sample a minute, `query` gives these unlabelled values.
fn after_an_hour(name: &str, series: &Value, query: &str, values: &[f64]) -> Value {
    let series = series.as_object().unwrap().iter();
    let series: Vec<_> =
        series.map(|(series, values)| json!({"series": series, "values": values.as_str().unwrap()})).collect();
    let samples: Vec<_> = values.iter().map(|value| json!({"labels": "{}", "value": value})).collect();
    let expectation = json!({"expr": query, "eval_time": "1h", "exp_samples": samples});
    json!({"name": name, "interval": "1m", "input_series": series, "promql_expr_test": [expectation]})
}

fn panels() -> Vec<Value> {
    chart_file("dashboard.json")["panels"].as_array().unwrap().clone()
}

/// A panel's queries, as Grafana would send them.
fn queries_of(panel: &Value) -> Vec<String> {
    let queries = panel["targets"].as_array().unwrap().iter().map(|target| target["expr"].as_str().unwrap());
    queries.map(|query| query.replace("$__range", "1h").replace("$__rate_interval", "5m")).collect()
}

fn bundled_config(objects: &[Value]) -> Value {
    let text = named(objects, "ConfigMap", "simsize-prometheus")["data"]["prometheus.yaml"].as_str().unwrap();
    serde_saphyr::from_str(text).unwrap()
}

#[test]
#[ignore = "needs helm and promtool"]
fn the_bundled_configuration_is_valid() {
    let has_fallback = |config: &Value| config.to_string().contains("fallback_scrape_protocol");
    let as_promtool = json!({"nodeExporterNamespace": "nodes", "image": {"tag": "v2.42.0"}});
    let mut config = bundled_config(&render(json!({"prometheus": {"bundled": as_promtool}})));
    assert!(has_fallback(&bundled_config(&render(json!({})))) && !has_fallback(&config));
    assert_eq!(config["rule_files"], json!(["alerts.yaml"]));
    // Debian builds promtool without Kubernetes discovery, and only a pod has the token. The cluster tests cover both.
    for job in config["scrape_configs"].as_array_mut().unwrap() {
        job.as_object_mut().unwrap().retain(|key, _| key != "kubernetes_sd_configs" && key != "authorization");
    }
    assert_promtool_accepts(&["check", "config"], &config);
}

#[test]
#[ignore = "needs helm"]
fn the_bundled_prometheus_finds_the_operators_pods() {
    let objects = render(json!({}));
    let config = bundled_config(&objects);
    let job = config["scrape_configs"].as_array().unwrap().iter().find(|job| job["job_name"] == "simsize");
    let discovery = &job.unwrap()["kubernetes_sd_configs"][0];
    assert_eq!(discovery["namespaces"]["names"], json!(["ops"]));

    let terms = discovery["selectors"][0]["label"].as_str().unwrap().split(',');
    let labels = terms.map(|term| term.split_once('=').unwrap()).map(|(key, value)| (key.into(), value.into()));
    assert_eq!(pods_with(&objects, &labels.collect::<Map<_, _>>().into()), ["simsize"]);
}

#[test]
#[ignore = "needs promtool"]
fn the_alerts_are_valid() {
    assert_promtool_accepts(&["check", "rules"], &chart_file("alerts.yaml"));
}

#[test]
#[ignore = "needs promtool"]
fn every_alert_fires_on_its_fault_and_not_on_a_near_miss() {
    let cases: Value = serde_saphyr::from_str(include_str!("alert-cases.yaml")).unwrap();
    let rules = chart_file("alerts.yaml");
    let mut tests = Vec::new();
    for rule in rules["groups"].as_array().unwrap().iter().flat_map(|group| group["rules"].as_array().unwrap()) {
        let alert = rule["alert"].as_str().unwrap();
        let firing = format!(r#"ALERTS{{alertname="{alert}", alertstate="firing"}}"#);
        let (now, ever) = (format!("count({firing})"), format!("count(last_over_time({firing}[1h]))"));
        for (outcome, query, values) in [("fires", now, &[1.0][..]), ("quiet", ever, &[])] {
            let claims = cases[alert][outcome].as_object().unwrap_or_else(|| panic!("{alert} has no `{outcome}` case"));
            tests.extend(claims.iter().map(|(claim, series)| after_an_hour(claim, series, &query, values)));
        }
    }
    assert_promtool_accepts(&["test", "rules"], &json!({"rule_files": ["alerts.yaml"], "tests": tests}));
}

#[test]
#[ignore = "needs promtool"]
fn every_dashboard_query_parses() {
    let queries: Vec<_> = panels().iter().flat_map(queries_of).collect();
    assert!(!queries.is_empty() && queries.iter().all(|query| !query.contains('$')), "{queries:#?}");
    let rule = |(index, query)| json!({"record": format!("query_{index}"), "expr": query});
    let rules: Vec<_> = queries.iter().enumerate().map(rule).collect();
    assert_promtool_accepts(&["check", "rules"], &json!({"groups": [{"name": "dashboard", "rules": rules}]}));
}

#[test]
fn every_panel_uses_the_chosen_data_source() {
    let variable = &chart_file("dashboard.json")["templating"]["list"][0];
    assert_eq!([&variable["name"], &variable["type"]], ["datasource"; 2]);
    for panel in panels() {
        assert_eq!(panel["datasource"]["uid"], "${datasource}", "{}", panel["title"]);
    }
}

#[test]
#[ignore = "needs promtool"]
fn the_saving_is_net_of_what_was_added_and_outlasts_a_change_of_leader() {
    // Of every 8 asked for, 6 are held: 3 are saved on some runs, and 1 is added to others.
    let mut series = Map::new();
    for (counter, step) in [("held", 6), ("saved", 3), ("added", 1)] {
        let name = |pod| format!(r#"simsize_memory_{counter}_byte_seconds_total{{pod="{pod}"}}"#);
        series.insert(name("old"), format!("0+{step}x30 0x29").into());
        series.insert(name("new"), format!("0x29 0+{step}x30").into());
    }
    let panel = panels().into_iter().find(|panel| panel["title"] == "Memory saved").unwrap();
    let percent = format!("round(100 * ({}))", queries_of(&panel)[0]);
    let test = after_an_hour("a quarter is saved", &series.into(), &percent, &[25.0]);
    assert_promtool_accepts(&["test", "rules"], &json!({"tests": [test]}));
}
