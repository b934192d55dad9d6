//! How many runs go at once.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn a_deadline_sets_the_parallelism_and_never_stops_a_run() {
    let ns = Namespace::new();
    let rows: String = (0..12).map(|run| format!("{}.{run},9000000\n", 14 + run % 2)).collect();
    ns.try_simsize("history import sim -", &format!("runtime_seconds,peak_memory_bytes\n{rows}")).unwrap();
    let due_in = |deadline| {
        let spec = json!({ "sweep": { "repeats": 40 }, "parallelism": { "min": 1, "max": 5 }, "deadline": deadline });
        let mut job = job("sleep 15", "32Mi", spec);
        // Other tests may have asked for all of the node's cores, and a sweep that waits for room plans differently.
        container(&mut job)["resources"]["requests"] = json!({ "memory": "32Mi" });
        ns.apply(&job);
        ns.once("it is planned", |job| job["status"]["observedGeneration"] == job["metadata"]["generation"])
    };

    let loose = due_in("2h");
    assert_eq!(
        (&loose["status"]["parallelism"], &condition(&loose, "OnSchedule")["status"]),
        (&json!(1), &json!("True"))
    );
    let finish = |end: &str| loose["status"]["finish"][end].as_str().unwrap();
    assert!(finish("earliest") < finish("expected") && finish("expected") < finish("latest"));

    let tight = due_in("6m");
    assert!((3..=4).contains(&tight["status"]["parallelism"].as_u64().unwrap()), "{}", tight["status"]);

    let hopeless = due_in("100s");
    assert_eq!(hopeless["status"]["runs"]["active"], 5);
    assert_eq!(condition(&hopeless, "OnSchedule")["reason"], "DeadlineOutOfReach");

    assert_eq!(due_in("2h")["status"]["parallelism"], 1);
    let later = ns.once("those runs have ended", |job| job["status"]["runs"]["succeeded"].as_u64() >= Some(5));
    assert_eq!(later["status"]["runs"]["active"], 1);
    assert!(outcomes(&ns.history("sim")).iter().all(|&outcome| outcome == "succeeded"));
}
