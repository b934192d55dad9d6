//! Workers, scaled and sized by a SimulationPool.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

/// Serves the gauge `tasks`, which is `high` for the first 4 s of every `period` seconds, and else `low`.
pub fn queue(ns: &Namespace, high: u32, low: u32, period: u32) {
    let mut pod = plain_pod("queue", &format!("trap gauge 9100 {high} {low} 4 {period}"), json!({}));
    pod["metadata"] = json!({ "name": "queue", "labels": { "simsize.dev/scrape": "true" } });
    pod["spec"]["containers"][0]["ports"] = json!([{ "name": "metrics", "containerPort": 9100 }]);
    ns.apply(&pod);
}

pub fn workers(ns: &Namespace, replicas: u32, steps: &str, resources: Value) {
    let mut template = plain_pod("", steps, resources);
    template["spec"]["restartPolicy"] = json!("Always");
    let template = json!({ "metadata": { "labels": { "app": "sim" } }, "spec": template["spec"] });
    let spec = json!({ "replicas": replicas, "selector": { "matchLabels": { "app": "sim" } }, "template": template });
    ns.apply(&json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "sim" }, "spec": spec }));
}

pub fn pool(name: &str, more: Value) -> Value {
    let mut pool = examples("pool").remove(0);
    let target = json!({ "apiVersion": "apps/v1", "kind": "Deployment", "name": "sim" });
    let demand = json!({ "metric": "tasks", "perReplica": 4 });
    pool["metadata"]["name"] = json!(name);
    pool["spec"] = json!({ "targetRef": target, "replicas": { "min": 0, "max": 3 }, "demand": demand, "interval": "1s", "leadTime": "1s" });
    pool["spec"].as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    pool
}

pub fn replicas(ns: &Namespace) -> u64 {
    ns.get("deployment/sim")["spec"]["replicas"].as_u64().unwrap()
}

#[track_caller]
pub fn once(ns: &Namespace, name: &str, type_: &str, reason: &str) -> Value {
    until(reason, || Some(ns.get(&format!("pool/{name}"))).filter(|pool| condition(pool, type_)["reason"] == reason))
}

pub fn small() -> Value {
    json!({ "requests": { "cpu": "50m", "memory": "16Mi" } })
}

#[test]
#[ignore = "needs a cluster"]
fn an_empty_queue_takes_the_idle_workers_and_leaves_those_mid_task() {
    let ns = Namespace::new();
    // The oldest pod would go last, and only it stays idle: the others start later than this.
    let busy_from = jiff::Timestamp::now().as_second() + 8;
    let script = format!("trap exit TERM; [ $(date +%s) -gt {busy_from} ] && while :; do :; done; sleep 600 & wait");
    workers(&ns, 0, "", json!({ "requests": { "cpu": "30m" }, "limits": { "cpu": "50m" } }));
    let container = json!({ "name": "sim", "image": "localhost/busybox:dev", "command": ["sh", "-c", script] });
    let patch = json!({ "spec": { "replicas": 1, "template": { "spec": { "containers": [container] } } } });
    ns.run("kubectl", "patch deployment sim --patch-file /dev/stdin", &patch.to_string()).unwrap();
    queue(&ns, 0, 0, 60);
    let names = || -> Vec<_> {
        let living =
            ns.list("pods -l app=sim").into_iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null());
        living.map(|pod| pod["metadata"]["name"].clone()).collect()
    };
    let idle = until("the first runs", || names().pop());
    until("the others would be busy", || (jiff::Timestamp::now().as_second() > busy_from).then_some(()));
    ns.kubectl("scale deployment sim --replicas 3");
    ns.kubectl("rollout status deployment sim --timeout 2m");
    let mut busy = names();
    busy.retain(|name| *name != idle);

    ns.apply(&pool("sim", json!({})));
    ns.event("ScaledDown");
    sleep(Duration::from_secs(12));
    assert_eq!((replicas(&ns), names()), (2, busy));
    ns.kubectl("delete pool sim");
    sleep(Duration::from_secs(2));
    assert_eq!(replicas(&ns), 2, "deleting a pool leaves its target as it is");
}

#[test]
#[ignore = "needs a cluster"]
fn pending_replicas_count_as_coming_and_a_metric_that_goes_missing_holds_them() {
    let ns = Namespace::new();
    workers(&ns, 0, "trap sleep 600", json!({ "requests": { "cpu": "9999" } }));
    queue(&ns, 3, 3, 60);
    ns.apply(&pool(
        "sim",
        json!({ "replicas": { "min": 0, "max": 20 }, "demand": { "metric": "tasks", "perReplica": 1 } }),
    ));
    ns.event("ScaledUp");
    sleep(Duration::from_secs(5));
    assert_eq!((replicas(&ns), &ns.get("pool/sim")["status"]["readyReplicas"]), (3, &json!(0)));

    ns.kubectl("delete pod queue");
    once(&ns, "sim", "Measuring", "NoSamples");
    sleep(Duration::from_secs(12));
    assert_eq!(replicas(&ns), 3);
}

