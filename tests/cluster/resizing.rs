//! Running pods, resized in place.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn a_run_that_climbs_to_twice_its_limit_is_grown_and_never_restarted() {
    let ns = Namespace::new();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    let resources = json!({ "requests": { "cpu": "50m", "memory": "100Mi" }, "limits": { "memory": "100Mi" } });
    ns.apply(&plain_pod("adopted", "climb 200 70", resources));
    let mut job = job("climb 200 70", "100Mi", json!({}));
    job["metadata"]["name"] = json!("sweep");

    let history = ns.complete(&job);
    assert_eq!(outcomes(&history), ["succeeded"]);
    println!("100 MiB grew to {} MiB", history[0].given_mib());
    assert!((200.0..400.0).contains(&history[0].given_mib()));
    ns.kubectl("wait pod/adopted --for jsonpath={.status.phase}=Succeeded --timeout 1m");
    assert_eq!(ns.get("pod/adopted")["status"]["containerStatuses"][0]["restartCount"], 0);
    assert_says(ns.event("Resized"), "memory limit raised to");
}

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
