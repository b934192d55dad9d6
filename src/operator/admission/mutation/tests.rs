use std::sync::Arc;

use k8s_openapi::api::core::v1::Pod;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::from_value;

use super::*;
use crate::data::{Outcome, Run, Setting, Value as Parameter, quantity};
use crate::operator::adopt::{Kills, Rules};
use crate::operator::history::Models;
use crate::operator::profile::Policy;

const MIB: u64 = 1 << 20;

/// It has seen runs that needed `size` MiB and 3 cores of 4, and one of size 77 that was killed at 100 MiB.
fn advisor(limits: &str) -> Advisor {
    let run = |size: u64| Run {
        setting: Setting {
            parameters: [("size".into(), Parameter::Number(size as f64))].into_iter().collect(),
            cpus: Some(4.0),
            ..Setting::default()
        },
        peak_memory_bytes: Some(size * MIB),
        observed: [("cpu_cores".into(), 2.2)].into(),
        ..Run::default()
    };
    let killed = Run { outcome: Outcome::Oom, requested_memory_bytes: Some(100 * MIB), ..run(77) };
    let parameters = json!([{ "name": "size", "env": "JOB_COMPLETION_INDEX" }]);
    let adopt = json!({ "selector": { "matchLabels": { "app": "sim" } }, "mode": "Apply", "limits": limits, "parameters": parameters });
    Advisor {
        profile: "sim".into(),
        rules: Rules::new(&from_value(adopt).unwrap()).unwrap(),
        policy: Policy::default(),
        models: Arc::new(Models::fit("sim", (1..=60).map(|step| run(step * 50)).collect(), Default::default())),
        kills: Kills::of([killed].into_iter()),
    }
}

fn pod(size: u64, resources: Value) -> Value {
    let metadata = json!({ "labels": { "app": "sim" }, "annotations": { names::COMPLETION_INDEX: size.to_string() } });
    json!({ "metadata": metadata, "spec": { "restartPolicy": "Never", "containers": [{ "name": "sim", "resources": resources }] } })
}

fn memory(request: &str, limit: &str) -> Value {
    json!({ "requests": { "memory": request }, "limits": { "memory": limit } })
}

/// Only `add` is ever used, and its parent must exist.
fn patched(mut object: Value, patch: Option<Vec<Value>>) -> Value {
    for operation in patch.into_iter().flatten() {
        let (parent, key) = operation["path"].as_str().unwrap().rsplit_once('/').unwrap();
        object.pointer_mut(parent).unwrap()[key.replace("~1", "/")] = operation["value"].clone();
    }
    object
}

fn admitted(advisor: &Advisor, pod: Value, limits: Value) -> Value {
    let range = from_value(json!({ "spec": { "limits": limits } })).unwrap();
    let around = Surroundings { limit_ranges: vec![Arc::new(range)], ..Surroundings::default() };
    let typed: Pod = from_value(pod.clone()).unwrap();
    patched(pod, for_pod(advisor, &typed.metadata, &typed.spec.unwrap(), &around))
}

fn amount(container: &Value, side: &str, resource: &str) -> Option<f64> {
    Some(quantity::parse(container["resources"][side][resource].as_str()?).unwrap())
}

fn mib(pod: &Value) -> [Option<u64>; 2] {
    ["requests", "limits"]
        .map(|side| amount(&pod["spec"]["containers"][0], side, "memory").map(|bytes| bytes as u64 / MIB))
}

#[test]
fn raise_only_lowers_requests_but_never_lowers_or_adds_a_limit() {
    let advisor = advisor("RaiseOnly");
    let sized = |size, resources| mib(&admitted(&advisor, pod(size, resources), json!([])));
    let [Some(fitted), limit] = sized(1000, memory("2Gi", "4Gi")) else { panic!() };
    assert!((1000..1200).contains(&fitted) && limit == Some(4096));
    assert_eq!(sized(1000, json!({ "requests": { "memory": "2Gi" } })), [Some(fitted), None]);
    assert_eq!(sized(1000, memory("100Mi", "200Mi")), [Some(fitted), Some(fitted)]);
    assert_eq!(sized(1000, json!({ "limits": { "cpu": "4", "memory": "2Gi" } })), [Some(2048), Some(2048)]);
}

#[test]
fn a_managed_guaranteed_pod_stays_guaranteed_with_whole_cores() {
    let pod = admitted(&advisor("Managed"), pod(1000, json!({ "limits": { "cpu": "4", "memory": "2Gi" } })), json!([]));
    let resources = &pod["spec"]["containers"][0]["resources"];
    assert_eq!((&resources["requests"], &resources["limits"]["cpu"]), (&resources["limits"], &json!("3000m")));
    assert!(mib(&pod)[1] < Some(1200));
}

