//! Which of several shapes serves a goal best.

use std::collections::BTreeMap;

use super::{Shape, tries};
use crate::data::Setting;
use crate::sizing::Estimate;
use crate::sizing::runtime::{RuntimeModel, log_deviation};

/// The least speed-up for each added core that `Efficient` accepts, against the smallest shape.
const MIN_EFFICIENCY: f64 = 0.7;
/// The standard errors by which a gain must stand out, and by which a shape may be better than it seems.
const STANDARD_ERRORS: f64 = 2.5;
/// However well the curve is known, twice the cores must save about 2%.
const MIN_DOUBT: f64 = 0.03;
/// However little is known, twice the cores win if they seem to save 40%.
const MAX_DOUBT: f64 = 0.75;

/// What a shape is chosen for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Goal {
    /// The shortest runtime that keeps 70% parallel efficiency.
    #[default]
    Efficient,
    /// The shortest runtime.
    Fastest,
    /// The fewest core-seconds.
    Cheapest,
}

/// The one of `shapes` that serves `goal` best, or none while the model has no estimate.
///
/// A gain that noise could explain is no gain, so such a tie goes to fewer cores, and then to fewer ranks.
pub fn best(model: &RuntimeModel, setting: &Setting, shapes: &[Shape], goal: Goal) -> Option<Shape> {
    Curve::new(model, setting, shapes, goal, &tries(model, &setting.kind))?.best()
}

/// One setting's runtime in several shapes, as a goal sees them.
pub(super) struct Curve<'a> {
    /// Smallest first.
    points: Vec<(Shape, Estimate)>,
    tries: &'a BTreeMap<Shape, usize>,
    core_seconds_allowed: f64,
    /// A shape costs its seconds times its cores to this power.
    price_of_cores: f64,
}

impl<'a> Curve<'a> {
    /// None while the model has no estimate.
    pub fn new(
        model: &RuntimeModel,
        setting: &Setting,
        shapes: &[Shape],
        goal: Goal,
        tries: &'a BTreeMap<Shape, usize>,
    ) -> Option<Self> {
        let point = |&shape: &Shape| Some((shape, model.estimate(&shape.applied_to(setting))?));
        let mut points = shapes.iter().map(point).collect::<Option<Vec<_>>>()?;
        points.sort_by_key(|(shape, _)| (shape.cores(), shape.ranks));
        let (smallest, at_smallest) = points.first()?;
        let core_seconds_allowed = match goal {
            Goal::Efficient => smallest.cores() as f64 * at_smallest.value / MIN_EFFICIENCY,
            Goal::Fastest | Goal::Cheapest => f64::INFINITY,
        };
        let noise = points.iter().map(|(_, estimate)| log_deviation(estimate)).reduce(f64::min)?;
        let price_of_cores = doubt(noise, tries) + if goal == Goal::Cheapest { 1.0 } else { 0.0 };
        Some(Self { points, tries, core_seconds_allowed, price_of_cores })
    }

    pub fn best(&self) -> Option<Shape> {
        self.least_costly(self.points.iter().map(|(shape, estimate)| (*shape, estimate.value)))
    }

    /// The candidate that would be best if each were as fast as its few runs still allow.
    pub fn most_promising(&self, is_candidate: impl Fn(Shape) -> bool) -> Option<Shape> {
        let candidates = self.points.iter().filter(|(shape, _)| is_candidate(*shape));
        self.least_costly(candidates.map(|(shape, estimate)| {
            let runs = self.tries.get(shape).copied().unwrap_or_default() as f64;
            (*shape, estimate.value / (STANDARD_ERRORS * log_deviation(estimate) / (1.0 + runs).sqrt()).exp())
        }))
    }

    /// Any shape within the core-seconds allowed comes before any that is over them.
    fn least_costly(&self, seconds: impl Iterator<Item = (Shape, f64)>) -> Option<Shape> {
        let costs = seconds.map(|(shape, seconds)| {
            let cores = shape.cores() as f64;
            (shape, (seconds * cores / self.core_seconds_allowed).max(1.0), seconds * cores.powf(self.price_of_cores))
        });
        costs.min_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|(shape, ..)| shape)
    }
}

/// How far the slope of log runtime on log cores may be off, given the shapes `tried`.
fn doubt(noise: f64, tried: &BTreeMap<Shape, usize>) -> f64 {
    let log_cores = || tried.iter().map(|(shape, &runs)| ((shape.cores() as f64).ln(), runs as f64));
    let runs = tried.values().sum::<usize>() as f64;
    let mean = log_cores().map(|(value, runs)| runs * value).sum::<f64>() / runs;
    let spread = log_cores().map(|(value, runs)| runs * (value - mean).powi(2)).sum::<f64>().sqrt();
    (STANDARD_ERRORS * noise / spread.max(f64::EPSILON)).clamp(MIN_DOUBT, MAX_DOUBT)
}
