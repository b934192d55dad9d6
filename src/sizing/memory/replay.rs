//! Sizes a history again, each run from those before it, beside what VPA and KRR would have given.

use std::fmt;
use std::iter::successors;
use std::num::NonZeroUsize;

use itertools::Itertools;

use super::measured::need;
use super::peers::Peers;
use super::{MemoryModel, Policy};
use crate::data::Run;
use crate::sizing::Estimate;

/// The first guess for a row that has no request.
pub const DEFAULT_FIRST_GUESS_BYTES: u64 = 1 << 30;

/// A way to size runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sizer {
    /// The requests in the history, doubled after an OOM kill.
    Requested,
    /// The published rule of the Vertical Pod Autoscaler.
    Vpa,
    /// The published rule of Robusta KRR.
    Krr,
    /// [`MemoryModel`].
    Simsize,
}

impl Sizer {
    /// Every sizer, in the order of reports.
    pub const ALL: [Self; 4] = [Self::Requested, Self::Vpa, Self::Krr, Self::Simsize];
}

impl fmt::Display for Sizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Requested => "requested",
            Self::Vpa => "VPA",
            Self::Krr => "KRR",
            Self::Simsize => "simsize",
        })
    }
}

/// What happened to one row of the history.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// How many rows of its kind had finished when it was sized.
    pub known_runs: usize,
    /// What simsize expected its peak to be.
    pub estimate: Option<Estimate>,
    /// Its need. A row that failed or was not measured has none: it gets one attempt and is left out of totals.
    pub peak_bytes: Option<u64>,
    /// The weight of its bytes in totals: its ranks times its runtime. A row without a runtime takes the mean of
    /// the others, or 1 s where there are none.
    pub pod_seconds: f64,
    attempts: [Vec<u64>; Sizer::ALL.len()],
}

impl Row {
    /// The sizes tried, until one fits. Empty only for [`Sizer::Requested`], on a row with no request.
    pub fn attempts(&self, sizer: Sizer) -> &[u64] {
        &self.attempts[sizer as usize]
    }
}

/// What a sizer cost over some rows. A killed attempt counts as held for the run's whole time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    /// The rows counted.
    pub runs: usize,
    /// Those that met at least one OOM kill.
    pub oom_runs: usize,
    /// Peaks times runtimes.
    pub used_byte_seconds: f64,
    /// The sizes of all attempts times runtimes.
    pub held_byte_seconds: f64,
}

impl Totals {
    /// Adds up the measured rows that `sizer` sized. `None` where they used nothing.
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>, sizer: Sizer) -> Option<Self> {
        let mut totals = Self::default();
        for row in rows {
            let attempts = row.attempts(sizer);
            let Some(peak) = row.peak_bytes.filter(|_| !attempts.is_empty()) else { continue };
            totals.runs += 1;
            totals.oom_runs += usize::from(attempts.len() > 1);
            totals.used_byte_seconds += peak as f64 * row.pod_seconds;
            totals.held_byte_seconds += attempts.iter().map(|&bytes| bytes as f64).sum::<f64>() * row.pod_seconds;
        }
        (totals.used_byte_seconds > 0.0).then_some(totals)
    }

    /// Memory held but not used, as a share of that used.
    pub fn waste(&self) -> f64 {
        self.held_byte_seconds / self.used_byte_seconds - 1.0
    }

    /// The share of runs that met an OOM kill.
    pub fn oom_share(&self) -> f64 {
        self.oom_runs as f64 / self.runs as f64
    }
}

/// Sizes each run from the runs of its kind that are at least `in_flight` before it, and gives a row for each.
///
/// `progress` is called with the number of rows done.
pub fn replay(runs: &[Run], policy: Policy, in_flight: NonZeroUsize, mut progress: impl FnMut(usize)) -> Vec<Row> {
    let runtimes = || runs.iter().filter_map(|run| run.runtime_seconds).filter(|&seconds| seconds > 0.0);
    let usual_seconds = runtimes().reduce(|a, b| a + b).map_or(1.0, |sum| sum / runtimes().count() as f64);
    let mut rows = Vec::with_capacity(runs.len());
    // Taking one kind at a time keeps one model in memory, however many kinds there are.
    for kind in runs.iter().enumerate().into_group_map_by(|(_, run)| &run.setting.kind).into_values() {
        let (mut model, mut peers) = (MemoryModel::fit(&[], policy), Peers::default());
        for (started, &(position, run)) in kind.iter().enumerate() {
            if let Some(finished) = started.checked_sub(in_flight.get()) {
                peers.extend(need(kind[finished].1));
                model.observe(kind[finished].1);
            }
            let known_runs = (started + 1).saturating_sub(in_flight.get());
            rows.push((position, sized(run, &model, &peers, known_runs, usual_seconds)));
            progress(rows.len());
        }
    }
    rows.sort_unstable_by_key(|&(position, _)| position);
    rows.into_iter().map(|(_, row)| row).collect()
}

fn sized(run: &Run, model: &MemoryModel, peers: &Peers, known_runs: usize, usual_seconds: f64) -> Row {
    let request = run.requested_memory_bytes.filter(|&bytes| bytes > 0);
    let first_guess = request.unwrap_or(DEFAULT_FIRST_GUESS_BYTES);
    let peak_bytes = need(run);
    let size = model.size(&run.setting, first_guess);
    let until_it_fits = |first: Option<u64>, grow: &dyn Fn(u64) -> u64| {
        successors(first, |&bytes| (Some(bytes) < peak_bytes).then(|| grow(bytes))).collect()
    };
    Row {
        known_runs,
        estimate: size.estimate,
        peak_bytes,
        pod_seconds: run.runtime_seconds.unwrap_or(usual_seconds) * f64::from(run.setting.ranks.unwrap_or(1)),
        attempts: Sizer::ALL.map(|sizer| match sizer {
            Sizer::Requested => until_it_fits(request, &|bytes| bytes.saturating_mul(2)),
            Sizer::Vpa => until_it_fits(peers.vpa().or(Some(first_guess)), &Peers::vpa_after_oom),
            Sizer::Krr => until_it_fits(peers.krr().or(Some(first_guess)), &Peers::krr_after_oom),
            Sizer::Simsize => until_it_fits(Some(size.bytes), &|bytes| model.size_after_oom(&run.setting, bytes)),
        }),
    }
}
