//! Every way for an attempt to end, and what follows it.

use serde_json::json;

use crate::support::*;

/// The first attempt waits to be ended from outside, and the second ends at once.
const WAIT_THE_FIRST_TIME: &str = "[ $(SIMSIZE_ATTEMPT) -gt 1 ] || { sleep 600 & wait; }";

fn is_disrupted_once(script_text: &str, launcher: bool, disrupt: impl Fn(&Namespace, &str)) {
    let ns = Namespace::new();
    ns.apply(&script(script_text, json!({ "retries": 0, "launcher": launcher })));
    disrupt(&ns, &ns.running_pod(1));
    let history = ns.succeeded();
    assert_eq!(outcomes(&history), ["disrupted", "succeeded"]);
    assert_eq!(history[0].given_mib(), history[1].given_mib());
}

#[test]
#[ignore = "needs a cluster"]
fn a_deleted_pod_is_run_again_at_the_same_size() {
    is_disrupted_once(WAIT_THE_FIRST_TIME, false, |ns, pod| drop(ns.kubectl(&format!("delete pod {pod}"))));
}

#[test]
#[ignore = "needs a cluster"]
fn a_deleted_job_is_run_again() {
    is_disrupted_once(WAIT_THE_FIRST_TIME, true, |ns, _| drop(ns.kubectl("delete jobs -l simsize.dev/attempt=1")));
}

#[test]
#[ignore = "needs a cluster"]
fn an_evicted_pod_is_run_again() {
    is_disrupted_once(WAIT_THE_FIRST_TIME, true, Namespace::evict);
}

#[test]
#[ignore = "needs a cluster"]
fn an_eviction_is_no_success_even_if_its_handler_exits_0() {
    is_disrupted_once(&format!("trap 'exit 0' TERM; {WAIT_THE_FIRST_TIME}"), false, Namespace::evict);
}

#[test]
#[ignore = "needs a cluster"]
fn a_child_killed_for_memory_is_an_oom_though_the_pod_exits_0() {
    let ns = Namespace::new();
    let history = ns.complete(&by_entry_point(job("child 70 sleep 1", "64Mi", json!({ "retries": 0 }))));
    assert_eq!(outcomes(&history), ["oom", "succeeded"]);
    // It died before Prometheus saw it, so its limit is all that is known of its need.
    assert_eq!((history[0].given_mib(), history[0].peak_mib()), (64.0, 64.0));
    assert_says(ns.event("OomKilled"), "killed for memory at 64 MiB");
}

#[test]
#[ignore = "needs a cluster"]
fn a_size_raised_for_an_oom_is_kept_through_an_eviction() {
    let ns = Namespace::new();
    ns.apply(&job("hold 70 sleep 10", "64Mi", json!({ "retries": 0 })));
    ns.evict(&ns.running_pod(2));
    let history = ns.succeeded();
    assert_eq!(outcomes(&history), ["oom", "disrupted", "succeeded"]);
    assert!(history[1].given_mib() > 70.0);
    // A sample of its start-up may have had it grown further.
    assert!(history[2].given_mib() >= history[1].given_mib());
}

#[test]
#[ignore = "needs a cluster"]
fn a_plain_exit_137_is_a_failure_and_no_sample() {
    let ns = Namespace::new();
    ns.apply(&job("exit 137", "64Mi", json!({ "retries": 1 })));
    assert_eq!(ns.ended("sim")["failures"], json!(["run 0: exit code 137"]));
    let history = ns.history("sim");
    assert_eq!(outcomes(&history), ["failed", "failed"]);
    assert_eq!(history[1].given_mib(), 64.0);
    assert_eq!(ns.list("pods").len(), 2, "failed pods stay for their logs");
}

#[test]
#[ignore = "needs a cluster"]
fn a_run_past_its_timeout_fails_even_if_it_then_exits_0() {
    let ns = Namespace::new();
    ns.apply(&job("trap sleep 600", "32Mi", json!({ "runTimeout": "8s", "retries": 0 })));
    assert_eq!(ns.ended("sim")["failures"], json!(["run 0: it ran longer than runTimeout"]));
}