#[test]
fn a_pod_that_restarts_in_place_keeps_its_limit_even_when_managed() {
    let mut pod = pod(1000, memory("2Gi", "4Gi"));
    pod["spec"]["restartPolicy"] = json!("OnFailure");
    assert_eq!(mib(&admitted(&advisor("Managed"), pod, json!([])))[1], Some(4096));
}

#[test]
fn a_retry_after_an_oom_comes_back_larger_and_is_never_shrunk() {
    let advisor = advisor("Managed");
    assert!(mib(&admitted(&advisor, pod(77, memory("100Mi", "100Mi")), json!([])))[1] > Some(100));
    assert_eq!(mib(&admitted(&advisor, pod(77, memory("3Gi", "3Gi")), json!([]))), [Some(3072); 2]);
}

#[test]
fn admitting_a_pod_twice_changes_it_once() {
    let advisor = advisor("Managed");
    let once = admitted(&advisor, pod(1000, json!(null)), json!([]));
    assert!(once["metadata"]["annotations"][names::WHY].as_str().unwrap().ends_with("by SizingProfile sim"));
    assert_eq!(admitted(&advisor, once.clone(), json!([])), once);
}

#[test]
fn a_queued_job_is_sized_for_its_largest_index_and_can_be_applied_again() {
    let mut template = pod(0, memory("8Gi", "8Gi"));
    template["metadata"] = json!({ "labels": { "app": "sim" } });
    let original = json!({ "spec": { "completionMode": "Indexed", "completions": 2001, "template": template } });
    let typed = |job: &Value| from_value::<Job>(job.clone()).unwrap();
    let sized = patched(original.clone(), for_job(&advisor("Managed"), &typed(&original), &Surroundings::default()));
    assert!((Some(2000)..Some(2400)).contains(&mib(&sized["spec"]["template"])[0]));
    assert_eq!(patched(original.clone(), for_reapplied_job(&typed(&sized), &typed(&original))), sized);

    let mut changed = original;
    changed["spec"]["template"]["spec"]["containers"][0]["resources"] = memory("9Gi", "9Gi");
    assert_eq!(
        for_reapplied_job(&typed(&sized), &typed(&changed)),
        None,
        "a real change is the API server's to refuse"
    );
}

/// The API server's rules for memory, for a pod whose containers all have a request and a limit.
fn is_valid(pod: &Value, limits: &Value) -> bool {
    let containers = pod["spec"]["containers"].as_array().unwrap();
    let pair = |container| ["requests", "limits"].map(|side| amount(container, side, "memory").unwrap());
    let each: Vec<_> = containers.iter().map(pair).collect();
    let whole = vec![[0, 1].map(|side| each.iter().map(|pair| pair[side]).sum())];
    each.iter().all(|[request, limit]| request <= limit)
        && limits.as_array().unwrap().iter().all(|item| {
            let rule = |name: &str| item[name]["memory"].as_str().map(|text| quantity::parse(text).unwrap());
            (if item["type"] == "Pod" { &whole } else { &each }).iter().all(|&[request, limit]| {
                rule("min").is_none_or(|min| request >= min)
                    && rule("max").is_none_or(|max| limit <= max)
                    && rule("maxLimitRequestRatio").is_none_or(|ratio| limit / request <= ratio)
            })
        })
}

#[test]
fn a_valid_pod_stays_valid_under_any_limit_range() {
    let (advisors, mut random) = ([advisor("RaiseOnly"), advisor("Managed")], ChaCha8Rng::seed_from_u64(1));
    let (mut valid, mut changed) = (0, 0);
    for _ in 0..6000 {
        let mut resources = || {
            let request = random.random_range(20..1500);
            memory(&format!("{request}Mi"), &format!("{}Mi", request * random.random_range(1..5)))
        };
        let (own, other) = (resources(), resources());
        let mut pod = pod(random.random_range(50..3000), own);
        pod["spec"]["containers"].as_array_mut().unwrap().push(json!({ "name": "logs", "resources": other }));
        let limits = json!(["Container", "Pod"].map(|scope| {
            let rules = [
                ("min", format!("{}Mi", random.random_range(1..900))),
                ("max", format!("{}Mi", random.random_range(1000..9000))),
                ("maxLimitRequestRatio", format!("{:.1}", random.random_range(1.0..5.0))),
            ];
            let mut item = json!({ "type": scope });
            rules
                .into_iter()
                .filter(|_| random.random_bool(0.5))
                .for_each(|(name, amount)| item[name] = json!({ "memory": amount }));
            item
        }));
        if is_valid(&pod, &limits) {
            let sized = admitted(advisors.choose(&mut random).unwrap(), pod.clone(), limits.clone());
            assert!(is_valid(&sized, &limits), "{pod} became {sized} under {limits}");
            assert_eq!(sized["spec"]["containers"][1], pod["spec"]["containers"][1]);
            (valid, changed) = (valid + 1, changed + usize::from(sized != pod));
        }
    }
    assert!(valid > 500 && changed * 10 > valid * 8, "{changed} of {valid} valid pods were sized");
}
