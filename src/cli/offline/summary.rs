//! What each way of sizing cost over a replay.

use serde::Serialize;

use super::units;
use crate::data::Run;
use crate::sizing::memory::replay::{Row, Sizer, Totals};

/// A run counts as sized from experience once this many of its kind have finished.
pub const WARM_UP_RUNS: usize = 16;

const GIB_HOUR: f64 = (1_u64 << 30) as f64 * 3_600.0;

/// The cost of one way of sizing.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Cost {
    #[serde(serialize_with = "by_name")]
    pub sizer: Sizer,
    pub runs: usize,
    pub held_gib_hours: f64,
    pub used_gib_hours: f64,
    pub waste: f64,
    pub waste_after_warm_up: Option<f64>,
    pub oom_runs: usize,
    pub oom_share: f64,
}

impl Cost {
    /// The cost over these rows, where `sizer` sized any that were measured.
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row> + Clone, sizer: Sizer) -> Option<Self> {
        let totals = Totals::of(rows.clone(), sizer)?;
        let warm = Totals::of(rows.filter(|row| row.known_runs >= WARM_UP_RUNS), sizer);
        Some(Self {
            sizer,
            runs: totals.runs,
            held_gib_hours: totals.held_byte_seconds / GIB_HOUR,
            used_gib_hours: totals.used_byte_seconds / GIB_HOUR,
            waste: totals.waste(),
            waste_after_warm_up: warm.map(|totals| totals.waste()),
            oom_runs: totals.oom_runs,
            oom_share: totals.oom_share(),
        })
    }

    /// The cost of each sizer that has one.
    pub fn of_each(rows: &[Row]) -> Vec<Self> {
        Sizer::ALL.into_iter().filter_map(|sizer| Self::of(rows.iter(), sizer)).collect()
    }
}

/// What a reader needs to know to take the costs rightly, a sentence each.
pub fn caveats(runs: &[Run], rows: &[Row]) -> Vec<String> {
    let mut caveats = Vec::new();
    let left_out = rows.iter().filter(|row| row.peak_bytes.is_none()).count();
    if left_out > 0 {
        caveats.push(format!("Left out: {} that did not succeed or had no measured peak.", units::runs(left_out)));
    }
    if runs.iter().all(|run| run.runtime_seconds.is_none()) {
        caveats.push("The history has no runtimes, so each run counts as one second.".to_owned());
    }
    if 2 * rows.iter().filter(|row| row.known_runs < WARM_UP_RUNS).count() > rows.len() {
        caveats.push(format!("Most runs had under {WARM_UP_RUNS} earlier runs of their kind to learn from."));
    }
    caveats
}

fn by_name<S: serde::Serializer>(sizer: &Sizer, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(sizer)
}
