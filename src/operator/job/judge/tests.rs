use serde_json::{Value, from_value, json};

use super::*;
use crate::operator::job::fixtures::{Fixture, at, merged};

/// A pod whose container ran from second 10 to 50.
fn ended(exit_code: i32, reason: &str) -> Value {
    let end = json!({ "exitCode": exit_code, "reason": reason, "startedAt": at(10), "finishedAt": at(50) });
    pod(if exit_code == 0 { "Succeeded" } else { "Failed" }, json!({ "terminated": end }))
}

fn running() -> Value {
    pod("Running", json!({ "running": { "startedAt": at(10) } }))
}

fn pod(phase: &str, state: Value) -> Value {
    let scheduled = json!({ "type": "PodScheduled", "status": "True", "lastTransitionTime": at(1) });
    let status =
        json!({ "phase": phase, "conditions": [scheduled], "containerStatuses": [{ "name": "sim", "state": state }] });
    json!({ "metadata": { "uid": "u" }, "status": status })
}

fn deleted(second: i64, grace: i64, mut pod: Value) -> Value {
    pod["metadata"] = json!({ "deletionTimestamp": at(second + grace), "deletionGracePeriodSeconds": grace });
    pod
}

fn evicted(second: i64, pod: Value) -> Value {
    let target =
        json!({ "type": "DisruptionTarget", "status": "True", "reason": "Evicted", "lastTransitionTime": at(second) });
    with(json!({ "conditions": [target] }), deleted(second, 30, pod))
}

fn with(status: Value, mut pod: Value) -> Value {
    pod["status"] = merged(pod["status"].take(), status);
    pod
}

fn saying(message: &str, mut pod: Value) -> Value {
    pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"] = json!(message);
    pod
}

fn job(condition: &str) -> Value {
    json!({ "status": { "conditions": [{ "type": condition, "status": "True" }] } })
}

fn progress(ranks: u32, job: Value, pods: &[Value], second: i64) -> String {
    let fixture = Fixture::new(json!({ "ranks": { "min": ranks } }));
    let pods = pods.iter().map(|pod| from_value(pod.clone()).unwrap()).collect();
    let seen = Seen { job: from_value(job).unwrap(), pods, refusal: None };
    match judge(&fixture.first_attempt(), &seen, &fixture.spec, at(second)) {
        Progress::Ended(verdict, _) => format!("{verdict:?}"),
        progress => format!("{progress:?}"),
    }
}

#[test]
fn one_pod_is_judged_by_what_it_shows() {
    let (success, killed) = (|| ended(0, "Completed"), || ended(137, "Error"));
    let reported = |more| saying(&format!("simsize-report runtime_seconds=1{more}"), success());
    let sidecar_failed = json!({ "phase": "Failed", "initContainerStatuses": [{ "name": "fetch", "state": { "terminated": { "exitCode": 137, "reason": "OOMKilled" } } }] });
    let rejected = json!({ "phase": "Failed", "reason": "OutOfmemory", "containerStatuses": [] });
    for (claim, pod, job, verdict) in [
        ("exit 0", success(), job("Complete"), "Succeeded"),
        ("OOMKilled with exit 0", ended(0, "OOMKilled"), job("Complete"), "OomKilled"),
        (
            "an OOM that only the launcher saw",
            saying("simsize-report runtime_seconds=1 oom_killed=1", killed()),
            job(""),
            "OomKilled",
        ),
        (
            "too little to start in",
            saying("container init was OOM-killed", ended(128, "StartError")),
            job(""),
            "OomKilled",
        ),
        ("a plain kill", killed(), job("Failed"), "Failed { why: \"exit code 137\", was_killed: true"),
        (
            "another container's OOM",
            with(sidecar_failed, pod("", json!({}))),
            job(""),
            "Failed { why: \"container fetch: it was killed",
        ),
        (
            "its own storage limit",
            with(json!({ "reason": "Evicted" }), killed()),
            job(""),
            "Failed { why: \"it was evicted",
        ),
        ("node pressure", with(json!({ "reason": "Evicted" }), evicted(55, killed())), job(""), "Disrupted"),
        ("an eviction whose handler exits 0", evicted(45, success()), job("Complete"), "Disrupted(\"Evicted"),
        ("an eviction after the end", evicted(70, success()), job("Complete"), "Succeeded"),
        ("a deletion under way", deleted(45, 30, running()), job(""), "Disrupted"),
        ("a deletion whose handler exits 0", deleted(51, 0, success()), job("Failed"), "Disrupted"),
        ("the same where the Job missed it", deleted(51, 0, reported(" terminated=1")), job("Complete"), "Disrupted"),
        ("the same with no launcher to say", deleted(51, 0, success()), job("Complete"), "Disrupted"),
        ("a deletion just after the end", deleted(51, 0, reported("")), job("Complete"), "Succeeded"),
        ("the same before the Job has said", deleted(51, 0, reported("")), job(""), "Running"),
        ("the same with the Job gone", deleted(51, 0, reported("")), Value::Null, "Disrupted"),
        ("a deletion long after the end", deleted(70, 0, success()), Value::Null, "Succeeded"),
        ("a lost container", ended(137, "ContainerStatusUnknown"), job(""), "Disrupted"),
        ("a kubelet with no room", with(rejected, running()), job("Failed"), "NeverStarted"),
        ("other containers still running", with(json!({ "phase": "Running" }), success()), job(""), "Running"),
    ] {
        let judged = progress(1, job, &[pod], 80);
        assert!(judged.starts_with(verdict), "{claim}: {judged}");
    }
}

#[test]
fn ranks_end_as_a_whole() {
    let (success, failure) = (|| ended(0, "Completed"), || ended(1, "Error"));
    for (claim, pods, second, verdict) in [
        ("both succeed", vec![success(), success()], 60, "Succeeded"),
        ("one runs on", vec![success(), running()], 60, "Running"),
        ("a worker's OOM fails mpirun", vec![failure(), deleted(51, 0, ended(0, "OOMKilled"))], 60, "OomKilled"),
        ("a worker's eviction fails mpirun", vec![failure(), evicted(49, success())], 60, "Disrupted"),
        ("a failure takes its peer down", vec![failure(), deleted(52, 0, ended(137, "Error"))], 60, "Failed"),
        ("a peer may yet show an OOM", vec![failure(), running()], 60, "Running"),
        ("but not for ever", vec![failure(), running()], 100, "Failed"),
        ("one of two is not a start", vec![running()], 60, "Starting"),
        ("nor is it waited for for ever", vec![running()], 601, "NeverStarted"),
    ] {
        let judged = progress(2, job(""), &pods, second);
        assert!(judged.starts_with(verdict), "{claim}: {judged}");
    }
}

#[test]
fn missing_evidence_is_a_disruption() {
    assert!(progress(1, job("Complete"), &[], 60).starts_with("Disrupted"));
}

#[test]
fn time_in_a_queue_does_not_count_against_the_start_timeout() {
    assert!(progress(1, json!({ "spec": { "suspend": true, "template": {} } }), &[], 9000).contains("Queued"));
    assert!(progress(1, json!({ "status": { "startTime": at(8999) } }), &[], 9000).starts_with("Starting"));
}
