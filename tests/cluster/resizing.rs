//! Running pods, resized in place.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn an_idle_cpu_request_is_trimmed_and_a_best_effort_pod_is_skipped_with_the_reason() {
    let ns = Namespace::new();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    ns.apply(&plain_pod("idle", "climb 1 300", json!({ "requests": { "cpu": "500m", "memory": "32Mi" } })));
    ns.apply(&plain_pod("best-effort", "climb 100 300", json!({})));
    assert_says(ns.event("ResizeSkipped"), "BestEffort");
    let held = |pod| ns.get(pod)["status"]["containerStatuses"][0]["resources"].take();
    until("it is trimmed", || (held("pod/idle")["requests"]["cpu"] != "500m").then_some(()));
    assert_eq!((&held("pod/idle")["requests"]["memory"], &held("pod/idle")["limits"]), (&json!("32Mi"), &json!(null)));
}
