//! Two replicas, and everything that can befall them.

use std::fs;

use itertools::Itertools;
use jiff::Timestamp;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::*;

const WRITES: &str = r#"simsize_api_requests_total{access="write"}"#;

/// A second replica, until this is dropped.
struct Pair;

impl Pair {
    fn new() -> Self {
        scale(2);
        Self
    }

    fn follower(&self) -> String {
        let (leader, pods) = (leader(), system("get pods -l app.kubernetes.io/component=operator -o name"));
        pods.lines().map(|pod| pod.replace("pod/", "")).find(|pod| *pod != leader).unwrap()
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        scale(1);
    }
}

fn scale(replicas: usize) {
    system(&format!("scale deployment/simsize --replicas {replicas}"));
    system("rollout status deployment/simsize --timeout 2m");
    let pods = || system("get pods -l app.kubernetes.io/component=operator -o name").lines().count();
    until("no other is left", || (pods() == replicas).then_some(()));
}

/// Signals the process of one of the operator's pods, if it runs. Kubernetes itself only ever asks politely.
fn signal(pod: &str, signal: Signal) {
    let own_argument = format!("\0--pod-name={pod}\0");
    for process in fs::read_dir("/proc").unwrap().flatten() {
        if fs::read_to_string(process.path().join("cmdline")).is_ok_and(|line| line.contains(&own_argument)) {
            kill_process(Pid::from_raw(process.file_name().to_str().unwrap().parse().unwrap()).unwrap(), signal)
                .unwrap();
        }
    }
}

fn lease_time(field: &str) -> Timestamp {
    system(&format!("get lease simsize -o jsonpath={{.spec.{field}}}")).parse().unwrap()
}

