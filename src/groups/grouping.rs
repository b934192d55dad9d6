//! Groups of tasks, by the grouping paper's seven features.

use std::collections::HashMap;

use itertools::Itertools;
use ndarray::{Array2, Axis, array};

use crate::data::tasks::Task;
use crate::learn::clustering::{Clusters, k_means, nearest};
use crate::learn::metrics::quantile;
use crate::learn::{Scaler, Scaling};

/// Fewer tasks than this show no groups.
pub const LEAST_TASKS: usize = 20;
/// As many as the paper has.
pub const DEFAULT_GROUPS: usize = 3;
const SEED: u64 = 0;

/// Groups are for sizing, so CPU and memory each count this many times as much as the other features.
const SIZE_EMPHASIS: f64 = 3.0;
/// No feature sets a task further out than this many deviations, or a rare one would take a group for itself.
const FURTHEST: f64 = 3.0;
/// The shares of its tasks, in each resource, that a group's size may hold; and that which one size for all holds.
const HELD_SHARES: [f64; 4] = [0.99, 0.95, 0.85, 0.75];
const NEARLY_ALL: f64 = 0.999;

/// There is too little to group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0} runs have a size and a runtime, and grouping needs {LEAST_TASKS}")]
pub struct TooFewTasks(pub usize);

/// How groups are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clusterer {
    /// Deep embedded clustering.
    Dec,
    /// k-means on the same features, to compare.
    KMeans,
}

/// What one pod asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct Size {
    /// In the tasks' unit.
    pub cpu: f64,
    /// In the tasks' unit.
    pub memory: f64,
}

impl Size {
    /// The one size that would serve all these tasks.
    pub fn for_all(tasks: &[Task]) -> Self {
        Self::holding(tasks.iter(), NEARLY_ALL)
    }

    /// Whether a pod of the task fits in it.
    pub fn holds(self, task: &Task) -> bool {
        task.cpu <= self.cpu && task.memory <= self.memory
    }

    /// Its CPU and its memory, each as a share of another size's, added up.
    pub fn bulk(self, unit: Self) -> f64 {
        self.cpu / unit.cpu.max(1e-12) + self.memory / unit.memory.max(1e-12)
    }

    /// The size that would hold least for these tasks, if those that it does not hold get `fallback`.
    fn thriftiest(tasks: &[&Task], fallback: Self) -> Self {
        let held = |size: Self| {
            tasks
                .iter()
                .map(|task| task.seconds * if size.holds(task) { size } else { fallback }.bulk(fallback))
                .sum::<f64>()
        };
        let costed =
            HELD_SHARES.map(|share| Self::holding(tasks.iter().copied(), share)).map(|size| (held(size), size));
        costed.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(fallback, |(_, size)| size)
    }

    /// The size that this share of the tasks stay within, in each resource.
    fn holding<'a>(tasks: impl Iterator<Item = &'a Task> + Clone, share: f64) -> Self {
        let of = |amount: fn(&Task) -> f64| quantile(tasks.clone().map(amount), share).unwrap_or_default();
        Self { cpu: of(|task| task.cpu), memory: of(|task| task.memory) }
    }

    /// How unlike two sizes are, by their ratios.
    pub fn distance(self, other: Self) -> f64 {
        log_ratio(self.cpu, other.cpu) + log_ratio(self.memory, other.memory)
    }
}

/// Tasks that are alike.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Group {
    /// Enough for most of them: as many as wastes least, from 75% to 99% in each resource.
    #[serde(flatten)]
    pub size: Size,
    /// Their median length.
    pub seconds: f64,
    /// Their share of all tasks.
    pub share: f64,
}

/// Groups, the commonest first, and the group of each task.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Grouping {
    /// At least one.
    pub groups: Vec<Group>,
    /// A position in `groups` for each task.
    #[serde(skip)]
    pub of_tasks: Vec<usize>,
}

