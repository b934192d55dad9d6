//! Groups of runs and their placeholders, and the weighing of nodes.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

/// A plan for a profile that has had two runs of this size at all times, up to two minutes from now.
pub fn plan_for_steady_runs(ns: &Namespace, mib: f64) -> Value {
    let end = |run: i64| Timestamp::now() + SignedDuration::from_secs(120 - 20 * (run / 2));
    let rows: String = (0..40).map(|run| format!("0.05,{mib}Mi,19,{}\n", end(run))).collect();
    ns.try_simsize("history import sim -", &format!("cpus,peak_memory_bytes,runtime_seconds,finished_at\n{rows}"))
        .unwrap();
    let mut plan = examples("capacity-plan").remove(0);
    (plan["spec"]["horizon"], plan["spec"]["warm"]["limits"]) = (json!("20s"), json!({ "cpu": 1 }));
    plan
}

pub fn until_placeholders(ns: &Namespace, count: usize) {
    let running = || ns.list("pods -l simsize.dev/group --field-selector status.phase=Running").len();
    until("the placeholders are as planned", || (running() == count).then_some(()));
}

#[track_caller]
pub fn once_ready(ns: &Namespace, object: &str, reason: &str) -> Value {
    until(reason, || Some(ns.get(object)).filter(|it| condition(it, "Ready")["reason"] == reason))
}

#[test]
#[ignore = "needs a cluster"]
fn placeholders_follow_demand_within_the_limits_and_go_with_their_plan() {
    let ns = Namespace::new();
    ns.kubectl(&format!("label namespace {} pod-security.kubernetes.io/enforce=restricted", ns.name));
    ns.apply(&examples("capacity-plan").remove(0));
    once_ready(&ns, "capacityplan/sims", "TooFewRuns");
    let mut plan = plan_for_steady_runs(&ns, 32.0);
    ns.apply(&plan);
    until_placeholders(&ns, 2);
    let group = ns.get("capacityplan/sims")["status"]["groups"][0].take();
    assert_eq!([&group["name"], &group["cpu"], &group["memory"], &group["length"]], ["g1", "0.05", "32Mi", "19s"]);

    // Pod Security refuses this sweep's pods, so it keeps two runs started and the rest queued.
    ns.apply(&job("sleep 1", "32Mi", json!({ "sweep": { "repeats": 50 }, "parallelism": { "max": 12 } })));
    until("its runs count", || {
        (ns.get("capacityplan/sims")["status"]["groups"][0]["expectedPods"] == 12).then_some(())
    });
    plan["spec"]["warm"]["limits"] = json!({ "memory": "100Mi" });
    ns.apply(&plan);
    until_placeholders(&ns, 3);

    ns.kubectl("delete capacityplan sims");
    until("they are gone", || (ns.list("deployments").is_empty() && ns.list("pods").is_empty()).then_some(()));
}

#[test]
#[ignore = "needs a cluster"]
fn placeholders_that_could_keep_a_run_out_are_refused_and_removed() {
    let ns = Namespace::new();
    let mut plan = plan_for_steady_runs(&ns, 32.0);
    ns.apply(&plan);
    once_ready(&ns, "capacityplan/sims", "Warming");
    ns.apply_core("ResourceQuota", "spec", json!({ "hard": { "requests.memory": "1Gi" } }));
    assert_says(
        condition(&once_ready(&ns, "capacityplan/sims", "CannotWarm"), "Ready"),
        "would use up ResourceQuota sim",
    );
    assert_eq!(ns.list("deployments"), [Value::Null; 0]);

    plan["spec"]["warm"]["priorityClassName"] = json!("system-cluster-critical");
    ns.apply(&plan);
    until("it is refused", || ns.get("capacityplan/sims").to_string().contains("a value below zero").then_some(()));
}

/// Objects that no namespace holds, which go when this is dropped.
pub struct ClusterWide(pub String);

impl Drop for ClusterWide {
    fn drop(&mut self) {
        run("kubectl", &["delete", "--wait=false"].into_iter().chain(self.0.split(' ')).collect_vec(), "").ok();
    }
}

pub fn policy(name: &str, spec: Value) -> Value {
    json!({ "apiVersion": "simsize.dev/v1alpha1", "kind": "LoadPolicy", "metadata": { "name": name }, "spec": spec })
}

/// A node with no kubelet, which only pods that tolerate its taint are placed on.
fn add_node(ns: &Namespace, name: &str, cores: u32) {
    let (room, now) = (json!({ "cpu": cores, "memory": "64Gi", "pods": 110 }), Timestamp::now());
    let ready = json!({ "type": "Ready", "status": "True", "lastHeartbeatTime": now, "lastTransitionTime": now });
    let node = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": { "name": name, "labels": { "pool": "sim" } },
        "spec": { "taints": [{ "key": "kubeletless", "effect": "NoSchedule" }] },
        "status": { "capacity": room, "allocatable": room, "conditions": [ready] },
    });
    ns.run("kubectl", "create -f -", &node.to_string()).unwrap();
}

