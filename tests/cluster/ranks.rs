//! Runs of several pods.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn lammps_runs_as_one_mpi_job_across_two_restricted_pods() {
    let ns = Namespace::new();
    ns.kubectl(&format!("label namespace {} pod-security.kubernetes.io/enforce=restricted", ns.name));
    let history = ns.complete(&examples("lammps-mpi")[0]);
    assert_eq!((outcomes(&history), history[0].number("ranks")), (vec!["succeeded"], 2.0));
    assert!(history[0].peak_mib() > 10.0);
    assert_says(ns.logs("batch.kubernetes.io/job-completion-index=0"), "on 2 procs for 100 steps");
}

#[test]
#[ignore = "needs a cluster"]
fn a_worker_killed_for_memory_makes_the_run_an_oom_that_is_retried_larger() {
    let ns = Namespace::new();
    let mut job = job("", "96Mi", json!({ "ranks": { "min": 2 }, "retries": 0 }));
    let only_the_worker_grows = "[ $OMPI_COMM_WORLD_RANK = 0 ] || dd if=/dev/zero of=/dev/null bs=100M count=1";
    container(&mut job)["image"] = json!("localhost/lammps:dev");
    container(&mut job)["command"] = json!(["mpirun", "sh", "-c", only_the_worker_grows]);
    let history = ns.complete(&job);
    assert_eq!(outcomes(&history), ["oom", "succeeded"]);
    assert!(history[1].peak_mib() > 100.0, "the run is measured by its largest pod");
}

#[test]
#[ignore = "needs a cluster"]
fn peers_each_run_the_command_and_know_each_other() {
    let ns = Namespace::new();
    let steps = "print $(SIMSIZE_RANK)/$(SIMSIZE_RANKS)/$(SIMSIZE_HOSTS) shm 70 sleep $(SIMSIZE_RANK)";
    let history = ns.complete(&job(steps, "128Mi", json!({ "ranks": { "min": 2, "mode": "Peers" } })));
    assert!(history[0].number("runtime_seconds") >= 1.0, "rank 0's end does not cut its peer short");
    let job = &ns.list("jobs")[0];
    let (name, domain) = (job["metadata"]["name"].as_str(), job["spec"]["template"]["spec"]["subdomain"].as_str());
    let host = |rank| format!("{}-{rank}.{}:1", name.unwrap(), domain.unwrap());
    assert_eq!(ns.logs("batch.kubernetes.io/job-completion-index=1"), format!("1/2/{},{}\n", host(0), host(1)));
}

#[test]
#[ignore = "needs a cluster"]
fn one_failed_rank_fails_the_run() {
    let ns = Namespace::new();
    let spec = json!({ "ranks": { "min": 2, "mode": "Peers" }, "retries": 0 });
    ns.apply(&script("[ $(SIMSIZE_RANK) = 0 ] && sleep 600; exit 4", spec));
    assert_eq!(ns.ended("sim")["failures"], json!(["run 0: exit code 4"]));
}

#[test]
#[ignore = "needs a cluster"]
fn with_quota_for_one_pod_of_two_the_run_lets_go_and_later_starts_whole() {
    let ns = Namespace::new();
    ns.apply_core("ResourceQuota", "spec", json!({ "hard": { "pods": 1 } }));
    let spec = |timeout| json!({ "ranks": { "min": 2, "mode": "Peers" }, "startTimeout": timeout, "retries": 0 });
    ns.apply(&job("print ran", "32Mi", spec("10s")));
    assert_says(&ns.once_condition("Blocked", "True")["message"], "quota");
    ns.event("NotStarted");
    until("it has let go", || ns.list("pods -l simsize.dev/attempt=1").is_empty().then_some(()));
    ns.kubectl("delete resourcequota sim");
    assert_eq!(outcomes(&ns.complete(&job("print ran", "32Mi", spec("30s")))), ["succeeded"]);
}
