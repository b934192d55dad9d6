//! From past runs and present sweeps to the groups that a plan reports.

use std::collections::HashMap;

use itertools::{Itertools, izip};

use super::spec::Spec;
use crate::api::GroupStatus;
use crate::data::tasks::Task;
use crate::data::{duration, quantity};
use crate::groups::demand::{Planner, loads};
use crate::groups::packing::Packing;
use crate::groups::{self, Clusterer, Group, Grouping, Size, warm};
use crate::operator::conditions::Refusal;

const MIB: f64 = (1 << 20) as f64;
/// Each step is one horizon: a week of the default one.
const STEPS: usize = 336;
/// A group keeps its size while that is enough and no more than this much too large, as a new one replaces its placeholders.
const STEADY: f64 = 1.25;
const SMALLEST: Size = Size { cpu: 0.01, memory: 16.0 * MIB };

/// The finished runs of some profiles.
#[derive(Debug, Default)]
pub struct History {
    pub tasks: Vec<Task>,
    jobs: HashMap<(String, String), usize>,
    /// The position of each profile's latest task.
    latest: HashMap<String, usize>,
}

impl History {
    /// `task` is given the number that tells this profile's runs of this kind from others.
    pub fn add(&mut self, profile: &str, kind: &str, task: impl FnOnce(usize) -> Option<Task>) {
        let next = self.jobs.len();
        if let Some(task) = task(*self.jobs.entry((profile.into(), kind.into())).or_insert(next)) {
            self.latest.insert(profile.into(), self.tasks.len());
            self.tasks.push(task);
        }
    }
}

/// A SimulationJob that has runs to do.
#[derive(Debug, Clone)]
pub struct Sweep {
    pub profile: String,
    pub template: Size,
    /// Those that exist.
    pub active_pods: u32,
    /// Those that it would run at once if there were room.
    pub known_pods: u32,
}

pub fn groups(
    spec: &Spec,
    history: &History,
    sweeps: &[Sweep],
    earlier: &[GroupStatus],
    now: f64,
) -> Result<Vec<GroupStatus>, Refusal> {
    let grouping = Grouping::of(&history.tasks, spec.most_groups, Clusterer::Dec)
        .map_err(|error| Refusal::new("TooFewRuns", error))?;
    let earlier = earlier.iter().filter_map(|status| Some((status.name.clone(), group_of(status)?))).collect_vec();
    let home = |sweep: &Sweep| {
        history
            .latest
            .get(&sweep.profile)
            .map_or_else(|| grouping.nearest(sweep.template), |&task| grouping.of_tasks[task])
    };

    let (mut statuses, mut wanted) = (Vec::new(), Vec::new());
    for (index, group, name) in izip!(0.., &grouping.groups, groups::names(&grouping.groups, &earlier)) {
        let pods = |count: fn(&Sweep) -> u32| {
            sweeps.iter().filter(|sweep| home(sweep) == index).map(count).fold(0, u32::saturating_add)
        };
        let (active, known) = (pods(|sweep| sweep.active_pods), pods(|sweep| sweep.known_pods));
        let mut loads = loads(
            grouping.members(&history.tasks, index),
            now - STEPS as f64 * spec.horizon_seconds,
            spec.horizon_seconds,
            STEPS,
        );
        // A run has no record until it ends.
        loads[STEPS - 1].pods = loads[STEPS - 1].pods.max(f64::from(active));
        let planner = Planner::new(spec.method, spec.horizon_seconds, &loads);
        let expected_pods = (planner.expected().pods.round() as u32).max(known);

        let needed = Size { cpu: group.size.cpu.max(planner.expected().cpu), ..group.size };
        let size = steadied(needed, earlier.iter().find(|(own, _)| *own == name).map(|(_, group)| group.size));
        wanted.push((size, expected_pods.saturating_sub(active)));
        statuses.push(GroupStatus {
            name,
            cpu: size.cpu.to_string(),
            memory: format!("{}Mi", size.memory / MIB),
            length: duration::format(group.seconds),
            share_percent: (100.0 * group.share).round() as u32,
            expected_pods,
            warm_pods: 0,
            node_shape: Packing::best(size).map(|packing| packing.to_string()),
            method: if planner.uses_network() { "ConvLstm" } else { "Pools" }.into(),
        });
    }
    Ok(izip!(statuses, warm::within(spec.limits, &wanted))
        .map(|(status, warm_pods)| GroupStatus { warm_pods, ..status })
        .collect())
}

