//! Recorded tasks on capacity that is planned by group, beside one size for all.
//!
//! Capacity comes in slots of each size. A task takes a slot of the smallest size that holds it, and waits for one
//! if none is free. Slots are planned a step ahead, for the forecast or for the tasks known to be there.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use itertools::Itertools;

use super::demand::{Method, Planner, loads};
use super::{Clusterer, Grouping, Size, TooFewTasks};
use crate::data::tasks::Task;

/// The sizes are learnt from this share of the tasks, which are then left out of the measures.
const LEARNING_SHARE: f64 = 0.25;
/// The largest slot holds this share of those tasks.
const HELD_SHARE: f64 = 0.999;
/// The trace is cut into this many steps, and a task that has waited this many is rejected.
pub const STEPS: usize = 100;
const PATIENCE_STEPS: f64 = 5.0;

/// The paper's four measures, and the idle capacity.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct Measures {
    /// The share of the slots that tasks asked for, averaged over CPU and memory.
    pub utilisation: f64,
    /// The rest of the slots, as a share of what tasks asked for.
    pub idle: f64,
    /// The mean wait for a slot.
    pub response_seconds: f64,
    /// The share of tasks that no slot holds, or that waited too long.
    pub rejection_rate: f64,
    /// From the first task's arrival to the last one's end.
    pub makespan_seconds: f64,
}

/// Tasks in order of arrival, of which the first are only learnt from.
#[derive(Debug, Clone, Copy)]
pub struct Trace<'a> {
    tasks: &'a [Task],
    learnt: usize,
    /// The length of a step.
    pub step_seconds: f64,
}

impl<'a> Trace<'a> {
    /// There must be at least one task.
    pub fn new(tasks: &'a [Task]) -> Self {
        let span = tasks.first().zip(tasks.last()).map_or(0.0, |(first, last)| last.submitted - first.submitted);
        Self { tasks, learnt: (LEARNING_SHARE * tasks.len() as f64) as usize, step_seconds: (span / STEPS as f64).max(1e-3) }
    }

    /// The tasks that are measured.
    pub fn scored(&self) -> usize {
        self.tasks.len() - self.learnt
    }

    /// The one size that would serve all tasks.
    pub fn one_size(&self) -> Size {
        Size::holding(self.tasks[..self.learnt].iter(), HELD_SHARE)
    }

    /// The groups' sizes, the smallest first. The largest is raised to the one size, so that both hold the same tasks.
    pub fn sizes(&self, most: usize, clusterer: Clusterer) -> Result<Vec<Size>, TooFewTasks> {
        let (largest, groups) = (self.one_size(), Grouping::of(&self.tasks[..self.learnt], most, clusterer)?.groups);
        let bulk = |size: &Size| size.cpu / largest.cpu.max(1e-12) + size.memory / largest.memory.max(1e-12);
        let sizes = groups.iter().map(|group| Size { cpu: group.size.cpu.min(largest.cpu), memory: group.size.memory.min(largest.memory) });
        Ok(sizes.sorted_by(|a, b| bulk(a).total_cmp(&bulk(b))).dropping_back(1).chain([largest]).dedup().collect())
    }

    /// The measures for the first `count` tasks after those learnt from, as if no others came.
    pub fn replay(&self, sizes: &[Size], method: Method, count: usize) -> Measures {
        let (learnt, rest) = self.tasks.split_at(self.learnt);
        let scored = &rest[..count.min(rest.len())];
        let Some(start) = scored.first().map(|task| task.submitted) else { return Measures::default() };
        let slot_of = |task: &Task| sizes.iter().position(|size| task.cpu <= size.cpu && task.memory <= size.memory);
        let mut totals = Totals { rejected: scored.iter().filter(|task| slot_of(task).is_none()).count(), ..Totals::default() };
        for (index, &size) in sizes.iter().enumerate() {
            let own = |tasks: &'a [Task]| tasks.iter().filter(|task| slot_of(task) == Some(index)).collect_vec();
            self.serve(size, method, start, (&own(learnt), &own(scored)), &mut totals);
        }
        let utilisation = [0, 1].map(|resource| totals.used[resource] / totals.held[resource]).iter().sum::<f64>() / 2.0;
        Measures {
            utilisation,
            idle: 1.0 / utilisation - 1.0,
            response_seconds: totals.waited / (scored.len() - totals.rejected).max(1) as f64,
            rejection_rate: totals.rejected as f64 / scored.len() as f64,
            makespan_seconds: (totals.last_end - start).max(0.0),
        }
    }

