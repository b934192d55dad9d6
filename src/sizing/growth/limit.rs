//! When to grow a running pod's memory limit, and how far.

use itertools::Itertools;

use super::curve::{Curve, Point};
use super::trace::NEWEST_KEPT;
use super::{MidRunModel, Trace};
use crate::data::Setting;

/// History alone grows a run that passes its limit with this chance, as some jump with no warning.
const LIKELY: f64 = 0.3;
/// The trend is overruled where history gives less than this chance: a ramp that is known to level off.
const UNLIKELY: f64 = 0.15;
const RISK_AFTER_GROWING: f64 = 0.05;

/// A run within this share of its limit is at risk even when level.
const NEARLY_FULL: f64 = 0.95;
/// From a sample's being taken to the new limit's being in force, with some to spare.
const REACTION_SECONDS: f64 = 6.0;
/// Stock gaps between samples are random, and one can be three times another, up to this.
const STOCK_GAP_SECONDS: f64 = 30.0;

/// Smaller steps would only mean more resizes.
const LEAST_STEP: f64 = 1.2;
/// The trend never provides for more than this many times what the run holds.
const MOST_STEP: f64 = 3.0;
const HEADROOM: f64 = 1.1;
/// However steep a climb, it is not expected to add more than the run holds before the next sample: start-up is steep.
const MOST_RISE: f64 = 1.0;

/// Asking history takes a regression, so a run in no danger asks again only as it passes a power of one of these.
const AGE_A_STAGE: f64 = 1.25;
const MEMORY_A_STAGE: f64 = 1.01;

/// The larger limit that the run should get now, or none to leave it alone. To be asked after each new sample.
pub fn grown_limit(model: &MidRunModel, setting: &Setting, trace: &Trace, limit_bytes: u64) -> Option<u64> {
    let (limit, held) = (limit_bytes as f64, trace.memory.last()?.bytes);
    let by_trend = need_by_trend(&trace.memory, limit);
    if by_trend.is_none() && !has_moved_on(&trace.memory) {
        return None;
    }
    let outlook = model.outlook(setting, trace);
    let by_history = outlook.as_ref().filter(|outlook| outlook.passed_with(LIKELY) > limit);
    let by_history = by_history.map(|outlook| outlook.passed_with(RISK_AFTER_GROWING));
    let levels_off =
        outlook.is_some_and(|outlook| outlook.has_precedent && (held..=limit).contains(&outlook.passed_with(UNLIKELY)));

    let need = by_history.into_iter().chain(by_trend.filter(|_| !levels_off)).reduce(f64::max)?;
    Some((need * HEADROOM).max(limit * LEAST_STEP) as u64).filter(|&grown| grown > limit_bytes)
}

/// Whether the newest sample could change what history says.
fn has_moved_on(memory: &Curve) -> bool {
    let stage = |point: &Point| [point.seconds.log(AGE_A_STAGE), point.bytes.log(MEMORY_A_STAGE)].map(f64::floor);
    memory.points().last_chunk().is_none_or(|[before, now]| stage(before) != stage(now))
}

/// What the run will need for a good while, if it may reach `limit` before the next sample can be acted on.
fn need_by_trend(memory: &Curve, limit: f64) -> Option<f64> {
    let now = memory.last()?;
    let newest = memory.points().iter().rev().take(NEWEST_KEPT);
    let gap = newest.tuple_windows().map(|(later, earlier)| later.seconds - earlier.seconds).fold(0.0, f64::max);
    let blind_seconds = (3.0 * gap).min(STOCK_GAP_SECONDS).max(gap) + REACTION_SECONDS;
    // The short span notices that a climb has ended, and the long one keeps a single step from passing for a climb.
    let slopes = [blind_seconds / 3.0, blind_seconds].into_iter().filter_map(|span| memory.slope_over(span));
    let slope = slopes.reduce(f64::min).unwrap_or_default().min(MOST_RISE * now.bytes / blind_seconds);
    let after = |seconds: f64| now.bytes + slope * seconds;

    let is_at_risk = after(blind_seconds) > limit || now.bytes > NEARLY_FULL * limit;
    // Providing for a share of its age makes the steps of a long climb geometric, and so few.
    is_at_risk.then(|| after((3.0 * blind_seconds).max(now.seconds / 2.0)).min(MOST_STEP * now.bytes))
}
