//! Every method's accuracy on runs that it did not learn from.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array1;

use super::history::{History, fingerprint, seconds_of};
use super::paper::Study;
use super::predictor::{Fit, Predictor};
use super::training::Training;
use super::{Method, auto};
use crate::data::{Run, Setting};
use crate::learn::stack::Layer;
use crate::learn::{CrossFit, FitError, metrics};
use crate::sizing::Estimate;

/// Kinds with fewer settings than this are left out.
const MIN_SETTINGS: usize = 10;
/// One setting in this many is held out.
const HELD_OUT_EVERY: usize = 5;

/// The comparison of all methods on one history.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// Runs learnt from.
    pub training_runs: usize,
    /// Runs held out and scored.
    pub test_runs: usize,
    /// A row for each method, in the order of [`Method::ALL`].
    pub scores: Vec<Score>,
    /// The regressors that `Srpas` kept, for any kind.
    pub selected: Vec<Method>,
    /// Each input's share of the influence on runtime, largest first.
    pub ranking: Vec<(String, f64)>,
}

/// One method's accuracy on the runs held out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// The method scored.
    pub method: Method,
    /// The share of the runtimes' variance that it explains.
    pub r_squared: f64,
    /// Root mean squared error.
    pub rmse_seconds: f64,
    /// Mean absolute error.
    pub mae_seconds: f64,
    /// One less the mean relative error; negative where the error is over 100%.
    pub accuracy: f64,
    /// The share of runs inside their 95% interval.
    pub coverage: f64,
}

/// A run's real runtime beside a prediction made without it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeldOut {
    /// The real runtime.
    pub seconds: f64,
    /// The prediction.
    pub estimate: Estimate,
}

/// A history too small to split into runs to learn from and runs to score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("comparing runtime methods needs a kind with succeeded, timed runs of at least 10 different settings")]
pub struct TooFewRuns;

/// Holds out a fifth of each kind's settings, with all their repeats, and scores every method on them.
/// `progress` gets the steps done and the steps in all.
pub fn evaluate(runs: &[Run], mut progress: impl FnMut(usize, usize)) -> Result<Evaluation, TooFewRuns> {
    let splits = Split::each_kind(runs)?;
    let mut results = Method::ALL.map(|_| Vec::new());
    let (mut selected, mut influence) = (Vec::new(), BTreeMap::<String, f64>::new());
    let mut steps = 1..;
    for split in &splits {
        let training = Training::of(&split.history).ok_or(TooFewRuns)?;
        let mut contest = Contest::new(&training);
        for (method, results) in Method::ALL.into_iter().zip(&mut results) {
            let predictor = Predictor::calibrate(&training, contest.fit(method)).ok_or(TooFewRuns)?;
            results.extend(split.score(&predictor));
            progress(steps.next().unwrap_or_default(), splits.len() * Method::ALL.len());
        }
        let importances = contest.study.iter().flat_map(|study| &study.importances);
        for (source, share) in training.encoder.sources().zip(importances) {
            *influence.entry(source.to_string()).or_default() += share * split.history.runs() as f64;
        }
        selected.extend(contest.selected);
    }
    let total = influence.values().sum::<f64>().max(f64::MIN_POSITIVE);
    let shares = influence.into_iter().map(|(name, weight)| (name, weight / total));
    Ok(Evaluation {
        training_runs: splits.iter().map(|split| split.history.runs()).sum(),
        test_runs: splits.iter().map(|split| split.tests.len()).sum(),
        scores: Method::ALL.into_iter().zip(&results).map(|(method, results)| Score::of(method, results)).collect(),
        selected: Method::ALL.into_iter().filter(|method| selected.contains(method)).collect(),
        ranking: shares.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect(),
    })
}

/// One method's predictions for the runs that [`evaluate`] holds out.
pub fn held_out(runs: &[Run], method: Method) -> Result<Vec<HeldOut>, TooFewRuns> {
    let mut results = Vec::new();
    for split in Split::each_kind(runs)? {
        results.extend(split.score(&Predictor::fit(&split.history, method).ok_or(TooFewRuns)?));
    }
    Ok(results)
}