    /// Runs the tasks of one size. Those learnt from have slots of their own, and only give the forecast a history.
    fn serve(&self, size: Size, method: Method, start: f64, (learnt, tasks): (&[&Task], &[&Task]), totals: &mut Totals) {
        let step = self.step_seconds;
        let Some(last_arrival) = tasks.last().map(|task| task.submitted) else { return };
        let before = ((start - self.tasks[0].submitted) / step) as usize;
        let steps = ((last_arrival - start) / step + PATIENCE_STEPS) as usize + 1;
        let all = loads(learnt.iter().chain(tasks).copied(), start - before as f64 * step, step, before + steps);
        let earlier = loads(learnt.iter().copied(), start - step, step, steps);
        let mut planner = Planner::new(method, step, &all[..before]);

        let mut slots = Slots { coming: tasks.iter().copied().collect(), waiting: VecDeque::new(), ends: BinaryHeap::new() };
        for (index, (&load, earlier)) in all[before..].iter().zip(earlier).enumerate() {
            let now = start + index as f64 * step;
            let known = slots.ends.len() as f64 + slots.waiting.iter().map(|task| f64::from(task.pods)).sum::<f64>();
            let count = (planner.expected().pods - earlier.pods).round().max(known);
            totals.hold(size, count * step);
            slots.run(count as usize, now..now + step, PATIENCE_STEPS * step, totals);
            planner.observe(load);
        }
        // With nothing more to come, each slot goes when its task ends.
        let end = start + steps as f64 * step;
        totals.hold(size, slots.ends.iter().map(|ends| (f64::from_bits(ends.0) - end).max(0.0)).sum());
        totals.rejected += slots.waiting.len();
    }
}

#[derive(Default)]
struct Totals {
    /// CPU and memory, each times seconds.
    held: [f64; 2],
    used: [f64; 2],
    waited: f64,
    rejected: usize,
    last_end: f64,
}

impl Totals {
    fn hold(&mut self, size: Size, slot_seconds: f64) {
        self.held = [self.held[0] + size.cpu * slot_seconds, self.held[1] + size.memory * slot_seconds];
    }
}

struct Slots<'a> {
    coming: VecDeque<&'a Task>,
    waiting: VecDeque<&'a Task>,
    /// When each busy slot comes free, as the bits of a time that is not negative, which sort as it does.
    ends: BinaryHeap<Reverse<u64>>,
}

impl Slots<'_> {
    /// Lets this many slots serve for one step.
    fn run(&mut self, count: usize, step: std::ops::Range<f64>, patience: f64, totals: &mut Totals) {
        let mut now = step.start;
        while now < step.end {
            while self.ends.peek().is_some_and(|end| f64::from_bits(end.0) <= now) {
                self.ends.pop();
            }
            while let Some(task) = self.coming.pop_front_if(|task| task.submitted <= now) {
                self.waiting.push_back(task);
            }
            while self.waiting.pop_front_if(|task| now - task.submitted > patience).is_some() {
                totals.rejected += 1;
            }
            while let Some(task) = self.waiting.pop_front_if(|task| self.ends.len() + task.pods as usize <= count) {
                let (end, pod_seconds) = (now + task.seconds, f64::from(task.pods) * task.seconds);
                self.ends.extend(std::iter::repeat_n(Reverse(end.to_bits()), task.pods as usize));
                totals.used = [totals.used[0] + task.cpu * pod_seconds, totals.used[1] + task.memory * pod_seconds];
                (totals.waited, totals.last_end) = (totals.waited + now - task.submitted, totals.last_end.max(end));
            }
            let next_end = self.ends.peek().map(|end| f64::from_bits(end.0));
            now = next_end.into_iter().chain(self.coming.front().map(|task| task.submitted)).fold(step.end, f64::min);
        }
    }
}
