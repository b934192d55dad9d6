//! What happens when the node is full or busy.

use serde_json::{Value, json};

use crate::planning::{ClusterWide, once_ready, plan_for_steady_runs, policy, until_placeholders};
use crate::support::*;

/// The node's memory that no pod has asked for.
fn unrequested_mib(ns: &Namespace) -> f64 {
    let mib = |amount: &Value| amount.as_str().map_or(0.0, |text| simsize::data::quantity::parse(text).unwrap() / MIB);
    let others =
        || run("kubectl", &["get", "pods", "-A", "-o", "json"], "").unwrap().parse::<Value>().unwrap()["items"].take();
    let is_system = |pod: &Value| !pod["metadata"]["namespace"].as_str().unwrap().starts_with("test-");
    let pods = until("earlier tests' pods are gone", || {
        Some(others().as_array()?.clone()).filter(|pods| pods.iter().all(is_system))
    });
    let live = pods.iter().filter(|pod| pod["status"]["phase"] == "Running");
    let requested: f64 = live.map(|pod| mib(&pod["spec"]["containers"][0]["resources"]["requests"]["memory"])).sum();
    mib(&ns.list("nodes")[0]["status"]["allocatable"]["memory"]).floor() - requested
}

#[test]
#[ignore = "needs a cluster"]
fn with_no_room_on_the_node_the_resize_is_taken_back_and_the_run_retried_larger() {
    let ns = Namespace::alone();
    let ballast = json!({ "requests": { "memory": format!("{}Mi", unrequested_mib(&ns) - 105.0) } });
    ns.apply(&plain_pod("ballast", "trap sleep 600", ballast));
    let mut job = job("climb 130 $(seconds)", "100Mi", json!({ "retries": 0 }));
    container(&mut job)["env"] = json!([{ "name": "seconds", "value": "40" }]);
    ns.apply(&job);
    ns.event("ResizeTakenBack");
    assert_eq!(mib(&ns.list("pods -l simsize.dev/attempt=1")[0], "limits"), 100.0);
    container(&mut job)["env"][0]["value"] = json!("0");
    ns.apply(&job);
    ns.event("OomKilled");
    ns.kubectl("delete pod ballast");
    let history = ns.succeeded();
    assert_eq!((outcomes(&history), history[0].given_mib()), (vec!["oom", "succeeded"], 100.0));
}

#[test]
#[ignore = "needs a cluster"]
fn an_infeasible_resize_evicts_none_of_eight_workers() {
    let ns = Namespace::alone();
    let ballast = json!({ "requests": { "memory": format!("{}Mi", unrequested_mib(&ns) - 2100.0) } });
    let mut profile = adopting("Apply", "RaiseOnly");
    // With the least size beyond what the node has left, any growth asks for more than it could ever give.
    profile["spec"]["memory"] = json!({ "min": "4Gi", "max": "8Gi" });
    ns.apply(&profile);
    let resources = |memory| json!({ "requests": { "memory": memory }, "limits": { "memory": memory } });
    let mut first = plain_pod("worker-0", "trap climb 90 12 sleep 600", resources("100Mi"));
    let helper = json!({ "name": "ballast", "image": "localhost/workload:dev", "args": ["trap", "sleep", "600"], "resources": ballast });
    first["spec"]["containers"].as_array_mut().unwrap().push(helper);
    ns.apply(&first);
    (1..8).for_each(|rank| ns.apply(&plain_pod(&format!("worker-{rank}"), "trap sleep 600", resources("64Mi"))));

    ns.event("ResizeTakenBack");
    assert_says(ns.kubectl("events --for pod/worker-0"), "Infeasible");
    let pods = ns.list("pods");
    assert!(
        pods.len() == 8
            && pods
                .iter()
                .all(|pod| pod["status"]["phase"] == "Running" && pod["metadata"]["deletionTimestamp"].is_null())
    );
    assert_eq!(mib(&pods[0], "limits"), 100.0);
}

#[test]
#[ignore = "needs a cluster"]
fn a_real_run_preempts_a_placeholder_and_starts() {
    let ns = Namespace::alone();
    let half_mib = (unrequested_mib(&ns) / 2.0).floor() - 10.0;
    ns.apply(&plan_for_steady_runs(&ns, half_mib));
    until_placeholders(&ns, 2);
    assert_eq!(outcomes(&ns.complete(&job("hold 10", "1Gi", json!({ "profile": "other" })))), ["succeeded"]);
    assert_says(ns.event("Preempted"), "Preempted by");
}

#[test]
#[ignore = "needs a cluster"]
fn the_real_nodes_score_rises_under_load() {
    let (ns, _policy) = (Namespace::alone(), ClusterWide("loadpolicy/real".into()));
    ns.apply(&policy("real", json!({ "interval": "1s" })));
    once_ready(&ns, "loadpolicy/real", "Recommending");
    let load = || ns.get("loadpolicy/real")["status"]["nodes"][0]["loadPercent"].as_u64().unwrap();
    let quiet = until("it is quiet", || Some(load()).filter(|&load| load < 25));
    let cores = std::thread::available_parallelism().unwrap();
    ns.apply(&plain_pod("busy", &format!("trap spin {cores} 600"), json!({})));
    let busy = until("it rises", || Some(load()).filter(|&load| load >= quiet + 15));
    println!("from {quiet}% to {busy}%; {}", ns.get("loadpolicy/real")["status"]);
    ns.kubectl("delete pod busy");
}
