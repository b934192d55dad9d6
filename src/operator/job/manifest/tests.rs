use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::operator::job::fixtures::{Fixture, template};

fn job(more: Value) -> Value {
    let fixture = Fixture::new(more);
    let manifest =
        Manifest { spec: &fixture.spec, sweep: &fixture.sweep, attempt: &fixture.first_attempt(), room: &fixture.room };
    serde_json::to_value(manifest.job(&fixture.job)).unwrap()
}

fn pod(more: Value) -> Value {
    job(more)["spec"]["template"]["spec"].take()
}

fn values_of(name: &str, more: Value) -> Vec<Value> {
    let variables = pod(more)["containers"][0]["env"].take();
    variables.as_array().unwrap().iter().filter(|it| it["name"] == name).map(|it| it["value"].clone()).collect()
}

#[test]
fn a_job_carries_the_users_metadata_but_simsizes_labels_win() {
    let job =
        job(json!({ "jobMetadata": { "labels": { "queue": "sims", names::RUN: "7" }, "annotations": { "a": "b" } } }));
    let metadata = &job["metadata"];
    assert_eq!((&metadata["name"], &metadata["annotations"]), (&json!("melt-0123abcd-0-1"), &json!({ "a": "b" })));
    assert_eq!((&metadata["labels"]["queue"], &metadata["labels"][names::RUN]), (&json!("sims"), &json!("0")));
}

#[test]
fn a_parameter_replaces_the_templates_variable_of_its_name() {
    let template = template(json!({ "env": [{ "name": "box", "value": "1" }] }));
    assert_eq!(values_of("box", json!({ "sweep": { "list": [{ "box": "$5" }] }, "template": template })), ["$$5"]);
}

#[test]
fn threads_follow_the_cores_unless_something_else_sets_them() {
    let threads = |more| values_of("OMP_NUM_THREADS", more);
    assert_eq!(threads(json!({ "cpu": { "min": 4 } })), ["4"]);
    assert_eq!(threads(json!({ "cpu": { "min": 4 }, "ranks": { "min": 2 } })), ["1"]);
    assert_eq!(
        threads(json!({ "template": template(json!({ "env": [{ "name": "OMP_NUM_THREADS", "value": "9" }] })) })),
        ["9"]
    );
    assert!(
        threads(json!({ "template": template(json!({ "envFrom": [{ "configMapRef": { "name": "env" } }] })) }))
            .is_empty()
    );
}

#[test]
fn other_resources_and_containers_are_left_alone() {
    let mut template = template(json!({ "resources": { "limits": { "memory": "50Mi", "example.com/gpu": "1" } } }));
    template["spec"]["containers"].as_array_mut().unwrap().push(json!({ "name": "logs", "command": ["tail"] }));
    let pod = pod(json!({ "template": template }));
    let (sized, other) = (&pod["containers"][0], &pod["containers"][1]);
    assert_eq!(sized["resources"]["limits"], json!({ "memory": "50Mi", "example.com/gpu": "1" }));
    assert_eq!(pod["initContainers"][0]["resources"]["limits"], json!({ "memory": "50Mi" }));
    assert_eq!((&other["resources"], &other["command"]), (&Value::Null, &json!(["tail"])));
}

#[test]
fn only_names_that_nothing_defines_are_warned_of() {
    let env = json!([{ "name": "early", "value": "$(late) $(box)" }, { "name": "late", "value": "$(early)" }]);
    let template = template(json!({ "env": env, "args": ["$(bx) $$(escaped) $(ls -l) $(late) $(SIMSIZE_SEED)"] }));
    let files = json!([{ "path": "/in", "content": "$(early) $(SIMSIZE_RANK)" }]);
    let fixture = Fixture::new(json!({ "sweep": { "list": [{ "box": 1 }] }, "template": template, "files": files }));
    assert_eq!(undefined_variables(&fixture.spec, &fixture.sweep).iter().join(" "), "SIMSIZE_RANK bx late");
}
