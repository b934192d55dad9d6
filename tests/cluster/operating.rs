//! What an admin watches: metrics, the dashboard and alerts, logs, `doctor` and `report`.

use std::fs;

use reqwest::Url;
use serde_json::{Value, json};

use crate::support::*;

fn prometheus(path: &str, query: &str) -> Value {
    let service = "http://api/api/v1/namespaces/simsize-system/services/simsize-prometheus:9090/proxy/api/v1";
    let url = Url::parse_with_params(&format!("{service}/{path}"), [("query", query)]).unwrap();
    let answer = system(&format!("get --raw {}", url.as_str().trim_start_matches("http://api")));
    answer.parse::<Value>().unwrap()["data"].take()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
#[ignore = "needs a cluster"]
fn the_metrics_and_the_report_agree_with_the_status_and_every_panel_and_alert_has_its_data() {
    let ns = Namespace::new();
    let rows: String = (1..=20).map(|mib| format!("{mib}0,{}Mi,2\n", mib * 10 + 1)).collect();
    ns.try_simsize("history import sim -", &format!("mib,peak_memory_bytes,runtime_seconds\n{rows}")).unwrap();
    ns.complete(&job("hold $(mib) sleep 2", "1Gi", json!({ "sweep": grid("mib", [35, 45]) })));

    let (memory, pod) = (&ns.ended("sim")["memory"], leader());
    let gib_hours = |name: &str| {
        let series = format!(r#"simsize_memory_{name}_byte_seconds_total{{run_namespace="{}"}}"#, ns.name);
        metric(&pod, &series).unwrap() / (1024.0 * MIB * 3600.0)
    };
    let asked = gib_hours("held") + gib_hours("saved") - gib_hours("added");
    for (field, counted) in [("held", gib_hours("held")), ("used", gib_hours("used")), ("template", asked)] {
        assert!((counted / memory[format!("{field}GiBHours")].as_f64().unwrap() - 1.0).abs() < 0.001, "{field}");
    }
    assert_says(ns.simsize("report sim"), &format!("<em>{}% less</em>", memory["savedPercent"]));

    let dashboard: Value = fs::read_to_string("charts/simsize/files/dashboard.json").unwrap().parse().unwrap();
    for target in items(&dashboard["panels"]).flat_map(|panel| items(&panel["targets"])) {
        let query = target["expr"].as_str().unwrap().replace("$__range", "10m").replace("$__rate_interval", "5m");
        // The pools' tests cover their series.
        until(&query, || {
            (prometheus("query", &query)["result"] != json!([]) || query.contains("_pool_")).then_some(())
        });
    }
    let groups = prometheus("rules", "")["groups"].take();
    for rule in items(&groups).flat_map(|group| items(&group["rules"])) {
        assert!(rule["health"] == "ok" && rule["state"] != "firing", "{rule}");
        let words = rule["query"].as_str().unwrap().split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in words.filter(|word| word.starts_with("simsize_")) {
            assert_ne!(prometheus("query", name)["result"], json!([]), "{name}");
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_doctor_passes_a_sound_installation_and_the_log_is_json() {
    let ns = Namespace::new();
    until("all is well", || failed_checks().is_empty().then_some(()));
    let findings = run(env!("CARGO_BIN_EXE_simsize"), &["doctor", "-o", "json"], "").unwrap().parse().unwrap();
    for check in ["Kubernetes", "Resizing", "CRDs", "Operator", "Version", "RBAC", "Metrics", "Webhook"] {
        assert!(items(&findings).any(|it| it["check"] == check && it["result"] == "ok"), "{check}: {findings}");
    }
    assert_says(ns.try_simsize("doctor", "").unwrap_err(), "checks failed");

    let lines = system(&format!("logs {}", leader()));
    let lines: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    assert!(lines.iter().any(|line| line["level"] == "INFO" && line["message"] == "leading"));
}
