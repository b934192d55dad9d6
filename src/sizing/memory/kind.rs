//! The feedback loop for one kind of run: forecast, measure, score the forecast, and refit when that is due.

use std::sync::Arc;

use super::filling::Filling;
use super::limits::Limits;
use super::margin::Margin;
use super::pacing::Pacing;
use super::predictor::{Forecast, Predictor};
use super::samples::{Sample, Samples};
use super::{Basis, Method, Policy, Size};
use crate::data::{Outcome, Run, Setting};
use crate::sizing::Estimate;

/// The fewest measured runs that a model is fitted to.
const MIN_RUNS: usize = 5;

/// Until then, a first guess that a peak has exceeded is replaced by that peak times this.
const EARLY_MARGIN: f64 = 1.5;

/// A forecast within this factor of the largest peak expects nothing new.
const AS_BEFORE: f64 = 1.02;

/// A run that is this far outside what was explored is worth a refit.
const NOVEL: f64 = 0.1;

/// A kill is learnt from unless it lies below this share of what is expected anyway.
const TELLING_KILL: f64 = 0.7;

#[derive(Debug, Clone)]
pub(super) struct Kind {
    method: Method,
    samples: Samples,
    limits: Limits,
    filling: Filling,
    pacing: Pacing,
    predictor: Option<Predictor>,
    margin: Margin,
}

impl Kind {
    pub(super) fn new(policy: Policy) -> Self {
        Self {
            method: policy.method,
            samples: Samples::default(),
            limits: Limits::default(),
            filling: Filling::default(),
            pacing: Pacing::default(),
            predictor: None,
            margin: Margin::new(policy.oom_risk),
        }
    }

    /// Learns from a run, and refits if that is due.
    pub(super) fn observe(&mut self, run: &Run) {
        let Some(surprised) = self.record(run) else { return };
        let rows = self.samples.iter().len();
        if rows >= MIN_RUNS && (self.predictor.is_none() || self.pacing.is_due(self.method, rows, surprised)) {
            self.refit();
        }
    }

    /// Takes in a run without a refit, and tells whether it was a surprise. `None` where there is nothing to fit to.
    pub(super) fn record(&mut self, run: &Run) -> Option<bool> {
        let setting = Arc::new(normalised(&run.setting));
        let [given, peak] = [run.requested_memory_bytes, run.peak_memory_bytes]
            .map(|bytes| bytes.filter(|&bytes| bytes > 0).map(|bytes| bytes as f64));
        let id = run.id_digest();
        match run.outcome {
            Outcome::Oom => {
                let at_bytes = given.into_iter().chain(peak).reduce(f64::max)?;
                let retry_bytes = self.size_after_oom(&setting, at_bytes);
                self.limits.killed(&setting, at_bytes, retry_bytes, self.forecast(&setting));
                Some(true)
            }
            Outcome::Succeeded if !id.is_some_and(|id| self.samples.contains(id)) => {
                let before_kill = self.limits.succeeded(&setting, given, peak);
                let sample = Sample { id, setting, log_peak: peak?.ln() };
                Some(self.learn(sample, given, before_kill))
            }
            // A store that lags may have shown only part of the peak at first.
            Outcome::Succeeded => self.samples.raise(id?, peak?.ln()).then_some(true),
            Outcome::Failed | Outcome::Disrupted => None,
        }
    }

    /// Scores the forecast for a run before learning from it, and tells whether the run was a surprise.
    ///
    /// A run that was killed is scored against the forecast from before the kill, or the worst errors would be hidden.
    fn learn(&mut self, sample: Sample, given: Option<f64>, before_kill: Option<Forecast>) -> bool {
        let forecast = before_kill.or_else(|| self.forecast(&sample.setting));
        let mut surprised = self.margin.learn(forecast.as_ref(), sample.log_peak);
        if let Some((predictor, forecast)) = self.predictor.as_mut().zip(forecast) {
            predictor.remember(&sample.setting, sample.log_peak, sample.log_peak - forecast.mean);
            self.filling.record(sample.log_peak, given, forecast.mean);
            surprised |= forecast.doubts.novelty() > NOVEL;
        }
        self.samples.push(sample);
        surprised
    }

    fn refit(&mut self) {
        let expected = |setting| self.forecast(setting).map_or(self.samples.largest, |forecast| forecast.mean.exp());
        let kills = self.limits.unmeasured().filter(|&(setting, floor)| floor > TELLING_KILL * expected(setting));
        let (settings, log_peaks): (Vec<_>, Vec<_>) =
            kills.map(|(setting, floor)| (setting, floor.ln())).chain(self.samples.iter()).unzip();
        // A fit that fails leaves the last one in place.
        if let Ok(predictor) = Predictor::fit(self.method, &settings, log_peaks.into(), self.predictor.as_ref()) {
            self.predictor = Some(predictor);
        }
    }

    fn forecast(&self, setting: &Setting) -> Option<Forecast> {
        self.predictor.as_ref()?.forecast(setting)
    }

    pub(super) fn estimate(&self, setting: &Setting) -> Option<Estimate> {
        self.forecast(setting).map(|forecast| self.margin.estimate(&forecast))
    }

    pub(super) fn size(&self, setting: &Setting, first_guess: f64) -> Size {
        let (forecast, largest) = (self.forecast(setting), self.samples.largest);
        let predicted = Basis::Predicted { runs: self.samples.total };
        let (mut bytes, mut basis) = match &forecast {
            Some(forecast) => (self.margin.size(forecast).exp(), predicted),
            None if largest > first_guess => (EARLY_MARGIN * largest, predicted),
            None => (first_guess, Basis::FirstGuess),
        };
        let as_before = forecast.is_none_or(|forecast| forecast.mean.exp() <= AS_BEFORE * largest);
        if let Some(ceiling) = self.limits.ceiling().filter(|_| as_before || self.filling.follows_the_limit()) {
            bytes = bytes.min(ceiling.max(first_guess));
        }
        // Without a model, nothing tells this run apart from those that were killed.
        let floor = if forecast.is_some() { self.limits.floor(setting) } else { self.limits.highest_floor() };
        if let Some(floor) = floor.filter(|&floor| floor > bytes) {
            (bytes, basis) = (floor, Basis::AboveOom);
        }
        Size { bytes: bytes.ceil() as u64, basis, estimate: forecast.map(|forecast| self.margin.estimate(&forecast)) }
    }

    pub(super) fn size_after_oom(&self, setting: &Setting, killed_at: f64) -> f64 {
        let forecast = self.forecast(setting).filter(|_| !self.limits.failed_below(setting, killed_at));
        let growth = forecast.map_or(2.0, |forecast| self.margin.growth(&forecast, killed_at.ln()));
        (growth * killed_at).max(self.size(setting, 0.0).bytes as f64)
    }
}

/// The setting as memory depends on it: on the threads that its cores allow, and not on a trimmed CPU request.
pub(super) fn normalised(setting: &Setting) -> Setting {
    Setting { cpus: setting.cpus.map(f64::ceil), ranks: setting.ranks.or(Some(1)), ..setting.clone() }
}