impl Score {
    /// Scores a method's predictions.
    pub fn of(method: Method, results: &[HeldOut]) -> Self {
        let truth: Array1<f64> = results.iter().map(|result| result.seconds).collect();
        let predicted: Array1<f64> = results.iter().map(|result| result.estimate.value).collect();
        let (truth, predicted) = (truth.view(), predicted.view());
        let is_covered = |result: &&HeldOut| (result.estimate.low..=result.estimate.high).contains(&result.seconds);
        let rmse_seconds = metrics::rmse(truth, predicted);
        // Where every run took the same time, there is no variance to explain.
        let varies = !truth.iter().all_equal();
        Self {
            method,
            r_squared: if varies { 1.0 - rmse_seconds.powi(2) / truth.var(0.0) } else { 0.0 },
            rmse_seconds,
            mae_seconds: metrics::mae(truth, predicted),
            accuracy: 1.0 - metrics::mre(truth, predicted),
            coverage: results.iter().filter(is_covered).count() as f64 / results.len().max(1) as f64,
        }
    }
}

/// One kind's runs, divided by setting.
struct Split<'a> {
    history: History,
    tests: Vec<(&'a Setting, f64)>,
}

impl<'a> Split<'a> {
    fn each_kind(runs: &'a [Run]) -> Result<Vec<Self>, TooFewRuns> {
        let timed = runs.iter().filter(|run| seconds_of(run).is_some());
        let kinds = timed.into_group_map_by(|run| &run.setting.kind).into_iter().sorted_by_key(|(kind, _)| *kind);
        let splits = kinds.filter_map(|(_, runs)| Self::of(&runs)).collect_vec();
        if splits.is_empty() { Err(TooFewRuns) } else { Ok(splits) }
    }

    fn of(runs: &[&'a Run]) -> Option<Self> {
        let shuffled = runs.iter().map(|run| fingerprint(&run.setting)).sorted().dedup().collect_vec();
        let held = shuffled.iter().step_by(HELD_OUT_EVERY).collect_vec();
        let mut split = Self { history: History::default(), tests: Vec::new() };
        for run in runs {
            if held.binary_search(&&fingerprint(&run.setting)).is_ok() {
                split.tests.push((&run.setting, seconds_of(run)?));
            } else {
                split.history.record(run);
            }
        }
        split.history.thin();
        (shuffled.len() >= MIN_SETTINGS).then_some(split)
    }

    fn score(&self, predictor: &Predictor) -> impl Iterator<Item = HeldOut> {
        self.tests.iter().map(|&(setting, seconds)| HeldOut { seconds, estimate: predictor.estimate(setting, None) })
    }
}

/// Fits the methods in the order of [`Method::ALL`], so that the stacks reuse the ten regressors.
struct Contest<'a> {
    training: &'a Training<'a>,
    study: Result<Study, FitError>,
    regressors: Vec<(Method, CrossFit)>,
    selected: Vec<Method>,
}

impl<'a> Contest<'a> {
    fn new(training: &'a Training) -> Self {
        Self { training, study: Study::new(&training.data), regressors: Vec::new(), selected: Vec::new() }
    }

    fn fit(&mut self, method: Method) -> Result<Fit, FitError> {
        let study = self.study.as_ref().map_err(Clone::clone)?;
        let layer = || Layer { members: self.regressors.iter().map(|(_, fit)| fit.clone()).collect() };
        let fit = match method {
            Method::Auto => return auto::fit(&self.training.data),
            Method::Srpa => study.stack(&layer())?,
            Method::Srpas => {
                let subset = study.best_subset(&layer())?;
                let is_kept = |fit: &CrossFit| subset.members.iter().any(|kept| Arc::ptr_eq(&kept.model, &fit.model));
                self.selected = self.regressors.iter().filter(|(_, fit)| is_kept(fit)).map(|entry| entry.0).collect();
                study.stack(&subset)?
            }
            _ => self.regressors.push_mut((method, study.regressor(method)?)).1.clone(),
        };
        Ok(study.on_all_columns(fit).into())
    }
}
