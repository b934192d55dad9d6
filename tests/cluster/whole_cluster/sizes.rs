//! Sizes and shapes that only a quiet node can show.

use itertools::Itertools;
use serde_json::{Value, json};

use super::upgrade;
use crate::adopting::{all, memory, plain_job, profile_once};
use crate::support::*;

fn held_over_used(records: &[Record]) -> f64 {
    let byte_seconds = |record: &Record, column| record.number(column) * record.number("runtime_seconds");
    let held: f64 = records.iter().map(|record| byte_seconds(record, "requested_memory_bytes")).sum();
    let successes = records.iter().filter(|record| record.text("outcome") == "succeeded");
    held / successes.map(|record| byte_seconds(record, "peak_memory_bytes")).sum::<f64>()
}

#[test]
#[ignore = "needs a cluster"]
fn a_lammps_sweep_holds_little_more_than_it_uses_and_the_next_needs_no_pilot() {
    let ns = Namespace::alone();
    let mut job = examples("lammps-sweep").remove(0);
    let history = ns.complete(&job);
    let successes = history.iter().filter(|record| record.text("outcome") == "succeeded").collect_vec();
    assert_eq!(successes.len(), 60);
    assert!(successes.iter().map(|record| (record.text("box"), record.text("cutoff"))).all_unique());
    let (least, most) = successes.iter().map(|record| record.peak_mib()).minmax().into_option().unwrap();
    assert!(most / least >= 10.0, "peaks from {least} to {most} MiB");

    // The pilot's eight runs, and those that had started when the last of them ended.
    let ratio = held_over_used(&history[12..]);
    let memory = &ns.ended("melt")["memory"];
    println!(
        "peaks {least:.0} to {most:.0} MiB; {} OOM kills; held {ratio:.3}x used after the pilot; {memory}",
        history.len() - 60
    );
    assert!(ratio <= 1.35, "held {ratio} times what was used");
    let in_status = memory["heldGiBHours"].as_f64().unwrap() / memory["usedGiBHours"].as_f64().unwrap();
    assert!((in_status / held_over_used(&history) - 1.0).abs() < 0.01 && memory["savedPercent"].as_i64() > Some(20));

    job["metadata"]["name"] = json!("second");
    job["spec"]["sweep"] = json!({ "list": [{ "box": 21, "cutoff": 2.8 }, { "box": 31, "cutoff": 3.2 }] });
    for record in &ns.complete(&job)[history.len()..] {
        assert!(record.given_mib() <= 1.35 * record.peak_mib(), "{record:?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_serial_program_offered_two_cores_settles_on_one() {
    let ns = Namespace::alone();
    // A run must be able to have both cores of a small node.
    upgrade("resources.requests.cpu=0,prometheus.bundled.resources.requests.cpu=0");
    let spec = json!({ "sweep": { "repeats": 14 }, "cpu": { "min": 1, "max": 2 }, "parallelism": { "max": 1 } });
    let history = ns.complete(&job("print $(SIMSIZE_CPUS)/$(OMP_NUM_THREADS) spin 1 1", "32Mi", spec));
    upgrade("resources.requests.cpu=50m,prometheus.bundled.resources.requests.cpu=200m");
    let cores = history.iter().map(|record| record.text("cpus")).collect_vec();
    assert!(cores[..6].contains(&"2"), "the pilot tries the range: {cores:?}");
    assert!(cores[6..].iter().filter(|&&cores| cores == "2").count() <= 1, "{cores:?}");
    assert_eq!(
        ns.logs(&format!(
            "simsize.dev/run={}",
            last_started(&ns)["metadata"]["labels"]["simsize.dev/run"].as_str().unwrap()
        )),
        "1/1\n"
    );
}

fn last_started(ns: &Namespace) -> Value {
    ns.list("pods --sort-by .metadata.creationTimestamp").pop().unwrap()
}

#[test]
#[ignore = "needs a cluster"]
fn with_stock_sampling_the_launcher_measures_a_short_run_and_a_last_moment_spike() {
    let ns = Namespace::alone();
    upgrade("prometheus.bundled.scrapeInterval=15s");
    let list = json!([{ "held": 100, "spike": 0 }, { "held": 20, "spike": 180 }]);
    ns.apply(&job("hold $(held) sleep 1 spike $(spike) 0", "256Mi", json!({ "sweep": { "list": list } })));
    ns.ended("sim");
    upgrade("prometheus.bundled.scrapeInterval=2s");
    for record in ns.succeeded() {
        let (need, peak) = (record.number("held") + record.number("spike"), record.peak_mib());
        println!("needs {need} MiB, measured {peak:.1}");
        assert!((peak - need).abs() <= f64::max(need * 0.05, 4.0), "{record:?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn plain_jobs_come_to_request_little_more_than_they_need() {
    let ns = Namespace::alone();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    let need = |index: u64| 40 + index * 17 % 40 * 2;
    let job = |index| {
        plain_job(&format!("job-{index}"), &format!("hold {} climb 1 15", need(index)), memory("512Mi", "512Mi"))
    };
    ns.apply(&all((0..15).map(job)));
    profile_once(&ns, "15 are learnt from", |status| {
        status["attempts"] == 15 && status["measured"].as_u64() >= Some(12)
    });
    ns.until_sized(&plain_pod("probe", "hold 100 climb 1 15", memory("512Mi", "512Mi")));
    ns.apply(&all((15..40).map(job)));

    let status = profile_once(&ns, "all have ended", |status| status["attempts"] == 40);
    assert_eq!(status["oomKills"], 0);
    let ratio = |index| {
        let pod = ns.list(&format!("pods -l job-name=job-{index}")).pop().unwrap();
        assert_eq!(mib(&pod, "limits"), 512.0);
        mib(&pod, "requests") / need(index) as f64
    };
    let (least, most) = (15..40).map(ratio).minmax().into_option().unwrap();
    println!("requests were {least:.2} to {most:.2} times the need; {}", status["adopted"]);
    assert!(least >= 1.0 && most <= 1.35);
}

#[test]
#[ignore = "needs a cluster"]
fn a_run_that_climbs_to_twice_its_limit_is_grown_and_never_restarted() {
    let ns = Namespace::alone();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    let resources = json!({ "requests": { "cpu": "50m", "memory": "100Mi" }, "limits": { "memory": "100Mi" } });
    ns.apply(&plain_pod("adopted", "climb 200 50", resources));
    let mut job = job("climb 200 50", "100Mi", json!({}));
    job["metadata"]["name"] = json!("sweep");

    let history = ns.complete(&job);
    assert_eq!(outcomes(&history), ["succeeded"]);
    println!("100 MiB grew to {} MiB", history[0].given_mib());
    assert!((200.0..500.0).contains(&history[0].given_mib()));
    ns.kubectl("wait pod/adopted --for jsonpath={.status.phase}=Succeeded --timeout 1m");
    assert_eq!(ns.get("pod/adopted")["status"]["containerStatuses"][0]["restartCount"], 0);
    assert_says(ns.event("Resized"), "memory limit raised to");
}
