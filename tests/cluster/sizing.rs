//! The sizes that runs are given.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::*;

fn resources(pod: &Value) -> &Value {
    &pod["spec"]["containers"][0]["resources"]
}

#[test]
#[ignore = "needs a cluster"]
fn a_template_far_too_small_loses_no_run_and_later_runs_avoid_the_oom() {
    let ns = Namespace::new();
    let sweep = json!({ "grid": [{ "name": "mib", "range": { "from": 100, "to": 210, "step": 10 } }] });
    ns.complete(&job("hold $(mib)", "16Mi", json!({ "sweep": sweep, "parallelism": { "max": 1 }, "retries": 0 })));
    let retried = ns.runs("sim").iter().filter(|run| run["attempts"] != 1).count();
    println!("{retried} of 12 runs met an OOM");
    assert_eq!(retried, 1);
}

#[test]
#[ignore = "needs a cluster"]
fn a_run_that_needs_more_than_the_maximum_fails_for_that_and_the_rest_finish() {
    let ns = Namespace::new();
    ns.apply(&profile(json!({ "memory": { "max": "100Mi" } })));
    ns.apply(&job("hold $(mib)", "64Mi", json!({ "sweep": grid("mib", [10, 20, 200]) })));
    let status = ns.ended("sim");
    assert_eq!((&status["runs"]["succeeded"], &status["runs"]["failed"]), (&json!(2), &json!(1)));
    let why = "run 2: killed for memory at 100 MiB: it needs more memory than the profile's max allows";
    assert_says(&ns.once_condition("Failed", "True")["message"], why);
    assert!(ns.history("sim").iter().all(|record| record.given_mib() <= 100.0));
}

#[test]
#[ignore = "needs a cluster"]
fn a_heap_that_fills_any_limit_does_not_ratchet_sizes_up() {
    let ns = Namespace::new();
    let history =
        ns.complete(&job("fill 90", "128Mi", json!({ "sweep": { "repeats": 14 }, "parallelism": { "max": 2 } })));
    let given = history.iter().map(Record::given_mib).collect_vec();
    assert!(given.len() == 14 && given.iter().all(|&mib| mib <= 128.0), "{given:?}");
}

#[test]
#[ignore = "needs a cluster"]
fn the_cpu_request_follows_use_within_the_limit_range_and_each_pod_says_why() {
    let ns = Namespace::new();
    ns.apply_core(
        "LimitRange",
        "spec",
        json!({ "limits": [{ "type": "Container", "min": { "cpu": "330m", "memory": "48Mi" } }] }),
    );
    let mut job = job("sleep 3", "24Mi", json!({ "sweep": { "repeats": 4 }, "parallelism": { "max": 1 } }));
    container(&mut job)["resources"]["requests"]["cpu"] = json!("400m");
    ns.complete(&job);

    let pods = ns.list("pods --sort-by .metadata.creationTimestamp");
    let expected = |cpu| json!({ "requests": { "cpu": cpu, "memory": "48Mi" }, "limits": { "memory": "48Mi" } });
    assert_eq!((resources(&pods[0]), resources(&pods[3])), (&expected("400m"), &expected("330m")));
    let why = &pods[3]["metadata"]["annotations"]["simsize.dev/why"];
    assert_says(why, "memory 48 MiB: ");
    assert_says(why, "cpu 0.33: follows the use of recent runs");
}

#[test]
#[ignore = "needs a cluster"]
fn a_guaranteed_pod_stays_guaranteed_and_throttled_use_trims_nothing() {
    let ns = Namespace::new();
    let mut job = job("spin 1 1", "32Mi", json!({ "sweep": { "repeats": 4 }, "parallelism": { "max": 1 } }));
    container(&mut job)["resources"] = json!({ "limits": { "cpu": "100m", "memory": "32Mi" } });
    let history = ns.complete(&job);
    assert!(history.iter().all(|record| record.number("observed_cpu_cores") < 0.2));
    for pod in ns.list("pods") {
        assert_eq!(
            (&pod["status"]["qosClass"], &resources(&pod)["requests"]["cpu"]),
            (&json!("Guaranteed"), &json!("100m"))
        );
    }
}
