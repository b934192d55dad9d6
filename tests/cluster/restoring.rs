//! A half-done sweep and its history, through a backup.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::*;

/// Backs a sweep up while it runs, and restores it elsewhere with no UID, status or `dropped` metadata.
fn finishes_after_a_restore(dropped: &[&str]) {
    let (source, target) = Namespace::pair();
    source.apply_core("ConfigMap", "data", json!({ "runs.csv": "mib\n1\n2\n3\n4\n5\n" }));
    let sweep = json!({ "configMap": { "name": "sim", "key": "runs.csv" } });
    source.apply(&job("hold $(mib) sleep 2", "32Mi", json!({ "sweep": sweep, "parallelism": { "max": 1 } })));
    source.once("two are done", |job| job["status"]["runs"]["succeeded"].as_u64() >= Some(2));
    let mut backup = source.list("sj,configmaps,runhistories,sp");
    source.kubectl("delete sj sim");
    backup.retain(|object| object["metadata"]["name"] != "kube-root-ca.crt");
    for object in &mut backup {
        object.as_object_mut().unwrap().remove("status");
        let is_dropped = |key: &str| ["uid", "resourceVersion", "namespace"].contains(&key) || dropped.contains(&key);
        object["metadata"].as_object_mut().unwrap().retain(|key, _| !is_dropped(key));
        target.run("kubectl", "create -f -", &object.to_string()).unwrap();
    }

    let history = target.succeeded();
    assert_eq!(history[..2], source.history("sim")[..2]);
    assert_eq!(history.iter().map(|record| record.text("mib")).sorted().collect_vec(), ["1", "2", "3", "4", "5"]);
    assert!(target.list("jobs").len() <= 3, "finished runs ran again");
    assert!(target.runs("sim").iter().all(|run| run["peak_memory_bytes"].is_number()));
    let owner = |object: &Value| object["metadata"]["ownerReferences"][0]["uid"].clone();
    let owners = target.list("configmaps -l simsize.dev/job").iter().map(owner).collect_vec();
    assert_eq!(owners, vec![target.get("sj/sim")["metadata"]["uid"].take(); 2]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_restored_sweep_goes_on_from_its_ledger() {
    finishes_after_a_restore(&["ownerReferences"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_restored_sweep_whose_ledger_was_collected_goes_on_from_its_history() {
    finishes_after_a_restore(&[]);
}
