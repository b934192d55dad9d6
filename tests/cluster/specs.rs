//! Bad specs, and how parameters arrive.

use serde_json::{Value, json};

use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn what_the_schema_can_tell_is_refused_at_apply() {
    let ns = Namespace::new();
    let with = |more| job("", "32Mi", more);
    for (object, cause) in [
        (with(json!({ "sweep": { "grid": [] } })), "at least 1 items"),
        (with(json!({ "sweep": grid("x", json!([])) })), "at least 1 items"),
        (with(json!({ "parallelism": { "min": 5, "max": 2 } })), "min is above max"),
        (with(json!({ "ranks": { "min": 5, "max": 2 } })), "min is above max"),
        (with(json!({ "deadline": "soon" })), "spec.deadline"),
        (with(json!({ "goal": "Best" })), "Unsupported value"),
        (profile(json!({ "memory": { "min": "2Gi", "max": "900Mi" } })), "min is above max"),
        (profile(json!({ "cpu": { "min": 2, "max": "500m" } })), "min is above max"),
        (profile(json!({ "memory": { "max": "2GB" } })), "spec.memory.max"),
        (profile(json!({ "memory": { "method": "Magic" } })), "Unsupported value"),
    ] {
        assert_says(ns.try_apply(&object).unwrap_err(), cause);
    }
    ns.apply(&with(json!({ "suspend": true, "sweep": grid("x", [1]) })));
    assert_says(ns.try_apply(&with(json!({ "sweep": grid("x", [2]) }))).unwrap_err(), "a sweep cannot be changed");
    assert_says(ns.kubectl("explain simulationjob.spec.startTimeout"), "lets go and queues again");
}

#[test]
#[ignore = "needs a cluster"]
fn the_rest_is_named_in_a_condition_and_stalls_no_other_job() {
    let ns = Namespace::new();
    ns.apply_core("ConfigMap", "data", json!({ "ragged.csv": "a,b\n1,2\n3,4,5\n" }));
    let range = |name| json!({ "name": name, "range": { "from": 1, "to": 400 } });
    let file = |name, key| json!({ "sweep": { "configMap": { "name": name, "key": key } } });
    let bad: [(Value, &str); 8] = [
        (file("absent", "a.csv"), "there is no ConfigMap absent"),
        (file("sim", "absent.csv"), "has no key absent.csv"),
        (file("sim", "ragged.csv"), "line 3"),
        (json!({ "sweep": { "grid": [range("a"), range("b")] } }), "the limit is 100,000"),
        (json!({ "sweep": { "grid": [{ "name": false, "values": [1] }] } }), "quote the name"),
        (json!({ "container": "other" }), "it has no container other"),
        (json!({ "template": { "spec": { "container": [] } } }), "unknown field spec.container"),
        (json!({ "template": { "spec": { "containers": [{ "name": "No_Image" }] } } }), "is invalid"),
    ];
    for (index, (more, _)) in bad.iter().enumerate() {
        let mut job = job("", "32Mi", more.clone());
        job["metadata"]["name"] = json!(format!("bad-{index}"));
        ns.apply(&job);
    }
    ns.complete(&job("sleep 0", "32Mi", json!({})));
    for (index, (_, cause)) in bad.iter().enumerate() {
        let job = ns.get(&format!("sj/bad-{index}"));
        assert_eq!(condition(&job, "Blocked")["status"], "True", "{cause}");
        assert_says(&condition(&job, "Blocked")["message"], cause);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn values_arrive_as_typed_in_arguments_variables_and_files() {
    let ns = Namespace::new();
    let value = "$(SIMSIZE_RUN) $(a) $$ \"it's\"  two\nlines";
    let files = json!([{ "path": "/etc/case.cfg", "content": "[$(text)] $$(a) $(a)" }]);
    let mut job = script("", json!({ "sweep": { "list": [{ "a": 2.50, "text": value }] }, "files": files }));
    let show = r#"printf '[%s]' "$1" "$text"; cat /etc/case.cfg /shared/init"#;
    container(&mut job)["command"] = json!(["sh", "-c", show, "sh", "$(text)"]);
    let mounts = json!([{ "name": "shared", "mountPath": "/shared" }]);
    container(&mut job)["volumeMounts"] = mounts.clone();
    let pod = &mut job["spec"]["template"]["spec"];
    pod["volumes"] = json!([{ "name": "shared", "emptyDir": {} }]);
    let init =
        json!(["sh", "-c", "echo ' init' $(a) $(SIMSIZE_ATTEMPT) $(SIMSIZE_MEMORY_BYTES) '$(typo)' >/shared/init"]);
    pod["initContainers"] =
        json!([{ "name": "init", "image": "localhost/busybox:dev", "command": init, "volumeMounts": mounts }]);

    let history = ns.complete(&job);
    assert_eq!(
        ns.logs("simsize.dev/run=0"),
        format!("[{value}][{value}][{value}] $(a) 2.5 init 2.5 1 33554432 $(typo)\n")
    );
    assert_eq!(history[0].text("text"), value);
    assert_says(ns.event("UndefinedVariable"), "Nothing defines $(typo),");
}

#[test]
#[ignore = "needs a cluster"]
fn a_sweep_file_is_waited_for_and_then_read_once() {
    let ns = Namespace::new();
    let sweep = json!({ "configMap": { "name": "sim", "key": "runs.csv" } });
    ns.apply(&job("print $(solver)/$(step)", "32Mi", json!({ "sweep": sweep })));
    assert_eq!(ns.once_condition("Ready", "False")["reason"], "MissingConfigMap");
    ns.apply_core("ConfigMap", "data", json!({ "runs.csv": "solver,step\ncg,1\n\"l, u\",2\n" }));
    ns.once_condition("Ready", "True");
    ns.kubectl("delete configmap sim");
    ns.succeeded();
    assert_eq!(ns.logs("simsize.dev/run=1"), "l, u/2\n");
    assert_eq!(ns.runs("sim")[1]["parameters"], json!({ "solver": "l, u", "step": "2" }));
}

#[test]
#[ignore = "needs a cluster"]
fn the_largest_sweep_is_accepted_and_keeps_few_jobs_unstarted() {
    let ns = Namespace::new();
    let axis = |name, to| json!({ "name": name, "range": { "from": 1, "to": to } });
    let spec = json!({ "sweep": { "grid": [axis("a", 1000), axis("b", 100)] }, "parallelism": { "max": 1000 } });
    let mut job = job("", "32Mi", spec);
    job["spec"]["template"]["spec"]["nodeSelector"] = json!({ "pool": "none" });
    ns.apply(&job);
    ns.once_condition("Blocked", "True");
    assert_eq!((&ns.get("sj/sim")["status"]["runs"]["total"], ns.list("jobs").len()), (&json!(100_000), 8));
}
