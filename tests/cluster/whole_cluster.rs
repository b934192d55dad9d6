//! Tests that need the node's cores, or that stop the operator or Prometheus. Each runs alone.

use std::thread::sleep;
use std::time::Duration;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::adopting::{all, memory, plain_job, profile_once};
use crate::planning::{ClusterWide, once_ready, plan_for_steady_runs, policy, until_placeholders};
use crate::support::*;

/// A Deployment of the chart, stopped until this is dropped.
struct Stopped(&'static str);

impl Stopped {
    fn new(deployment: &'static str) -> Self {
        system(&format!("scale deployment/{deployment} --replicas 0"));
        let is_own = |line: &str| line.rsplitn(3, '-').last() == Some(&format!("pod/{deployment}"));
        until("it has stopped", || (!system("get pods -o name").lines().any(is_own)).then_some(()));
        Self(deployment)
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        system(&format!("scale deployment/{} --replicas 1", self.0));
        system(&format!("rollout status deployment/{} --timeout 2m", self.0));
    }
}

fn upgrade(setting: &str) {
    let arguments = format!("upgrade simsize charts/simsize -n simsize-system --reuse-values --wait --set {setting}");
    run("helm", &arguments.split(' ').collect_vec(), "").unwrap();
}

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
fn killing_the_operator_again_and_again_neither_loses_nor_repeats_a_run() {
    let ns = Namespace::alone();
    let sweep = json!({ "grid": [{ "name": "mib", "range": { "from": 1, "to": 30 } }] });
    ns.apply(&job("hold $(mib) sleep 0.5", "64Mi", json!({ "sweep": sweep, "parallelism": { "max": 5 } })));
    let (mut random, mut kills) = (ChaCha8Rng::seed_from_u64(1), 0);
    let recorded = || ns.get("sj/sim")["status"]["runs"]["succeeded"].as_u64().unwrap_or_default();
    while recorded() < 30 {
        let before = recorded();
        let operator = system("get pods -o name").lines().find(|pod| !pod.contains("prometheus")).unwrap().to_owned();
        sleep(Duration::from_millis(random.gen_range(0..1500)));
        system(&format!("delete {operator} --force"));
        kills += 1;
        until("the sweep goes on", || (recorded() > before || before == 30).then_some(()));
    }
    system("rollout status deployment/simsize --timeout 2m");

    let history = ns.succeeded();
    println!("killed {kills} times");
    let succeeded = history.iter().filter(|record| record.text("outcome") == "succeeded");
    assert_eq!(succeeded.map(|record| record.number("mib") as u32).sorted().collect_vec(), (1..=30).collect_vec());
    let pods = ns.list("events --field-selector reason=Scheduled");
    assert_eq!(pods.len(), history.len(), "every pod that ever ran has one record");
}

#[test]
#[ignore = "needs a cluster"]
fn what_happens_while_the_operator_is_down_is_recorded_once_and_rightly() {
    let ns = Namespace::alone();
    let list = json!([{ "mib": 70, "seconds": 0 }, { "mib": 1, "seconds": 0 }, { "mib": 2, "seconds": 15 }]);
    ns.apply(&job(
        "trap sleep 8 hold $(mib) sleep $(seconds)",
        "64Mi",
        json!({ "sweep": { "list": list }, "retries": 0 }),
    ));
    until("all run", || (ns.list("pods --field-selector status.phase=Running").len() == 3).then_some(()));
    {
        let _operator = Stopped::new("simsize");
        ns.kubectl("delete pods -l simsize.dev/run=2 --wait=false");
        until("their Jobs end", || {
            ns.list("jobs").iter().all(|job| job["status"]["conditions"].is_array()).then_some(())
        });
        ns.kubectl("delete pods --all --wait=false");
    }
    let history = ns.succeeded();
    let of = |mib| {
        history.iter().filter(|record| record.text("mib") == mib).map(|record| record.text("outcome")).collect_vec()
    };
    assert_eq!(
        [of("70"), of("1"), of("2")],
        [vec!["oom", "succeeded"], vec!["succeeded"], vec!["disrupted", "succeeded"]]
    );
}

#[test]
#[ignore = "needs a cluster"]
fn with_prometheus_out_of_reach_the_sweep_goes_on_says_so_and_is_measured_afterwards() {
    let ns = Namespace::alone();
    let sweep = json!({ "sweep": { "repeats": 2 }, "parallelism": { "max": 1 } });
    {
        let _prometheus = Stopped::new("simsize-prometheus");
        assert_eq!(outcomes(&ns.complete(&by_entry_point(job("hold 30", "64Mi", sweep)))), ["succeeded", "succeeded"]);
        assert_eq!(ns.once_condition("Measuring", "False")["reason"], "PrometheusUnavailable");
    }
    ns.once_condition("Measuring", "True");

    // Stopping it loses its samples, so now it is only cut off, behind a Service that selects nothing.
    let select =
        |value| system(&format!(r#"patch service simsize-prometheus -p {{"spec":{{"selector":{{"cut":{value}}}}}}}"#));
    ns.kubectl("delete sj sim");
    select(r#""off""#);
    drop(Stopped::new("simsize"));
    ns.apply(&by_entry_point(job("hold 30 climb 1 8", "64Mi", json!({}))));
    let unmeasured = ns.ended("sim")["runs"]["unmeasured"].clone();
    select("null");
    assert_eq!(unmeasured, 1);
    ns.once("it is measured", |job| job["status"]["runs"]["unmeasured"] == 0);
    assert!((30.0..38.0).contains(&ns.history("sim")[2].peak_mib()));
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
fn uninstalling_keeps_the_history_and_leaves_no_pod_stuck() {
    let ns = Namespace::alone();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    ns.apply(&job("sleep $(seconds)", "32Mi", json!({ "sweep": grid("seconds", [0, 600]) })));
    ns.once("one run has succeeded", |job| job["status"]["runs"]["succeeded"] == 1);
    ns.apply(&plan_for_steady_runs(&ns, 32.0));
    once_ready(&ns, "capacityplan/sims", "Warming");
    let helm = |arguments: &str, input: &str| {
        run("helm", &arguments.split(' ').chain(["-n", "simsize-system"]).collect_vec(), input).unwrap()
    };
    let values = helm("get values simsize -o yaml", "");
    helm("uninstall simsize --wait", "");
    let held =
        ns.list("pods").iter().filter(|pod| pod["metadata"]["finalizers"].to_string().contains("simsize")).count();
    let webhooks = ns.list("mutatingwebhookconfigurations").len();
    let (placeholders, kept) = (ns.list("deployments").len(), ns.history("sim").len());
    helm("install simsize charts/simsize --wait -f -", &values);
    assert_eq!((held, webhooks, placeholders, kept), (0, 0, 0, 41));
}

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
fn the_webhook_needs_no_prometheus_fails_open_and_comes_back_by_itself() {
    let ns = Namespace::alone();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    let rows: String = (1..=30).map(|mib| format!("{mib}0,{mib}0Mi\n")).collect();
    ns.try_simsize("history import sim -", &format!("hold,peak_memory_bytes\n{rows}")).unwrap();
    let pod = plain_pod("sim", "hold 100", json!({ "requests": { "memory": "1Gi" } }));
    ns.until_sized(&pod);
    let authority = || ns.get("mutatingwebhookconfiguration/simsize")["webhooks"][0]["clientConfig"]["caBundle"].take();
    let before = authority();
    upgrade("crds.install=true");
    assert_eq!(authority(), before, "applying the chart again leaves the webhook as it is");
    ns.run("kubectl", "delete mutatingwebhookconfiguration simsize", "").unwrap();
    ns.until_sized(&pod);
    {
        let _prometheus = Stopped::new("simsize-prometheus");
        assert!(mib(&ns.dry_run(&pod), "requests") < 200.0);
        let _operator = Stopped::new("simsize");
        assert_eq!(mib(&ns.dry_run(&pod), "requests"), 1024.0);
    }
    ns.until_sized(&pod);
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
