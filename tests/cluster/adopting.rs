//! Pods that something else creates.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::*;

/// A history in which a run needs as many MiB as its `parameter` says, and 2.2 of its 4 cores.
fn train(ns: &Namespace, profile: &str, parameter: &str) {
    let rows: String = (1..=60).map(|step| format!("{0},{0}Mi,4,2.2\n", step * 50)).collect();
    let file = format!("{parameter},peak_memory_bytes,cpus,observed_cpu_cores\n{rows}");
    ns.try_simsize(&format!("history import {profile} -"), &file).unwrap();
}

pub fn memory(request: &str, limit: &str) -> Value {
    json!({ "requests": { "memory": request }, "limits": { "memory": limit } })
}

pub fn plain_job(name: &str, steps: &str, resources: Value) -> Value {
    let pod = plain_pod(name, steps, resources);
    let template = json!({ "metadata": { "labels": pod["metadata"]["labels"] }, "spec": pod["spec"] });
    json!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": name }, "spec": { "template": template } })
}

pub fn all(objects: impl Iterator<Item = Value>) -> Value {
    json!({ "apiVersion": "v1", "kind": "List", "items": objects.collect_vec() })
}

pub fn profile_once(ns: &Namespace, what: &str, passes: impl Fn(&Value) -> bool) -> Value {
    until(what, || Some(ns.get("sp/sim")["status"].take()).filter(&passes))
}

#[test]
#[ignore = "needs a cluster"]
fn a_job_killed_for_memory_succeeds_on_its_next_pod() {
    let ns = Namespace::new();
    ns.apply(&adopting("Apply", "RaiseOnly"));
    ns.apply(&plain_job("sim", "hold 90", memory("64Mi", "64Mi")));
    ns.kubectl("wait job/sim --for condition=Complete --timeout 3m");
    let history = until("both are recorded", || Some(ns.history("sim")).filter(|history| history.len() >= 2));
    assert_eq!(outcomes(&history), ["oom", "succeeded"]);
}

#[test]
#[ignore = "needs a cluster"]
fn recommend_changes_nothing_and_shows_what_would_be_saved() {
    let ns = Namespace::new();
    ns.apply(&adopting("Recommend", "RaiseOnly"));
    train(&ns, "sim", "hold");
    profile_once(&ns, "it is trained", |status| status["measured"] == 60);
    let guaranteed = json!({ "limits": { "cpu": "200m", "memory": "1000Mi" } });
    ns.apply(&plain_pod("sim", "hold 100", guaranteed));
    let adopted = &profile_once(&ns, "it has ended", |status| status["adopted"].is_object())["adopted"];
    assert_eq!(ns.get("pod/sim")["metadata"]["annotations"]["simsize.dev/why"], Value::Null);
    assert_eq!((&adopted["savedPercent"], &adopted["applySavedPercent"]), (&json!(0), &json!(0)));
    assert!((80..90).contains(&adopted["managedSavedPercent"].as_i64().unwrap()), "{adopted}");
    assert!(!ns.kubectl("get mutatingwebhookconfigurations -o yaml").contains(&format!("- {}\n", ns.name)));
}

#[test]
#[ignore = "needs a cluster"]
fn ownerless_pods_are_sized_and_explained_and_their_history_outlives_them() {
    let ns = Namespace::new();
    ns.apply(&adopting("Apply", "Managed"));
    train(&ns, "sim", "sleep");
    let pod = |index| plain_pod(&format!("pod-{index}"), "exit 0 sleep 120", memory("1Gi", "1Gi"));
    ns.until_sized(&pod(0));
    assert!(ns.history("sim").len() == 60, "a dry run leaves no trace");
    let asked: Value = ns.simsize("explain profile/sim --set sleep=1000 -o json").parse().unwrap();
    assert!((1000.0..1200.0).contains(&(asked["memory_bytes"].as_f64().unwrap() / MIB)), "{asked}");
    ns.apply(&all((0..20).map(pod)));
    assert!(ns.list("pods").iter().all(|pod| (120.0..160.0).contains(&mib(pod, "limits"))));

    let explained = ns.simsize("explain pod-3");
    for part in ["sleep=120", "by SizingProfile sim", "95% of the time", "INFLUENCE", "NEAREST RUNS", "sleep=100"] {
        assert_says(&explained, part);
    }

    profile_once(&ns, "all have ended", |status| status["attempts"] == 80);
    ns.kubectl("delete pods --all");
    assert_eq!(ns.history("sim").len(), 80);
}

