//! `simsize history`, and what a profile does with it.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn an_imported_history_sizes_the_first_run_and_survives_a_round_trip() {
    let ns = Namespace::new();
    let rows: String = (1..=40).map(|step| format!("{};{} MiB;lmp\r\n", step * 5, step * 5 + 1)).collect();
    let file = format!("Runs of last year\r\n\r\nmib;Peak_Memory_Bytes;kind\r\n{rows}");
    for _ in 0..2 {
        ns.try_simsize("history import sim -", &file).unwrap();
    }
    let history = ns.complete(&job("hold $(mib)", "1Gi", json!({ "sweep": grid("mib", [102]) })));
    assert_eq!(history.len(), 41);
    assert!((103.0..135.0).contains(&history[40].given_mib()), "{:?}", history[40]);
    until("the profile counts them", || (ns.get("sp/sim")["status"]["measured"] == 41).then_some(()));

    let exported = ns.simsize("history export sim");
    ns.try_simsize("history import copy -", &exported).unwrap();
    assert_eq!(ns.simsize("history export copy"), exported);
}

#[test]
#[ignore = "needs a cluster"]
fn a_history_outlives_its_profile_until_it_is_purged() {
    let ns = Namespace::new();
    let rows: String = (0..3000).map(|step| format!("{step},{}\n", 50_000_000 + step)).collect();
    ns.try_simsize("history import sim -", &format!("step,peak_memory_bytes\n{rows}")).unwrap();
    ns.kubectl("delete sp sim");
    assert_eq!(ns.history("sim").len(), 3000);

    ns.simsize("history purge sim");
    assert!(ns.list("runhistories").is_empty());
    assert_says(ns.try_simsize("history export sim", "").unwrap_err(), "there is no SizingProfile sim in namespace");
}

#[test]
#[ignore = "needs a cluster"]
fn an_unreadable_chunk_is_reported_and_left_untouched() {
    let ns = Namespace::new();
    let (metadata, spec) = (
        json!({ "name": "sim-00000000", "labels": { "simsize.dev/profile": "sim" } }),
        json!({ "format": 9, "records": "?" }),
    );
    ns.apply(
        &json!({ "apiVersion": "simsize.dev/v1alpha1", "kind": "RunHistory", "metadata": metadata, "spec": spec }),
    );
    assert_eq!(outcomes(&ns.complete(&job("sleep 0", "32Mi", json!({})))), ["succeeded"]);
    assert_eq!(ns.get("runhistory/sim-00000000")["spec"], spec);
    let ready = until("the profile says so", || {
        Some(condition(&ns.get("sp/sim"), "Ready").clone()).filter(|it| it["status"] == "False")
    });
    assert_says(&ready["message"], "sim-00000000 is left out: it has format 9");
}
