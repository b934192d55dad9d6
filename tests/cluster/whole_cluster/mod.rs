//! Tests that need the node's cores or memory, or that stop a part of the cluster. Each runs alone.

mod faults;
mod installing;
mod outages;
mod room;
mod sizes;

use itertools::Itertools;

use crate::support::*;

/// A Deployment of the chart, stopped until this is dropped.
struct Stopped(&'static str);

impl Stopped {
    fn new(deployment: &'static str) -> Self {
        system(&format!("scale deployment/{deployment} --replicas 0"));
        let is_own = |line: &str| line.rsplitn(3, '-').last() == Some(&format!("pod/{deployment}"));
        until("it has stopped", || (!system("get pods -o name").lines().any(is_own)).then_some(()));
        Self(deployment)
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        system(&format!("scale deployment/{} --replicas 1", self.0));
        system(&format!("rollout status deployment/{} --timeout 2m", self.0));
    }
}

fn upgrade(setting: &str) {
    let arguments = format!("upgrade simsize charts/simsize -n simsize-system --reuse-values --wait --set {setting}");
    run("helm", &arguments.split(' ').collect_vec(), "").unwrap();
}