#[test]
#[ignore = "needs a cluster"]
fn a_valid_pod_stays_valid_and_a_guaranteed_one_guaranteed() {
    let ns = Namespace::new();
    ns.apply_core("LimitRange", "spec", json!({ "limits": [{ "type": "Pod", "max": { "memory": "2560Mi" } }] }));
    ns.apply(&adopting("Apply", "RaiseOnly"));
    train(&ns, "sim", "hold");
    let mut pod = plain_pod("sim", "hold 1000", memory("128Mi", "2Gi"));
    let helper = json!({ "name": "logs", "image": "localhost/workload:dev", "resources": memory("64Mi", "256Mi") });
    pod["spec"]["containers"].as_array_mut().unwrap().push(helper);
    let sized = ns.until_sized(&pod);
    assert!((1000.0..1200.0).contains(&mib(&sized, "requests")) && mib(&sized, "limits") == 2048.0);
    pod["spec"]["containers"][0]["args"] = json!(["hold", "3000"]);
    assert_eq!(mib(&ns.until_sized(&pod), "limits"), 2560.0 - 256.0);

    ns.apply(&adopting("Apply", "Managed"));
    let guaranteed = plain_pod("sim", "hold 1000", json!({ "limits": { "cpu": "4", "memory": "2Gi" } }));
    let sized = until("it is managed", || Some(ns.until_sized(&guaranteed)).filter(|pod| mib(pod, "limits") < 2048.0));
    // The node has two cores, so nothing but the template's own size allows three.
    assert_eq!(
        (&sized["status"]["qosClass"], &sized["spec"]["containers"][0]["resources"]["limits"]["cpu"]),
        (&json!("Guaranteed"), &json!("3"))
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_queued_job_has_its_template_sized_and_its_manifest_still_applies() {
    let ns = Namespace::new();
    let [profile, job] = &examples("adopt/kueue")[..] else { panic!() };
    ns.apply(profile);
    train(&ns, "queued", "cells");
    ns.until_sized(job);
    for command in ["apply -f -", "apply -f -", "apply --server-side --force-conflicts -f -"] {
        ns.run("kubectl", command, &job.to_string()).unwrap();
        let charged = mib(&ns.get("job/solve")["spec"]["template"], "requests");
        assert!((2000.0..=8192.0 / 4.0 * 1.1).contains(&charged), "{charged} MiB");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_cron_jobs_pods_are_sized() {
    let ns = Namespace::new();
    examples("adopt/jobs").iter().for_each(|object| ns.apply(object));
    train(&ns, "solver", "cells");
    let mut probe = plain_pod("probe", "--cells 100", memory("1Gi", "1Gi"));
    probe["metadata"]["labels"]["app"] = json!("solver");
    ns.until_sized(&probe);
    // Its image does not exist, so it is kept from ever being scheduled.
    ns.kubectl(r#"patch cronjob nightly -p {"spec":{"jobTemplate":{"spec":{"template":{"spec":{"nodeSelector":{"pool":"none"}}}}}}}"#);
    ns.kubectl("create job tonight --from cronjob/nightly");
    assert!(mib(&until("it has a pod", || ns.list("pods").pop()), "limits") > 4000.0);
}

#[test]
#[ignore = "needs a cluster"]
fn each_recipe_recognises_the_pods_of_its_owner() {
    let ns = Namespace::new();
    let variable = |name, value| json!({ "name": name, "value": value });
    let argo_main = json!({ "name": "main", "command": ["/var/run/argo/argoexec", "emissary", "--gloglevel", "0", "--", "solver"], "args": ["--cells", "40"] });
    for (recipe, labels, containers, kind, parameters) in [
        (
            "argo",
            json!({ "workflows.argoproj.io/workflow": "solve-x", "step": "solve" }),
            json!([{ "name": "wait" }, argo_main]),
            "solve",
            json!({ "cells": 40.0 }),
        ),
        (
            "nextflow",
            json!({ "nextflow.io/processName": "NFCORE_ALIGN" }),
            json!([{ "name": "nf-1a2b", "env": [variable("INPUT_BYTES", "9000")] }]),
            "NFCORE_ALIGN",
            json!({ "input_bytes": 9000.0 }),
        ),
        (
            "jobset",
            json!({ "app": "coupled-model", "jobset.sigs.k8s.io/jobset-name": "a", "jobset.sigs.k8s.io/replicatedjob-name": "ocean" }),
            json!([{ "name": "model", "args": ["--grid=64"] }]),
            "ocean",
            json!({ "grid": 64.0, "index": 3.0 }),
        ),
        (
            "mpijob",
            json!({ "training.kubeflow.org/job-role": "worker" }),
            json!([{ "name": "worker", "env": [variable("BOX", "20"), variable("WORKERS", "8")] }]),
            "",
            json!({ "box": 20.0, "workers": 8.0 }),
        ),
    ] {
        ns.apply(&examples(&format!("adopt/{recipe}"))[0]);
        let mut pod = plain_pod(recipe, "", json!({}));
        (pod["metadata"]["labels"], pod["spec"]["containers"]) = (labels, containers);
        pod["metadata"]["annotations"] = json!({ "batch.kubernetes.io/job-completion-index": "3" });
        pod["spec"]["nodeSelector"] = json!({ "pool": "none" });
        pod["spec"]["containers"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|each| each["image"] = json!("localhost/workload:dev"));
        ns.apply(&pod);
        let explained: Value = ns.simsize(&format!("explain pod/{recipe} -o json")).parse().unwrap();
        assert_eq!(
            (&explained["setting"]["kind"], &explained["setting"]["parameters"]),
            (&json!(kind), &parameters),
            "{recipe}"
        );
    }
}