impl Grouping {
    /// At most `most` groups. The same tasks give the same groups.
    pub fn of(tasks: &[Task], most: usize, clusterer: Clusterer) -> Result<Self, TooFewTasks> {
        if tasks.len() < LEAST_TASKS {
            return Err(TooFewTasks(tasks.len()));
        }
        let x = features(tasks);
        let count = x.rows().into_iter().unique_by(|row| row.mapv(f64::to_bits)).take(most).count();
        let labels = match clusterer {
            _ if count < 2 => None,
            Clusterer::Dec => Clusters::fit(x.view(), count, SEED).ok().map(|clusters| clusters.assign(x.view())),
            Clusterer::KMeans => k_means(x.view(), count).ok().map(|centres| nearest(x.view(), &centres)),
        };
        let labels = labels.unwrap_or_else(|| vec![0; tasks.len()]);

        let members = labels.iter().copied().zip(tasks).into_group_map();
        let members = members
            .into_iter()
            .sorted_by_key(|(label, members)| (std::cmp::Reverse(members.len()), *label))
            .collect_vec();
        let for_all = Size::for_all(tasks);
        let group = |(_, members): &(usize, Vec<&Task>)| Group {
            size: Size::thriftiest(members, for_all),
            seconds: quantile(members.iter().map(|task| task.seconds), 0.5).unwrap_or_default(),
            share: members.len() as f64 / tasks.len() as f64,
        };
        let position = |label: usize| members.iter().position(|(own, _)| *own == label).unwrap_or(0);
        Ok(Self { groups: members.iter().map(group).collect(), of_tasks: labels.into_iter().map(position).collect() })
    }

    /// Those of the tasks that were grouped that are in this group.
    pub fn members<'a>(&'a self, tasks: &'a [Task], group: usize) -> impl Iterator<Item = &'a Task> {
        tasks.iter().zip(&self.of_tasks).filter(move |(_, own)| **own == group).map(|(task, _)| task)
    }

    /// The group for a pod of which only the size is known.
    pub fn nearest(&self, size: Size) -> usize {
        self.groups.iter().position_min_by(|a, b| a.size.distance(size).total_cmp(&b.size.distance(size))).unwrap_or(0)
    }
}

/// Resource use as CPU and memory, length, submission rate, class, priority, wait, and rejection rate.
fn features(tasks: &[Task]) -> Array2<f64> {
    let mut jobs: HashMap<usize, (f64, f64)> = HashMap::new();
    for task in tasks {
        let (submitted, rejected) = jobs.entry(task.job).or_default();
        (*submitted, *rejected) = (*submitted + 1.0, *rejected + f64::from(task.was_rejected));
    }
    let least_cpu = tasks.iter().map(|task| task.cpu).filter(|&cpu| cpu > 0.0).fold(1.0, f64::min);
    let rows = tasks.iter().map(|task| {
        let (submitted, rejected) = jobs[&task.job];
        let (cpu, memory) = (task.cpu.max(least_cpu).ln(), task.memory.max(1e-9).ln());
        [
            cpu,
            memory,
            task.seconds.ln_1p(),
            submitted.ln(),
            task.class,
            task.priority,
            task.wait_seconds.ln_1p(),
            rejected / submitted,
        ]
    });
    let x = Array2::from(rows.collect_vec());
    let standard = Scaler::fit(x.view(), Scaling::Standard).apply_all(x.view()).clamp(-FURTHEST, FURTHEST);
    // Sizes that differ by a few percent are one size, however little else varies.
    let spread = x.std_axis(Axis(0), 0.0).mapv(|deviation| (4.0 * deviation).min(1.0));
    standard * spread * array![SIZE_EMPHASIS, SIZE_EMPHASIS, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
}

fn log_ratio(a: f64, b: f64) -> f64 {
    (a.max(1e-9) / b.max(1e-9)).ln().abs()
}

/// A name for each group: that of the `earlier` group most like it, or else the first of g1, g2, ... that is free.
pub fn names(groups: &[Group], earlier: &[(String, Group)]) -> Vec<String> {
    let pairs = groups.iter().enumerate().cartesian_product(earlier);
    let pairs = pairs.map(|((index, new), (name, old))| {
        (new.size.distance(old.size) + log_ratio(new.seconds, old.seconds), index, name)
    });
    let mut names = vec![String::new(); groups.len()];
    for (_, index, name) in pairs.sorted_by(|a, b| a.0.total_cmp(&b.0)) {
        if names[index].is_empty() && !names.contains(name) {
            names[index].clone_from(name);
        }
    }
    let mut free =
        (1..).map(|number| format!("g{number}")).filter(|name| earlier.iter().all(|(taken, _)| taken != name));
    names.into_iter().filter_map(|name| if name.is_empty() { free.next() } else { Some(name) }).collect()
}
