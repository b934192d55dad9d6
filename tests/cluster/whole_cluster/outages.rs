//! What happens while the operator or Prometheus is away.

use itertools::Itertools;
use serde_json::json;

use super::{Stopped, upgrade};
use crate::support::*;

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
