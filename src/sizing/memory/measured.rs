//! The runs of a history that show what they needed.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::data::{Outcome, Run};
use crate::learn::{Dataset, FitError};
use crate::sizing::features::Encoder;

/// A run with its need in bytes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Measured<'a> {
    pub run: &'a Run,
    pub peak: f64,
}

/// The peak of a run that succeeded and was measured.
pub(super) fn need(run: &Run) -> Option<u64> {
    run.peak_memory_bytes.filter(|&peak| run.outcome == Outcome::Succeeded && peak > 0)
}

/// The measured runs of each kind in their order, the kind with the most first.
pub(super) fn by_kind(runs: &[Run]) -> Vec<Vec<Measured<'_>>> {
    let measured = runs.iter().filter_map(|run| Some(Measured { run, peak: need(run)? as f64 }));
    let kinds = measured.into_group_map_by(|measured| &measured.run.setting.kind).into_iter();
    kinds.sorted_by_key(|(name, runs)| (Reverse(runs.len()), *name)).map(|(_, runs)| runs).collect()
}

/// The runs as rows, with `target` of each peak to be learnt.
pub(super) fn encoded(runs: &[Measured], target: fn(f64) -> f64) -> Result<(Encoder, Dataset), FitError> {
    let settings = runs.iter().map(|measured| &measured.run.setting).collect_vec();
    let encoder = Encoder::fit(&settings);
    let data =
        Dataset::new(encoder.encode_all(&settings), runs.iter().map(|measured| target(measured.peak)).collect())?;
    Ok((encoder, data))
}
