//! How statuses show sums of memory multiplied by time.

const BYTE_SECONDS_A_GIB_HOUR: f64 = (1_u64 << 30) as f64 * 3600.0;

/// To four figures.
pub fn gib_hours(byte_seconds: f64) -> f64 {
    format!("{:.3e}", byte_seconds / BYTE_SECONDS_A_GIB_HOUR).parse().unwrap_or_default()
}

pub fn percent_saved(held: f64, baseline: f64) -> i32 {
    (100.0 * (1.0 - held / baseline)).round() as i32
}