fn group_of(status: &GroupStatus) -> Option<Group> {
    let size = Size { cpu: quantity::parse(&status.cpu).ok()?, memory: quantity::parse(&status.memory).ok()? };
    Some(Group {
        size,
        seconds: duration::parse(&status.length).ok()?.as_secs_f64(),
        share: f64::from(status.share_percent) / 100.0,
    })
}

/// In hundredths of a core and whole MiB.
fn steadied(needed: Size, earlier: Option<Size>) -> Size {
    let steady = |needed: f64, earlier: Option<f64>| {
        earlier.filter(|earlier| (needed..=STEADY * needed).contains(earlier)).unwrap_or(needed)
    };
    let cpu = (100.0 * needed.cpu.max(SMALLEST.cpu) - 0.01).ceil() / 100.0;
    let memory = (needed.memory.max(SMALLEST.memory) / MIB).ceil() * MIB;
    Size { cpu: steady(cpu, earlier.map(|size| size.cpu)), memory: steady(memory, earlier.map(|size| size.memory)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::groups::demand::Method;

    const SPEC: Spec = Spec {
        most_groups: 2,
        horizon_seconds: 100.0,
        method: Method::Auto,
        limits: Size { cpu: 100.0, memory: f64::INFINITY },
    };

    /// Three small runs at all times until second 2,000, and this many large ones long before.
    fn history(large_runs: usize) -> History {
        let mut history = History::default();
        let task = |submitted, cpu, mib: f64| Task {
            submitted,
            seconds: 100.0,
            cpu,
            memory: mib * MIB,
            pods: 1,
            ..Task::default()
        };
        (0..60).for_each(|run| {
            history.add("small", "", |job| Some(Task { job, ..task(f64::from(run / 3) * 100.0, 0.5, 200.0) }))
        });
        (0..large_runs).for_each(|_| history.add("large", "", |job| Some(Task { job, ..task(-1e6, 8.0, 9000.0) })));
        history
    }

    fn summary(groups: &[GroupStatus]) -> Vec<String> {
        groups
            .iter()
            .map(|it| format!("{} {} {} {}/{}", it.name, it.cpu, it.memory, it.warm_pods, it.expected_pods))
            .collect()
    }

    #[test]
    fn queued_runs_are_known_demand_and_only_pods_that_do_not_exist_yet_are_kept_warm() {
        let plan = |sweeps: &[Sweep]| summary(&groups(&SPEC, &history(20), sweeps, &[], 2000.0).unwrap());
        assert_eq!(plan(&[]), ["g1 0.5 200Mi 3/3", "g2 8 9000Mi 0/0"]);
        let new =
            Sweep { profile: "new".into(), template: Size { cpu: 6.0, memory: 1e10 }, active_pods: 2, known_pods: 9 };
        assert_eq!(plan(std::slice::from_ref(&new)), ["g1 0.5 200Mi 3/3", "g2 8 9000Mi 7/9"]);
        assert_eq!(
            plan(&[Sweep { known_pods: 27, ..new }]),
            ["g1 0.5 200Mi 1/3", "g2 8 9000Mi 12/27"],
            "within the limits"
        );
    }

    #[test]
    fn a_group_keeps_its_name_when_another_becomes_the_commonest() {
        let first = groups(&SPEC, &history(20), &[], &[], 2000.0).unwrap();
        assert_eq!(
            summary(&groups(&SPEC, &history(200), &[], &first, 2000.0).unwrap()),
            ["g2 8 9000Mi 0/0", "g1 0.5 200Mi 3/3"]
        );
        assert_eq!(groups(&SPEC, &History::default(), &[], &first, 0.0).unwrap_err().reason, "TooFewRuns");
    }
}
