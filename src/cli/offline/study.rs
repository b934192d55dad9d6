//! What `simsize groups` finds in some tasks.

use itertools::Itertools;
use rayon::prelude::*;

use super::units::{self, count, figures, percent};
use crate::data::duration;
use crate::data::tasks::Task;
use crate::groups::demand::{Load, Method, Planner, loads};
use crate::groups::packing::Packing;
use crate::groups::replay::{Measures, STEPS, Trace};
use crate::groups::{Clusterer, Grouping, LEAST_TASKS, TooFewTasks};
use crate::learn::clustering::adjusted_rand_index;

/// The numbers of tasks that the grouping paper measures.
const COUNTS: [usize; 4] = [100, 200, 300, 400];

#[derive(serde::Serialize)]
pub struct Study {
    #[serde(flatten)]
    pub grouping: Grouping,
    /// The adjusted Rand index between the groups and those of k-means.
    agreement_with_k_means: f64,
    /// Each method's mean error in pods over the second half, as a share of the pods.
    errors: Vec<(String, f64)>,
    replays: Vec<Replay>,
    #[serde(skip)]
    pub is_in_bytes: bool,
    #[serde(skip)]
    pub step_seconds: f64,
    /// For each group.
    #[serde(skip)]
    pub loads: Vec<Vec<Load>>,
}

#[derive(serde::Serialize)]
struct Replay {
    tasks: usize,
    sized: &'static str,
    #[serde(flatten)]
    measures: Measures,
}

pub struct Table {
    pub title: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    pub note: String,
}

impl Study {
    /// The tasks must be in order of arrival.
    pub fn of(tasks: &[Task], most: usize, is_in_bytes: bool) -> Result<Self, TooFewTasks> {
        let (grouping, plain) =
            rayon::join(|| Grouping::of(tasks, most, Clusterer::Dec), || Grouping::of(tasks, most, Clusterer::KMeans));
        let (grouping, trace) = (grouping?, Trace::new(tasks));
        let of_group = |group| loads(grouping.members(tasks, group), tasks[0].submitted, trace.step_seconds, STEPS);
        let loads = (0..grouping.groups.len()).map(of_group).collect_vec();
        let errors = Method::ALL.par_iter().map(|&method| (method.name(), error(method, trace.step_seconds, &loads)));

        // With too few tasks to learn sizes from a part of them, there is no replay.
        let sizings = [
            ("one size", None),
            ("by group", Some((most, Clusterer::Dec))),
            ("by k-means", Some((most, Clusterer::KMeans))),
        ];
        let sizings: Option<Vec<_>> =
            sizings.par_iter().map(|&(name, groups)| Some((name, trace.slots(groups).ok()?))).collect();
        let counts = COUNTS.into_iter().filter(|&count| count < trace.scored()).chain([trace.scored()]);
        let replays = counts.cartesian_product(sizings.iter().flatten()).collect_vec().into_par_iter().with_max_len(1);
        let replays = replays.map(|(tasks, (sized, slots))| Replay {
            tasks,
            sized,
            measures: trace.replay(slots, Method::Auto, tasks),
        });
        Ok(Self {
            agreement_with_k_means: adjusted_rand_index(&grouping.of_tasks, &plain?.of_tasks),
            errors: errors.collect(),
            replays: replays.collect(),
            step_seconds: trace.step_seconds,
            grouping,
            is_in_bytes,
            loads,
        })
    }

    pub fn tables(&self) -> [Table; 3] {
        let groups = self.grouping.groups.iter().zip(1..).map(|(group, number)| {
            let memory = if self.is_in_bytes { units::bytes(group.size.memory) } else { figures(group.size.memory) };
            let node = Packing::best(group.size)
                .filter(|_| self.is_in_bytes)
                .map_or("-".into(), |packing| packing.to_string());
            vec![
                format!("g{number}"),
                percent(group.share),
                figures(group.size.cpu),
                memory,
                duration::format(group.seconds),
                node,
            ]
        });
        let replays = self.replays.iter().map(|Replay { tasks, sized, measures: it }| {
            let [response, makespan] = [it.response_seconds, it.makespan_seconds].map(duration::format);
            vec![
                count(*tasks),
                (*sized).into(),
                percent(it.utilisation),
                percent(it.idle),
                response,
                format!("{:.2}%", 100.0 * it.rejection_rate),
                makespan,
            ]
        });
        let step = duration::format(self.step_seconds);
        [
            Table {
                title: "The groups",
                columns: &["GROUP", "SHARE", "CPU", "MEMORY", "LENGTH", "BEST NODE"],
                rows: groups.collect(),
                note: format!(
                    "A size holds most of its group. Agreement with k-means (adjusted Rand index): {:.2}.",
                    self.agreement_with_k_means
                ),
            },
            Table {
                title: "Forecasts",
                columns: &["METHOD", "ERROR"],
                rows: self.errors.iter().map(|(method, error)| vec![method.clone(), percent(*error)]).collect(),
                note: format!(
                    "Of each group's pods in the next {step}, over the second half. The first four train the Conv+LSTM network."
                ),
            },
            Table {
                title: "Capacity by group, beside one size for all",
                columns: &["TASKS", "SIZED", "UTILISATION", "IDLE", "RESPONSE", "REJECTED", "MAKESPAN"],
                rows: replays.collect(),
                note: format!(
                    "The first quarter of the tasks, which must be {LEAST_TASKS} or more, is only learnt from. \
                     Slots are planned {step} ahead. Idle is a share of what the tasks asked for."
                ),
            },
        ]
    }
}

fn error(method: Method, step_seconds: f64, groups: &[Vec<Load>]) -> f64 {
    let (mut error, mut pods) = (0.0, 0.0);
    for (known, unseen) in groups.iter().map(|loads| loads.split_at(loads.len() / 2)) {
        let mut planner = Planner::new(method, step_seconds, known);
        for &load in unseen {
            (error, pods) = (error + (planner.expected().pods - load.pods).abs(), pods + load.pods);
            planner.observe(load);
        }
    }
    error / f64::max(pods, 1.0)
}
