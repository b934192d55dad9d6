//! The mid-run estimate of a run's final peak.
//!
//! The finished runs that reached the same age are asked by what factor they grew from there. A ridge regression
//! explains that factor by their parameters and by what they had used, and its errors on the runs most like this one
//! give the spread. The penalty pulls toward one factor for all, so a run twice as large as any seen is expected to
//! end twice as large.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis, concatenate};

use super::Trace;
use super::trace::Rates;
use crate::data::{Outcome, Run, Setting};
use crate::learn::linear::Ridge;
use crate::learn::metrics::quantile;
use crate::learn::{Dataset, Scaler, Scaling};
use crate::sizing::Estimate;
use crate::sizing::features::Encoder;

const RUNS_REMEMBERED: usize = 128;
const RUNS_NEEDED: usize = 5;
/// The runs whose errors give the spread: just enough for a 95% interval.
const NEIGHBOURS: usize = 39;
/// Memory enters as a logarithm times this, beside columns of deviation 1: a 5% difference weighs as one deviation.
const MEMORY_WEIGHT: f64 = 20.0;
/// A parameter or rate further from its mean, in deviations, counts as this far.
const MAX_DEVIATIONS: f64 = 4.0;
/// No peak is expected above this many times the most seen, as a sample from start-up can make any factor look right.
const MAX_OVER_SEEN: f64 = 3.0;
/// Growth this much above the fastest seen is still noise.
const GROWTH_TOLERANCE: f64 = 1.02;

/// How the finished runs of each kind went on. A clone shares the kinds until one of them learns.
#[derive(Debug, Clone, Default)]
pub struct MidRunModel {
    kinds: BTreeMap<String, Arc<Kind>>,
}

#[derive(Debug, Clone, Default)]
struct Kind {
    runs: VecDeque<Arc<Finished>>,
    /// Made when first needed, so that reading a long history costs nothing for each run.
    settings: OnceLock<Settings>,
}

#[derive(Debug)]
struct Finished {
    id: Option<String>,
    setting: Setting,
    trace: Trace,
    seconds: f64,
    peak_bytes: f64,
}

/// The settings of a kind's runs, as scaled rows.
#[derive(Debug, Clone)]
struct Settings {
    encoder: Encoder,
    scaler: Scaler,
    rows: Array2<f64>,
}

/// What history suggests of a running run.
#[derive(Debug, Clone)]
pub(super) struct Outlook {
    /// Equally likely final peaks, in bytes. They may lie below what a run unlike any before it already holds.
    peaks: Vec<f64>,
    /// Whether some finished run was growing as fast at this age.
    pub has_precedent: bool,
}

impl Outlook {
    /// The peak that is passed with this chance.
    pub fn passed_with(&self, chance: f64) -> f64 {
        // The k-th smallest of n values lies above a new one k times in n + 1.
        let count = self.peaks.len() as f64;
        let share = ((1.0 - chance) * (count + 1.0) - 1.0) / (count - 1.0);
        quantile(self.peaks.iter().copied(), share).unwrap_or_default()
    }
}

impl MidRunModel {
    /// Learns from one more attempt, if it succeeded and has landmarks and a peak. One that comes again counts once.
    pub fn observe(&mut self, run: &Run) {
        let trace = Trace::from_landmarks(&run.observed);
        let (Outcome::Succeeded, Some(peak), Some(last)) = (run.outcome, run.peak_memory_bytes, trace.memory.last())
        else {
            return;
        };
        let kind = Arc::make_mut(self.kinds.entry(run.setting.kind.clone()).or_default());
        kind.settings.take();
        kind.runs.retain(|known| known.id.is_none() || known.id != run.id);
        kind.runs.push_back(Arc::new(Finished {
            id: run.id.clone(),
            setting: run.setting.clone(),
            trace,
            seconds: last.seconds.max(run.runtime_seconds.unwrap_or_default()),
            peak_bytes: last.bytes.max(peak as f64),
        }));
        if kind.runs.len() > RUNS_REMEMBERED {
            kind.runs.pop_front();
        }
    }

    /// The run's final peak in bytes, once enough runs of its kind have lasted as long as it has.
    pub fn estimate(&self, setting: &Setting, trace: &Trace) -> Option<Estimate> {
        let (outlook, now) = (self.outlook(setting, trace)?, trace.memory.last()?);
        let [low, value, high] = [0.975, 0.5, 0.025].map(|chance| outlook.passed_with(chance).max(now.bytes));
        Some(Estimate { value, low, high })
    }

