//! Recorded tasks on capacity that is planned by group, beside one size for all.
//!
//! Capacity comes in slots of each size. A task takes a slot of the smallest size that holds it, and waits for one
//! if none is free. Slots are planned a step ahead, for the forecast or for the tasks known to be there.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use itertools::Itertools;

use super::demand::{Method, Planner, loads};
use super::{Clusterer, Grouping, Size, TooFewTasks};
use crate::data::tasks::Task;

/// The first sizes are learnt from this share of the tasks, which are left out of the measures. They are learnt this
/// many times in all.
const LEARNING_SHARE: f64 = 0.25;
const LESSONS: usize = 8;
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
        Self {
            tasks,
            learnt: (LEARNING_SHARE * tasks.len() as f64) as usize,
            step_seconds: (span / STEPS as f64).max(1e-3),
        }
    }

    /// The tasks that are measured.
    pub fn scored(&self) -> usize {
        self.tasks.len() - self.learnt
    }

    /// For each task, the size of its slot, if any holds it. With no `groups` there is one size for all.
    ///
    /// Sizes are learnt again and again from the tasks so far. A task that no group's size holds gets the one size.
    pub fn slots(&self, groups: Option<(usize, Clusterer)>) -> Result<Vec<Option<Size>>, TooFewTasks> {
        let mut slots = Vec::new();
        let lessons = (self.learnt..self.tasks.len()).step_by(self.scored().div_ceil(LESSONS));
        for (known, until) in lessons.chain([self.tasks.len()]).tuple_windows() {
            let earlier = &self.tasks[..known];
            let largest = Size::for_all(earlier);
            let grouping = groups.map(|(most, clusterer)| Grouping::of(earlier, most, clusterer)).transpose()?;
            let sizes = grouping.iter().flat_map(|grouping| &grouping.groups).map(|group| group.size).chain([largest]);
            let sizes = sizes.sorted_by(|a, b| a.bulk(largest).total_cmp(&b.bulk(largest))).collect_vec();
            let slot_of = |task: &Task| sizes.iter().copied().find(|size| size.holds(task));
            slots.extend(self.tasks[slots.len()..until].iter().map(slot_of));
        }
        Ok(slots)
    }

    /// The measures for the first `count` tasks after those learnt from, as if no others came.
    pub fn replay(&self, slots: &[Option<Size>], method: Method, count: usize) -> Measures {
        let (range, mut totals) = (self.learnt..self.learnt + count.min(self.scored()), Totals::default());
        let scored = &self.tasks[range.clone()];
        let Some(start) = scored.first().map(|task| task.submitted) else { return Measures::default() };
        totals.rejected = slots[range.clone()].iter().filter(|slot| slot.is_none()).count();
        for &size in slots[range.clone()].iter().flatten().unique_by(|size| [size.cpu, size.memory].map(f64::to_bits)) {
            let own = |range: Range<usize>| {
                range.filter(|&at| slots[at] == Some(size)).map(|at| &self.tasks[at]).collect_vec()
            };
            self.serve(size, method, start, (&own(0..self.learnt), &own(range.clone())), &mut totals);
        }
        // Of a resource that nothing asks for, nothing is idle.
        let share = |resource: usize| {
            if totals.held[resource] > 0.0 { totals.used[resource] / totals.held[resource] } else { 1.0 }
        };
        let utilisation = share(0).midpoint(share(1));
        Measures {
            utilisation,
            idle: 1.0 / utilisation - 1.0,
            response_seconds: totals.waited / (scored.len() - totals.rejected).max(1) as f64,
            rejection_rate: totals.rejected as f64 / scored.len() as f64,
            makespan_seconds: (totals.last_end - start).max(0.0),
        }
    }

    /// Runs the tasks of one size. Those learnt from have slots of their own, and only give the forecast a history.
    fn serve(
        &self,
        size: Size,
        method: Method,
        start: f64,
        (learnt, tasks): (&[&Task], &[&Task]),
        totals: &mut Totals,
    ) {
        let step = self.step_seconds;
        let Some(last_arrival) = tasks.last().map(|task| task.submitted) else { return };
        let before = ((start - self.tasks[0].submitted) / step) as usize;
        let steps = ((last_arrival - start) / step + PATIENCE_STEPS) as usize + 1;
        let all = loads(learnt.iter().chain(tasks).copied(), start - before as f64 * step, step, before + steps);
        let earlier = loads(learnt.iter().copied(), start - step, step, steps);
        let mut planner = Planner::new(method, step, &all[..before]);

        let mut slots =
            Slots { coming: tasks.iter().copied().collect(), waiting: VecDeque::new(), ends: BinaryHeap::new() };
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
    fn run(&mut self, count: usize, step: Range<f64>, patience: f64, totals: &mut Totals) {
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
