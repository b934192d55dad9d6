//! Which of several shapes serves a goal best.

use super::Shape;
use crate::data::Setting;
use crate::sizing::runtime::RuntimeModel;

/// The least speed-up for each added core that `Efficient` accepts, against the smallest shape.
const MIN_EFFICIENCY: f64 = 0.7;
/// However well the curve is known, twice the cores must save about 2%.
const MIN_DOUBT: f64 = 0.03;
/// However little is known, twice the cores win if they seem to save 30%.
const MAX_DOUBT: f64 = 0.5;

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
    let mut curve = shapes
        .iter()
        .map(|&shape| Some((shape, model.estimate(&shape.applied_to(setting))?)))
        .collect::<Option<Vec<_>>>()?;
    curve.sort_by_key(|(shape, _)| (shape.cores(), shape.ranks));

    let noise = curve.iter().map(|(_, estimate)| crate::sizing::runtime::log_deviation(estimate)).reduce(f64::min)?;
    let doubt = doubt(noise, model.settings(&setting.kind).flat_map(|(s, n)| std::iter::repeat_n(Shape::of(s), n)));
    let cost = |shape: Shape, seconds: f64, price_of_cores: f64| seconds * (shape.cores() as f64).powf(price_of_cores);
    let &(smallest, at_smallest) = curve.first()?;
    let core_seconds_allowed = match goal {
        Goal::Efficient => cost(smallest, at_smallest.value, 1.0) / MIN_EFFICIENCY,
        Goal::Fastest | Goal::Cheapest => f64::INFINITY,
    };
    let price_of_cores = doubt + if goal == Goal::Cheapest { 1.0 } else { 0.0 };
    curve
        .into_iter()
        .filter(|&(shape, estimate)| cost(shape, estimate.value, 1.0) <= core_seconds_allowed)
        .map(|(shape, estimate)| (shape, cost(shape, estimate.value, price_of_cores)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(shape, _)| shape)
}

/// How far the slope of log runtime on log cores may be off: two standard errors, given the shapes `tried`.
fn doubt(noise: f64, tried: impl Iterator<Item = Shape>) -> f64 {
    let log_cores: Vec<f64> = tried.map(|shape| (shape.cores() as f64).ln()).collect();
    let mean = log_cores.iter().sum::<f64>() / log_cores.len() as f64;
    let spread = log_cores.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt();
    (2.0 * noise / spread.max(f64::EPSILON)).clamp(MIN_DOUBT, MAX_DOUBT)
}