#[test]
#[ignore = "needs a cluster"]
fn too_many_failures_stop_a_sweep_and_retry_takes_it_up_again() {
    let ns = Namespace::new();
    let spec = json!({ "sweep": { "repeats": 3 }, "parallelism": { "max": 1 }, "retries": 0, "maxFailedRuns": 1 });
    ns.apply(&job("exit 3", "32Mi", spec.clone()));
    assert_eq!(ns.once_condition("Failed", "True")["reason"], "TooManyFailedRuns");
    assert_eq!(outcomes(&ns.history("sim")), ["failed", "failed"]);
    assert_says(ns.simsize("runs sim"), "exit code 3");

    ns.apply(&job("exit 0", "32Mi", spec));
    ns.simsize("retry sim");
    ns.once_condition("Complete", "True");
    let mut attempts: Vec<_> = ns.runs("sim").iter().map(|run| run["attempts"].as_u64().unwrap()).collect();
    attempts.sort_unstable();
    assert_eq!(attempts, [1, 2, 2]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_absent_image_blocks_until_the_template_is_mended() {
    let ns = Namespace::new();
    let good = job("sleep 0", "32Mi", json!({ "retries": 0 }));
    let mut bad = good.clone();
    container(&mut bad)["image"] = json!("localhost/absent:dev");
    container(&mut bad)["imagePullPolicy"] = json!("Never");
    ns.apply(&bad);
    assert_says(&ns.once_condition("Blocked", "True")["message"], "localhost/absent:dev");
    assert_eq!(outcomes(&ns.complete(&good)), ["succeeded"]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_unschedulable_run_says_so_and_lets_go_without_failing() {
    let ns = Namespace::new();
    let mut job = job("sleep 0", "32Mi", json!({ "retries": 0, "startTimeout": "3s" }));
    job["spec"]["template"]["spec"]["nodeSelector"] = json!({ "pool": "none" });
    ns.apply(&job);
    assert_eq!(ns.once_condition("Blocked", "True")["reason"], "Unschedulable");
    assert_says(ns.event("NotStarted"), "did not start within 3s (Unschedulable");
    until("it is tried again", || ns.list("jobs -l simsize.dev/attempt=2").pop());
    assert_eq!((&ns.get("sj/sim")["status"]["runs"]["failed"], ns.history("sim").len()), (&json!(0), 0));
}

#[test]
#[ignore = "needs a cluster"]
fn a_quota_blocks_until_it_is_lifted() {
    for refused in ["pods", "count/jobs.batch"] {
        let ns = Namespace::new();
        ns.apply_core("ResourceQuota", "spec", json!({ "hard": { refused: 0 } }));
        ns.apply(&job("sleep 0", "32Mi", json!({ "retries": 0 })));
        assert_says(&ns.once_condition("Blocked", "True")["message"], "quota");
        ns.kubectl("delete resourcequota sim");
        assert_eq!(outcomes(&ns.succeeded()), ["succeeded"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn suspending_lets_running_runs_finish_and_starts_no_more() {
    let ns = Namespace::new();
    let spec = |suspend| json!({ "sweep": { "repeats": 2 }, "parallelism": { "max": 1 }, "suspend": suspend });
    ns.apply(&job("sleep 6", "32Mi", spec(false)));
    ns.running_pod(1);
    ns.apply(&job("sleep 6", "32Mi", spec(true)));
    let status = &ns.once("one run has succeeded", |job| job["status"]["runs"]["succeeded"] == 1)["status"];
    assert_eq!((&status["phase"], &status["runs"]["active"]), (&json!("Suspended"), &json!(0)));
    assert_eq!(outcomes(&ns.complete(&job("sleep 0", "32Mi", spec(false)))), ["succeeded", "succeeded"]);
}

#[test]
#[ignore = "needs a cluster"]
fn deleting_a_sweep_leaves_nothing_but_its_profile() {
    let ns = Namespace::new();
    ns.apply(&job("sleep 600", "32Mi", json!({})));
    ns.running_pod(1);
    ns.kubectl("delete sj sim");
    until("its objects are gone", || ns.list("pods,jobs,configmaps -l simsize.dev/job").is_empty().then_some(()));
    assert_eq!(ns.list("simsize")[0]["kind"], "SizingProfile");
}

#[test]
#[ignore = "needs a cluster"]
fn a_sweep_that_lost_its_ledger_stops_rather_than_repeat_runs() {
    let ns = Namespace::new();
    ns.apply(&job("sleep 3", "32Mi", json!({ "sweep": { "repeats": 3 }, "parallelism": { "max": 1 } })));
    ns.running_pod(1);
    ns.kubectl("delete configmaps -l simsize.dev/job");
    assert_eq!(ns.once_condition("Ready", "False")["reason"], "LostLedger");
}
