//! The wording of a pod's `simsize.dev/why` annotation.

use super::resources::{Bounds, Resources};
use crate::data::quantity::format_bytes;
use crate::sizing::Estimate;

pub const FOLLOWS_USE: &str = "follows the use of recent runs";

/// A container needs a little beyond its measured peak, for the page cache that it is reading through.
const SLACK_BYTES: u64 = 2 << 20;

/// A model's size, as a container should get it.
pub fn with_slack(bytes: u64) -> u64 {
    bytes.saturating_add(SLACK_BYTES)
}

/// The first clauses: the size, its reason, any bound that changed it, and the peak expected.
pub fn memory(given: Resources, wanted_bytes: u64, reason: &str, bounds: &Bounds, peak: Option<Estimate>) -> String {
    let bound = match wanted_bytes as f64 {
        wanted if wanted > bounds.memory.max => format!(", cut to the most that {} allows", bounds.memory.max_set_by),
        wanted if wanted < bounds.memory.min => ", raised to the minimum".into(),
        _ if given.memory_bytes > wanted_bytes.saturating_add(1 << 20) => ", kept higher by its limit".into(),
        _ => String::new(),
    };
    let expected = peak.map(|peak| {
        let [value, low, high] = [peak.value, peak.low, peak.high].map(|bytes| format_bytes(bytes as u64));
        format!("; expected peak {value} ({low} to {high})")
    });
    format!("memory {}: {reason}{bound}{}", format_bytes(given.memory_bytes), expected.unwrap_or_default())
}

/// A further clause, if there is a CPU request.
pub fn cpu(given: Resources, reason: &str) -> String {
    given.cpu_request_millis.map(|millis| format!("; cpu {}: {reason}", millis as f64 / 1000.0)).unwrap_or_default()
}
