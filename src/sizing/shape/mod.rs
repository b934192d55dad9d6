//! How many cores and ranks a run should get.

mod axis;
mod goal;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use itertools::{Itertools, iproduct};

use axis::{Axis, doublings_apart};
use goal::Curve;
pub use goal::{Goal, best};

use crate::data::Setting;
use crate::sizing::runtime::RuntimeModel;

/// The pilot stops waiting for a shape after this many turns, as its runs may be slow or may always fail.
const PILOT_TURNS: u64 = 12;
/// After the pilot, one turn in this many explores.
const EXPLORE_EVERY: u64 = 10;
/// The pilot's shapes are far apart, so in a sweep's first turns one in this many fills the gaps near the best.
const FILL_EVERY: u64 = 3;
const FILL_TURNS: u64 = 24;

/// The cores and pods of one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    /// Cores a pod.
    pub cpus: u32,
    /// Pods a run.
    pub ranks: u32,
}

impl Shape {
    /// The shape that a setting has, in whole cores; one of whatever it does not state.
    pub fn of(setting: &Setting) -> Self {
        let cpus = setting.cpus.map_or(1, |cpus| cpus.ceil() as u32);
        Self { cpus: cpus.max(1), ranks: setting.ranks.unwrap_or(1).max(1) }
    }

    /// The cores of the whole run.
    pub fn cores(self) -> u64 {
        u64::from(self.cpus) * u64::from(self.ranks)
    }

    /// The same setting in this shape.
    pub fn applied_to(self, setting: &Setting) -> Setting {
        Setting { cpus: Some(f64::from(self.cpus)), ranks: Some(self.ranks), ..setting.clone() }
    }
}

/// The shapes to choose from. Zero counts as one, and a range that ends below its start holds only its start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Allowed {
    /// Cores a pod.
    pub cpus: RangeInclusive<u32>,
    /// Pods a run.
    pub ranks: RangeInclusive<u32>,
}

/// A shape and why it was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Choice {
    /// The shape to run in.
    pub shape: Shape,
    /// Why.
    pub reason: Reason,
}

/// Why a run has its shape. It displays as a short phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// No other shape is allowed.
    Fixed,
    /// The model has yet to see the allowed range.
    Pilot,
    /// It checks a shape near the best one.
    Exploring,
    /// The model expects it to serve the goal best.
    Best(Goal),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fixed => "the only shape allowed",
            Self::Pilot => "a pilot run over the allowed shapes",
            Self::Exploring => "trying a shape near the best",
            Self::Best(Goal::Efficient) => "the fastest shape that uses its cores well",
            Self::Best(Goal::Fastest) => "the fastest shape",
            Self::Best(Goal::Cheapest) => "the shape with the fewest core-seconds",
        })
    }
}

/// The shape for a sweep's next run; `turn` counts the runs that the sweep has started so far.
///
/// Until the model has seen the allowed range, turns spread over it. After that a few fill the gaps near the best
/// shape, and one in ten keeps exploring.
pub fn choose(model: &RuntimeModel, setting: &Setting, allowed: &Allowed, goal: Goal, turn: u64) -> Choice {
    let (cpus, ranks) = (Axis::new(&allowed.cpus), Axis::new(&allowed.ranks));
    if cpus.is_fixed() && ranks.is_fixed() {
        return Choice { shape: Shape { cpus: cpus.min(), ranks: ranks.min() }, reason: Reason::Fixed };
    }
    let tries = tries(model, &setting.kind);
    let has_seen_range = cpus.is_covered_by(tries.keys().map(|shape| shape.cpus))
        && ranks.is_covered_by(tries.keys().map(|shape| shape.ranks));
    let pilot = Choice { shape: pilot_shape(cpus, ranks, turn), reason: Reason::Pilot };
    if !has_seen_range && turn < PILOT_TURNS {
        return pilot;
    }

    let shapes = iproduct!(cpus.rungs(), ranks.rungs()).map(|(cpus, ranks)| Shape { cpus, ranks }).collect_vec();
    let Some(curve) = Curve::new(model, setting, &shapes, goal, &tries) else { return pilot };
    let Some(best) = curve.best() else { return pilot };
    match curve.most_promising(|shape| are_neighbours(shape, best)) {
        Some(shape) if explores(turn, tries.contains_key(&shape)) => Choice { shape, reason: Reason::Exploring },
        _ => Choice { shape: best, reason: Reason::Best(goal) },
    }
}

/// The runs of each shape that the model has learnt from. Those that do not state their cores show no shape.
fn tries(model: &RuntimeModel, kind: &str) -> BTreeMap<Shape, usize> {
    let mut tries = BTreeMap::new();
    for (setting, runs) in model.settings(kind).filter(|(setting, _)| setting.cpus.is_some() || setting.ranks.is_some())
    {
        *tries.entry(Shape::of(setting)).or_default() += runs;
    }
    tries
}

/// Cycles through each axis's anchors. Each round starts one further on, so that neither axis keeps step with the
/// other, or with a pattern in the order of the runs, which would make their effects impossible to tell apart.
fn pilot_shape(cpus: Axis, ranks: Axis, turn: u64) -> Shape {
    let (cpus, ranks) = (cpus.anchors(), ranks.anchors());
    let pick = |anchors: &[u32], round: usize| {
        let step = turn.wrapping_add(turn / round as u64);
        anchors[(step % anchors.len() as u64) as usize]
    };
    Shape { cpus: pick(&cpus, cpus.len()), ranks: pick(&ranks, cpus.len() * ranks.len()) }
}

fn explores(turn: u64, is_tried: bool) -> bool {
    let every = if is_tried || turn >= FILL_TURNS { EXPLORE_EVERY } else { FILL_EVERY };
    turn % every == every - 1
}

/// Staying within one doubling of the best shape bounds what exploring can cost.
fn are_neighbours(a: Shape, b: Shape) -> bool {
    a != b && doublings_apart(a.cpus, b.cpus) + doublings_apart(a.ranks, b.ranks) <= 1.0
}
