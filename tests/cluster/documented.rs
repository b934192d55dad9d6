//! The manual's examples and commands, on the cluster. Those of installing have a test of their own.

use std::fs;

use serde_json::{Value, json};

use crate::manual::{ON_A_CLUSTER, Shell, blocks, commands, pages};
use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn every_object_in_the_manual_is_accepted() {
    let ns = Namespace::new();
    for yaml in pages().iter().flat_map(|page| blocks(page, "yaml")) {
        for mut object in serde_saphyr::from_multiple::<Value>(&yaml).unwrap() {
            match object["apiVersion"].as_str() {
                // The test cluster has no KEDA.
                Some("keda.sh/v1alpha1") => {}
                Some(_) => {
                    object["metadata"]["namespace"].take();
                    ns.dry_run(&object);
                }
                None => drop(ns.run("helm", "template charts/simsize -f -", &object.to_string()).unwrap()),
            }
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn every_command_on_a_cluster_runs_as_written() {
    let (ns, shell) = (Namespace::new(), Shell::new());
    let rows: String = (1..=20).map(|step| format!("{step}000,{step}0Mi\n")).collect();
    let history = format!("cells,peak_memory_bytes\n{rows}");
    fs::write(shell.0.path().join("last-year.csv"), &history).unwrap();
    let mut melt = job("print ran", "32Mi", json!({ "sweep": { "repeats": 4 }, "profile": "lammps" }));
    melt["metadata"]["name"] = json!("melt");
    ns.complete(&melt);
    let mut solver = adopting("Recommend", "RaiseOnly");
    solver["metadata"]["name"] = json!("solver");
    ns.apply(&solver);
    ns.try_simsize("history import solver -", &history).unwrap();
    ns.apply(&plain_pod("solver-x7k2p", "print ran", json!({})));

    shell.run(&format!(
        "cp $KUBECONFIG own; KUBECONFIG=own kubectl config set-context --current --namespace {}",
        ns.name
    ));
    for page in ON_A_CLUSTER.into_iter().filter(|&page| page != "docs/install.md") {
        commands(page).iter().for_each(|line| drop(shell.run(&format!("export KUBECONFIG=own; {line}"))));
    }
    assert_says(fs::read_to_string(shell.0.path().join("report.html")).unwrap(), "On the cluster");
}