#[test]
#[ignore = "needs a cluster"]
fn another_scaler_is_a_conflict_and_recommend_publishes_a_metric_for_it_instead() {
    let ns = Namespace::new();
    workers(&ns, 1, "trap sleep 600", small());
    queue(&ns, 32, 32, 60);
    let range = json!({ "min": 1, "max": 10 });
    ns.kubectl("autoscale deployment sim --min 1 --max 1");
    ns.apply(&pool("first", json!({ "replicas": range })));
    assert_says(
        condition(&once(&ns, "first", "Ready", "Conflict"), "Ready"),
        "HorizontalPodAutoscaler sim scales Deployment sim",
    );

    ns.apply(&pool("first", json!({ "replicas": range, "mode": "Recommend" })));
    let line = format!(r#"simsize_pool_desired_replicas{{pool_namespace="{}",pool="first"}}"#, ns.name);
    until("it is published", || metric(&leader(), &line).filter(|&replicas| replicas == 8.0));
    assert_eq!(replicas(&ns), 1);

    ns.kubectl("delete hpa sim");
    ns.apply(&pool("second", json!({ "replicas": { "max": 1 } })));
    ns.apply(&pool("third", json!({})));
    assert_says(condition(&once(&ns, "third", "Ready", "Conflict"), "Ready"), "SimulationPool second");
    once(&ns, "second", "Blocked", "AtMaximum");
    assert_eq!(replicas(&ns), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn no_name_or_label_reaches_another_namespace_and_a_bad_target_is_named() {
    let (ns, other) = Namespace::pair();
    queue(&other, 5, 5, 60);
    for each in [&ns, &other] {
        workers(each, 0, "trap sleep 600", small());
    }
    other.apply(&pool("sim", json!({ "mode": "Recommend" })));
    until("its own namespace sees it", || (other.get("pool/sim")["status"]["demand"] == 5).then_some(()));

    let reading = |metric: &str, labels: Value| {
        pool("sim", json!({ "mode": "Recommend", "demand": { "metric": metric, "labels": labels, "perReplica": 1 } }))
    };
    let verdict = |pool: &Value| {
        ns.apply(pool);
        let is_current = |pool: &Value| pool["status"]["observedGeneration"] == pool["metadata"]["generation"];
        let pool = until("it is judged", || Some(ns.get("pool/sim")).filter(is_current));
        ["Ready", "Measuring"].iter().map(|type_| condition(&pool, type_)).find(|it| it["status"] == "False").unwrap()["reason"].clone()
    };
    assert_says(ns.try_apply(&reading("tasks or tasks", json!({}))).unwrap_err(), "spec.demand.metric");
    for labels in [json!({}), json!({ "namespace": other.name }), json!({ "a": r#""} or tasks or {a=""# })] {
        assert_eq!(verdict(&reading("tasks", labels)), "NoSamples");
    }
    assert_eq!(verdict(&reading("tasks", json!({ r#"a=""} or tasks or {a"#: "" }))), "InvalidSpec");
    for (version, kind, reason) in [
        ("apps/v1", "StatefulSet", "TargetNotFound"),
        ("batch/v1", "Job", "InvalidTarget"),
        ("no.such/v1", "Thing", "InvalidTarget"),
    ] {
        assert_eq!(
            verdict(&pool("sim", json!({ "targetRef": { "apiVersion": version, "kind": kind, "name": "sim" } }))),
            reason
        );
    }
    assert_says(ns.try_apply(&pool("sim", json!({ "demand": {} }))).unwrap_err(), "min: 0 needs demand.metric");
    ns.run("kubectl", "apply --dry-run=server -f examples/pool.yaml", "").unwrap();
}

#[test]
#[ignore = "needs a cluster"]
fn saturated_cpu_adds_replicas() {
    let ns = Namespace::new();
    workers(&ns, 1, "trap spin 1 600", json!({ "requests": { "cpu": "30m" }, "limits": { "cpu": "30m" } }));
    ns.apply(&pool("sim", json!({ "replicas": { "max": 3 }, "demand": {}, "leadTime": null })));
    until("it is at its maximum", || (replicas(&ns) == 3).then_some(()));
    once(&ns, "sim", "Measuring", "Measuring");
}

#[test]
#[ignore = "needs a cluster"]
fn requests_follow_use_in_place_and_in_new_pods_with_no_rollout() {
    let ns = Namespace::new();
    workers(&ns, 1, "trap hold 40 climb 1 600", json!({ "requests": { "cpu": "200m", "memory": "512Mi" } }));
    queue(&ns, 1, 1, 60);
    let resources = json!({ "cpu": { "min": "30m" }, "memory": { "max": "1Gi" } });
    ns.apply(&pool("sim", json!({ "replicas": { "max": 3 }, "resources": resources })));
    let held = |pod: &Value| pod["status"]["containerStatuses"][0]["resources"]["requests"].clone();
    let pod = until("it is resized", || ns.list("pods -l app=sim").pop().filter(|pod| held(pod)["cpu"] == "30m"));
    assert!((48.0..60.0).contains(&mib(&pod, "requests")), "{}", held(&pod));
    assert_eq!(pod["status"]["containerStatuses"][0]["restartCount"], 0);

    let new = ns.until_sized(&plain_pod("new", "sleep 1", json!({ "requests": { "cpu": "200m", "memory": "512Mi" } })));
    assert_eq!(new["spec"]["containers"][0]["resources"], pod["spec"]["containers"][0]["resources"]);
    assert_eq!((ns.list("replicasets").len(), replicas(&ns)), (1, 1));
}
