//! A history as rows of numbers.

use itertools::Itertools;

use super::history::History;
use super::repeats::Repeats;
use crate::learn::Dataset;
use crate::sizing::features::Encoder;

/// A row for each setting, oldest first, with its median runtime. Were repeats rows of their own, a model would be
/// judged on settings that it had seen.
pub(super) struct Training<'a> {
    pub settings: Vec<&'a Repeats>,
    pub encoder: Encoder,
    pub data: Dataset,
}

impl<'a> Training<'a> {
    /// None for an empty history.
    pub fn of(history: &'a History) -> Option<Self> {
        let settings = history.settings().sorted_by_key(|repeats| repeats.last_turn()).collect_vec();
        let (inputs, targets): (Vec<_>, Vec<_>) =
            settings.iter().map(|repeats| (repeats.setting(), repeats.centre())).unzip();
        let encoder = Encoder::fit(&inputs);
        let data = Dataset::new(encoder.encode_all(&inputs), targets.into()).ok()?;
        Some(Self { settings, encoder, data })
    }
}
