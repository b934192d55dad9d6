//! What is recorded as a run's need, by Prometheus and by the launcher.

use serde_json::{Value, json};

use crate::support::*;

/// The steps of a run, and its need in MiB. Each ends in a slow climb, since cAdvisor hardly samples what sleeps.
const NEEDS: [(&str, f64); 4] = [
    ("spike 120 0.05 climb 0.1 30", 120.0),
    ("hold 40 reread 300 6 climb 0.1 24", 40.0),
    ("shm 150 climb 0.1 30", 150.0),
    ("hold 200 reread 400 6 climb 0.1 24", 200.0),
];

fn assert_needs_are_measured(run_as: fn(Value) -> Value) {
    let ns = Namespace::new();
    for (index, (steps, _)) in NEEDS.iter().enumerate() {
        let mut job = run_as(job(steps, "512Mi", json!({})));
        job["metadata"]["name"] = json!(format!("need-{index}"));
        job["spec"]["template"]["spec"]["volumes"] = json!([{ "name": "shm", "emptyDir": { "medium": "Memory" } }]);
        container(&mut job)["volumeMounts"] = json!([{ "name": "shm", "mountPath": "/dev/shm" }]);
        ns.apply(&job);
    }
    for (index, (steps, need)) in NEEDS.into_iter().enumerate() {
        let name = format!("need-{index}");
        assert_eq!(ns.ended(&name)["runs"]["unmeasured"], 0, "{steps}");
        let peak = ns.history(&name)[0].peak_mib();
        println!("{steps}: needs {need} MiB, measured {peak:.1}");
        assert!((peak - need).abs() <= f64::max(need * 0.1, 8.0), "{steps}: {peak} MiB");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn prometheus_counts_spikes_and_shared_memory_but_not_file_cache() {
    assert_needs_are_measured(by_entry_point);
}

#[test]
#[ignore = "needs a cluster"]
fn the_launcher_counts_spikes_and_shared_memory_but_not_file_cache() {
    assert_needs_are_measured(|job| job);
}

#[test]
#[ignore = "needs a cluster"]
fn a_run_too_short_to_sample_is_unmeasured_never_small() {
    let ns = Namespace::new();
    let history = ns.complete(&job("hold 20", "64Mi", json!({ "launcher": false })));
    assert_eq!(history[0].text("peak_memory_bytes"), "");
    assert_eq!(ns.ended("sim")["runs"]["unmeasured"], 1);
    assert_eq!(ns.list("pods")[0]["spec"]["initContainers"], Value::Null);
}

#[test]
#[ignore = "needs a cluster"]
fn a_simulator_keeps_its_output_and_message_and_can_report_numbers() {
    let ns = Namespace::new();
    let steps = "print melted observe rollbacks=12 write /dev/termination-log converged";
    let history = ns.complete(&job(steps, "32Mi", json!({})));
    assert_eq!(history[0].number("observed_rollbacks"), 12.0);
    assert_eq!(ns.logs("simsize.dev/run=0"), "melted\n");
    assert_says(&ns.list("pods")[0]["status"]["containerStatuses"][0]["state"]["terminated"]["message"], "converged");
}