#[test]
#[ignore = "needs a cluster"]
fn the_scheduler_places_runs_by_the_weights_until_they_are_stale() {
    let ns = Namespace::new();
    let _objects = ClusterWide("node/large node/busy node/small loadpolicy/sim pod/exporter -n default".into());
    let nodes = [("large", 16, 0.25), ("busy", 16, 0.75), ("small", 8, 0.0)];
    let series = nodes.map(|(node, _, used): (_, _, f64)| {
        format!(
            "node_memory_MemTotal_bytes{{node=\"{node}\"}} 1\nnode_memory_MemAvailable_bytes{{node=\"{node}\"}} {}\n",
            1.0 - used
        )
    });
    let mut exporter = plain_pod("exporter", "", json!({}));
    exporter["metadata"]["labels"] = json!({ "app.kubernetes.io/name": "node-exporter" });
    exporter["spec"]["containers"][0]["args"] = json!(["trap", "serve", "9100", series.concat()]);
    exporter["spec"]["containers"][0]["ports"] = json!([{ "containerPort": 9100 }]);
    run("kubectl", &["apply", "-n", "default", "-f", "-"], &exporter.to_string()).unwrap();
    nodes.iter().for_each(|&(name, cores, _)| add_node(&ns, name, cores));
    // With no kubelet to renew it, a node counts as ready for under a minute.
    let renew = || {
        let beat = json!({ "status": { "conditions": [{ "type": "Ready", "status": "True", "lastHeartbeatTime": Timestamp::now() }] } });
        nodes.map(|(name, ..)| ns.kubectl(&format!("patch node {name} --subresource status -p {beat}")))
    };

    let mut policy = examples("load-policy").remove(0);
    policy["spec"]["interval"] = json!("2s");
    ns.apply(&policy);
    let weighed = || Some(ns.get("loadpolicy/sim")["status"].take()).filter(|status| status["weighedNodes"] == 3);
    let status = until("all are weighed", || (renew(), weighed()).1);
    let weights = status["nodes"].as_array().unwrap().iter().map(|node| format!("{} {}", node["name"], node["weight"]));
    assert_eq!(weights.collect_vec(), [r#""busy" 25"#, r#""large" 75"#, r#""small" 50"#]);
    assert_eq!(status["missingIndexes"].as_array().unwrap().len(), 9);

    // Nothing starts on these nodes, and a sweep keeps eight runs unstarted.
    let sweep = |name: &str, runs: u32| {
        let mut job = job("sleep 1", "32Mi", json!({ "sweep": { "repeats": runs } }));
        job["metadata"]["name"] = json!(name);
        job["spec"]["template"]["spec"]["tolerations"] = json!([{ "key": "kubeletless", "operator": "Exists" }]);
        job["spec"]["template"]["spec"]["nodeSelector"] = json!({ "pool": "sim" });
        ns.apply(&job);
    };
    let placed = |count: usize| {
        let is_placed = |pod: &Value| pod["spec"]["nodeName"].is_string();
        until("they are placed", || {
            (renew(), Some(ns.list("pods")).filter(|pods| pods.len() == count && pods.iter().all(is_placed))).1
        })
    };
    ["a", "b", "c"].into_iter().for_each(|name| sweep(name, 6));
    let counts = placed(18).into_iter().map(|pod| pod["spec"]["nodeName"].as_str().unwrap().to_owned()).counts();
    println!("placed {counts:?}");
    assert!(
        [("large", 9), ("small", 6), ("busy", 3)].iter().all(|&(node, share)| counts[node].abs_diff(share) <= 1),
        "{counts:?}"
    );

    run("kubectl", &["delete", "pod", "exporter", "-n", "default"], "").unwrap();
    once_ready(&ns, "loadpolicy/sim", "NoSamples");
    std::thread::sleep(std::time::Duration::from_secs(6));
    sweep("late", 1);
    assert_eq!(placed(19).iter().filter(|pod| pod["spec"]["affinity"].is_null()).count(), 1);
    ns.kubectl("delete sj --all");
    ns.kubectl("delete pods --all --force --wait=false");
}

#[test]
#[ignore = "needs a cluster"]
fn inconsistent_judgements_are_refused_with_the_worst_pair() {
    let (ns, _policy) = (Namespace::new(), ClusterWide("loadpolicy/muddled".into()));
    let judgements = json!([{ "expert": "ops", "more": "NetworkIo", "less": "Cpu", "times": 9 }]);
    ns.apply(&policy("muddled", json!({ "judgements": judgements })));
    assert_says(
        condition(&once_ready(&ns, "loadpolicy/muddled", "BadJudgements"), "Ready"),
        "worst pair is NetworkIo over Cpu",
    );
}