#[test]
#[ignore = "needs a cluster"]
fn a_leader_that_cannot_renew_stops_writing_and_the_other_takes_over() {
    let (ns, pair) = (Namespace::alone(), Pair::new());
    ns.apply(&adopting("Apply", "RaiseOnly"));
    let rows: String = (1..=30).map(|mib| format!("{mib}0,{mib}0Mi\n")).collect();
    ns.try_simsize("history import sim -", &format!("hold,peak_memory_bytes\n{rows}")).unwrap();
    let pod = plain_pod("sim", "hold 100", json!({ "requests": { "memory": "1Gi" } }));
    let (first, second) = (leader(), pair.follower());

    signal(&first, Signal::STOP);
    let last_renewal = lease_time("renewTime");
    until("the other leads", || (leader() == second).then_some(()));
    let seconds = lease_time("acquireTime").duration_since(last_renewal).as_secs_f64();
    let job_named = |name: &str| json!({ "kind": "SimulationJob", "apiVersion": "simsize.dev/v1alpha1", "metadata": { "name": name }, "spec": job("sleep 0", "32Mi", json!({}))["spec"] });
    ns.apply(&job_named("meanwhile"));
    signal(&first, Signal::CONT);
    let writes = metric(&first, WRITES);
    println!("the Lease changed hands {seconds:.1} s after its last renewal");
    assert!((15.0..20.0).contains(&seconds));
    assert_eq!((ns.ended("meanwhile")["phase"].take(), ns.list("jobs").len()), (json!("Succeeded"), 1));
    assert_eq!((metric(&first, "simsize_leader"), metric(&first, WRITES)), (Some(0.0), writes));

    // With the leader out of the Service, only the follower can answer.
    system(&format!("label pod {first} follower=true"));
    let select =
        |value| system(&format!(r#"patch service simsize -p {{"spec":{{"selector":{{"follower":{value}}}}}}}"#));
    select(r#""true""#);
    // The API server keeps its connection to a pod for as long as that lives.
    signal(&second, Signal::KILL);
    let reviews = || metric(&first, "simsize_admission_duration_seconds_count");
    let before = reviews();
    ns.until_sized(&pod);
    select("null");
    assert!(reviews() > before);

    let binding: Value = system("get rolebinding simsize -o json").parse().unwrap();
    system("rollout status deployment/simsize --timeout 2m");
    let holder = leader();
    system(r#"patch rolebinding simsize -p {"subjects":null}"#);
    until("it has stopped", || metric(&holder, "simsize_leader").filter(|&leads| leads == 0.0));
    ns.apply(&job_named("unled"));
    let (diagnosis, status) = (failed_checks(), ns.get("sj/unled")["status"].take());
    system(&format!("patch rolebinding simsize -p {}", json!({ "subjects": binding["subjects"] })));
    assert_says(diagnosis, "may not get leases, create leases, update leases");
    assert_eq!((status, ns.ended("unled")["phase"].take()), (Value::Null, json!("Succeeded")));
}

#[derive(Debug, Clone, Copy)]
enum Fault {
    KillLeader,
    DeleteLeader,
    DeleteFollower,
    RestartApiServer,
    RestartPrometheus,
    DeletePod,
    EvictPod,
}

fn inflict(fault: Fault, ns: &Namespace, pair: &Pair) {
    let running = || {
        let pods = || ns.list("pods --field-selector status.phase=Running --sort-by .metadata.creationTimestamp");
        until("a pod runs", || Some(pods().pop()?["metadata"]["name"].as_str()?.to_owned()))
    };
    match fault {
        Fault::KillLeader => signal(&leader(), Signal::KILL),
        Fault::DeleteLeader => drop(system(&format!("delete pod {} --ignore-not-found", leader()))),
        Fault::DeleteFollower => drop(system(&format!("delete pod {} --ignore-not-found", pair.follower()))),
        Fault::RestartApiServer => {
            run("./dev", &["restart-api"], "").unwrap();
            until("it is back", || run("kubectl", &["get", "--raw", "/readyz"], "").ok());
        }
        Fault::RestartPrometheus => drop(system("delete pods -l app.kubernetes.io/component=prometheus --wait=false")),
        Fault::DeletePod => drop(ns.kubectl(&format!("delete pod {} --wait=false --ignore-not-found", running()))),
        Fault::EvictPod => ns.evict(&running()),
    }
}

#[test]
#[ignore = "needs a cluster"]
fn through_every_fault_each_of_two_hundred_runs_ends_once_with_one_record() {
    use Fault::*;
    let (ns, pair) = (Namespace::alone(), Pair::new());
    let sweep = json!({ "grid": [{ "name": "number", "range": { "from": 1, "to": 200 } }] });
    let spec = json!({ "sweep": sweep, "parallelism": { "max": 12 }, "retries": 0 });
    ns.apply(&by_entry_point(job("print $(number) sleep 3", "64Mi", spec)));

    let twice = [KillLeader, DeleteLeader, DeletePod, EvictPod].repeat(2);
    let mut faults = [twice, vec![DeleteFollower, RestartApiServer, RestartPrometheus]].concat();
    faults.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    for (fault, done) in faults.into_iter().zip((10..).step_by(15)) {
        ns.once("the sweep goes on", |job| job["status"]["runs"]["succeeded"].as_u64() >= Some(done));
        inflict(fault, &ns, &pair);
    }

    let history = ns.succeeded();
    println!("{:?}", outcomes(&history).into_iter().counts());
    assert!(history.iter().map(|record| record.text("id")).all_unique());
    let by_run = history.iter().into_group_map_by(|record| record.number("number") as u32);
    assert!(by_run.keys().copied().sorted().eq(1..=200));
    for attempts in by_run.values() {
        let (last, earlier) = attempts.split_last().unwrap();
        assert!(
            last.text("outcome") == "succeeded" && earlier.iter().all(|it| it.text("outcome") == "disrupted"),
            "{attempts:?}"
        );
    }
    assert!(history.len() > 200, "no fault hit a run");
    until("no pod is held", || (!ns.get("pods").to_string().contains("simsize.dev/record")).then_some(()));
    system("rollout status deployment/simsize-prometheus --timeout 2m");
}