    pub(super) fn outlook(&self, setting: &Setting, trace: &Trace) -> Option<Outlook> {
        let (kind, now) = (self.kinds.get(&setting.kind)?, trace.memory.last()?);
        let (indexes, peers): (Vec<_>, Vec<_>) =
            kind.runs.iter().enumerate().filter(|(_, run)| run.seconds >= now.seconds).unzip();
        if peers.len() < RUNS_NEEDED {
            return None;
        }
        // The running one is the last row throughout.
        let traces = peers.iter().map(|peer| &peer.trace).chain([trace]).collect_vec();
        let settings = kind.settings.get_or_init(|| Settings::of(&kind.runs)).rows(&indexes, setting)?;
        let rates = rate_columns(&traces.iter().map(|trace| trace.rates).collect_vec());
        let memory = memory_columns(&traces, now.seconds);
        let rows = concatenate(Axis(1), &[settings.view(), rates.view(), memory.view()]).ok()?;
        let (past, own) = rows.view().split_at(Axis(0), peers.len());

        let growths: Array1<f64> =
            peers.iter().map(|peer| (peer.peak_bytes / peer.trace.memory.at(now.seconds)).ln()).collect();
        let data = Dataset::new(past.to_owned(), growths).ok()?;
        let fit = Ridge { penalty: 1.0 }.leave_one_out(&data).ok()?;
        let expected = fit.model.predict(own.row(0));
        let nearest = fit.held_out.iter().zip(data.y()).k_smallest_by(NEIGHBOURS, |(one, _), (other, _)| {
            (*one - expected).abs().total_cmp(&(*other - expected).abs())
        });
        let ceiling = MAX_OVER_SEEN * peers.iter().map(|peer| peer.peak_bytes).fold(now.bytes, f64::max);
        let peaks = nearest.map(|(guess, growth)| ceiling.min(now.bytes * (expected + growth - guess).exp()));

        let own_growth = recent_growth(trace, now.seconds) / GROWTH_TOLERANCE;
        let has_precedent = peers.iter().any(|peer| recent_growth(&peer.trace, now.seconds) >= own_growth);
        Some(Outlook { peaks: peaks.collect(), has_precedent })
    }
}

impl Settings {
    fn of(runs: &VecDeque<Arc<Finished>>) -> Self {
        let settings = runs.iter().map(|run| &run.setting).collect_vec();
        let encoder = Encoder::fit(&settings);
        let encoded = encoder.encode_all(&settings);
        let scaler = Scaler::fit(encoded.view(), Scaling::Logarithmic);
        Self { rows: scaler.apply_all(encoded.view()), encoder, scaler }
    }

    /// The rows of these runs, and then that of `setting`.
    fn rows(&self, indexes: &[usize], setting: &Setting) -> Option<Array2<f64>> {
        let mut rows = self.rows.select(Axis(0), indexes);
        rows.push_row(self.scaler.apply(self.encoder.encode(setting).view()).view()).ok()?;
        Some(rows.mapv_into(|value| value.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)))
    }
}

/// How each run's rates differ from the last run's, as a share of their sum. A missing rate differs by 0.
fn rate_columns(rates: &[Rates]) -> Array2<f64> {
    let own = rates.last().copied().unwrap_or_default();
    Array2::from_shape_fn((rates.len(), own.len()), |(run, column)| {
        let ratio = rates[run][column].zip(own[column]).map(|(rate, own)| (rate - own) / (rate + own).max(1e-9));
        MAX_DEVIATIONS * ratio.unwrap_or_default()
    })
}

/// What each run held at this age, and how it was growing.
fn memory_columns(traces: &[&Trace], seconds: f64) -> Array2<f64> {
    let columns = |trace: &&Trace| [trace.memory.at(seconds), recent_growth(trace, seconds)];
    Array2::from(traces.iter().map(columns).collect_vec()).mapv_into(|amount| MEMORY_WEIGHT * amount.ln())
}

/// The factor by which a run of this age had grown since half that age.
fn recent_growth(trace: &Trace, seconds: f64) -> f64 {
    trace.memory.at(seconds) / trace.memory.at(seconds / 2.0)
}
