//! Every way in and out that docs/install.md gives, with its commands as written.

use std::fs;

use serde_json::json;

use crate::manual::{Shell, commands};
use crate::planning::{once_ready, plan_for_steady_runs};
use crate::support::*;

/// The test cluster can pull nothing, and its Prometheus is too old for one key.
const OWN_IMAGES: &str = "
    sed -i '/fallback_scrape_protocol/d' deploy/simsize.yaml
    sed -i 's|newName: simsize}|newName: localhost/simsize, newTag: dev}|' deploy/kustomization.yaml
    echo '  - {name: prom/prometheus, newName: localhost/prometheus, newTag: dev}' >>deploy/kustomization.yaml";

fn documented(start: &str) -> String {
    commands("docs/install.md").into_iter().find(|line| line.starts_with(start)).unwrap()
}

fn assert_nothing_is_left_in_the_way(ns: &Namespace) {
    assert!(!ns.get("pods").to_string().contains("simsize.dev/record"));
    assert_eq!((ns.list("mutatingwebhookconfigurations").len(), ns.list("deployments").len()), (0, 0));
}

#[test]
#[ignore = "needs a cluster"]
fn a_sweep_and_its_history_outlast_uninstalling_an_upgrade_and_a_change_of_installer() {
    let (ns, shell) = (Namespace::alone(), Shell::new());
    let install = format!("IMAGE=localhost/simsize; {} --values hack/values.yaml", documented("helm upgrade"));
    let runs_a_job = |name: &str| {
        let mut job = job("sleep 0", "32Mi", json!({}));
        job["metadata"]["name"] = json!(name);
        assert_eq!(outcomes(&ns.complete(&job)), ["succeeded"]);
    };
    ns.apply(&adopting("Apply", "RaiseOnly"));
    ns.apply(&job("sleep $(seconds)", "32Mi", json!({ "sweep": grid("seconds", [0, 600]) })));
    ns.once("one run has succeeded", |job| job["status"]["runs"]["succeeded"] == 1);
    ns.apply(&plan_for_steady_runs(&ns, 32.0));
    once_ready(&ns, "capacityplan/sims", "Warming");

    shell.run(&documented("helm uninstall"));
    assert_nothing_is_left_in_the_way(&ns);
    assert_eq!(ns.history("sim").len(), 41);

    shell.run("cp -r charts/simsize older; sed -i 's/ runTimeout:/ oldTimeout:/' older/files/crds/simulationjobs.*");
    shell.run(&install.replace("charts/simsize", "older"));
    assert_says(failed_checks(), "older than 0.");
    shell.run(&format!("helm package charts/simsize; {}", install.replace("charts/simsize", "simsize-*.tgz")));
    assert!(!failed_checks().contains("CRDs"));
    runs_a_job("packaged");
    shell.run(&documented("helm uninstall"));

    shell.run(&format!("cp -r {:?} .; {OWN_IMAGES}", fs::canonicalize("deploy").unwrap()));
    shell.run(&documented("kubectl apply -k"));
    runs_a_job("kustomized");
    shell.run(&format!("{} --dry-run=server", documented("kubectl apply -f")));
    shell.run(&documented("kubectl delete"));
    assert_nothing_is_left_in_the_way(&ns);

    shell.run(&install);
    let runs = ns.runs("sim");
    assert_eq!([&runs[0]["outcome"], &runs[1]["outcome"]], ["succeeded", "active"]);
    assert_eq!((&runs[1]["attempts"], ns.history("sim").len()), (&json!(1), 41));
}
