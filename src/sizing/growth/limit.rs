//! When to grow a running pod's memory limit, and how far.

use super::{MidRunModel, Trace};
use crate::data::Setting;

const LOOKAHEAD_SECONDS: f64 = 30.0;

/// The larger limit that the run should get now, or none to leave it alone. To be asked after each new sample.
pub fn grown_limit(model: &MidRunModel, setting: &Setting, trace: &Trace, limit_bytes: u64) -> Option<u64> {
    let [.., before, last] = trace.samples() else { return None };
    let slope = (last.memory_bytes - before.memory_bytes) / (last.seconds - before.seconds);
    let trend = last.memory_bytes + (slope * LOOKAHEAD_SECONDS).min(last.memory_bytes);
    let need = model.estimate(setting, trace).map_or(trend, |estimate| estimate.value.max(trend));
    (need > 0.95 * limit_bytes as f64).then_some((need * 1.25) as u64)
}
