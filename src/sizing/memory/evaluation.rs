//! The memory paper's comparisons, on any history.

use itertools::Itertools;
use ndarray::{Array1, ArrayView1};

use super::measured::{self, Measured};
use super::predictor::paper::{self, Paper, STACK, Stacking};
use super::{MemoryModel, Method, Policy};
use crate::data::Run;
use crate::learn::gaussian_process::Kernel;
use crate::learn::{FitError, Folds, Normal, metrics};
use crate::sizing::Estimate;
use crate::sizing::features::Encoder;

/// The fewest measured runs that a kind needs.
const MIN_RUNS: usize = 15;

/// Each split fits over a hundred models, so only the latest runs of the largest kinds are used.
const MAX_KINDS: usize = 3;
const MAX_RUNS: usize = 500;

/// Each fifth of the runs is held out in turn.
const FOLDS: usize = 5;

const ENSEMBLE_SIZES: [usize; 5] = [2, 4, 6, 10, 14];

/// A mean over the splits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measure {
    /// The mean.
    pub mean: f64,
    /// The standard error of that mean.
    pub standard_error: f64,
}

/// How well peaks were predicted for runs that were held out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    /// Mean absolute error.
    pub mae_bytes: Measure,
    /// Root mean squared error.
    pub rmse_bytes: Measure,
    /// Mean relative error, as a share.
    pub mre: Measure,
    /// The share of peaks inside their 95% interval.
    pub coverage: Measure,
}

/// The paper's three comparisons.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// The measured runs used.
    pub runs: usize,
    /// How many times they were split into 80% to learn from and 20% to predict.
    pub repeats: usize,
    /// Each method.
    pub methods: Vec<(Method, Scores)>,
    /// The paper's stack with each kernel, by name.
    pub kernels: Vec<(String, Scores)>,
    /// The paper's stack with each number of members before pruning.
    pub ensemble_sizes: Vec<(usize, Scores)>,
}

/// Why there is no comparison.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EvaluationError {
    /// No kind has enough measured runs to hold some out.
    #[error(
        "evaluating memory needs a kind with at least {MIN_RUNS} succeeded runs that have a peak; the largest has {0}"
    )]
    TooFewRuns(usize),
    /// One of the methods could not be fitted.
    #[error("a memory method could not be fitted: {0}")]
    Fit(#[from] FitError),
}

/// Compares the methods on `runs`. `progress` is called with the steps done and the steps in all.
pub fn evaluate(runs: &[Run], mut progress: impl FnMut(usize, usize)) -> Result<Evaluation, EvaluationError> {
    let all = measured::by_kind(runs);
    let large = all.iter().filter(|kind| kind.len() >= MIN_RUNS).take(MAX_KINDS);
    let kinds = large.map(|kind| &kind[kind.len().saturating_sub(MAX_RUNS)..]).collect_vec();
    if kinds.is_empty() {
        return Err(EvaluationError::TooFewRuns(all.first().map_or(0, Vec::len)));
    }
    let mut folds = vec![Vec::new(); FOLDS];
    let splits = kinds
        .iter()
        .flat_map(|kind| Folds::shuffled(kind.len(), FOLDS, 0).splits().map(|split| (kind, split)).collect_vec());
    for (step, (kind, (train, test))) in splits.enumerate() {
        progress(step, FOLDS * kinds.len());
        let [train, test] = [train, test].map(|rows| rows.into_iter().map(|row| kind[row]).collect_vec());
        folds[step % FOLDS].extend(contest(&train, &test)?);
    }
    progress(FOLDS * kinds.len(), FOLDS * kinds.len());
    let mut scores = (0..).map(|contestant| Scores::of(&folds, contestant));
    Ok(Evaluation {
        runs: kinds.iter().map(|kind| kind.len()).sum(),
        repeats: FOLDS,
        methods: Method::ALL.into_iter().zip(&mut scores).collect(),
        kernels: Kernel::ALL.iter().map(Kernel::to_string).zip(&mut scores).collect(),
        ensemble_sizes: ENSEMBLE_SIZES.into_iter().zip(&mut scores).collect(),
    })
}

/// One held-out run.
#[derive(Clone)]
struct Trial {
    peak: f64,
    /// By each method, then each kernel, then each ensemble size.
    estimates: Vec<Estimate>,
}

fn contest(train: &[Measured], test: &[Measured]) -> Result<Vec<Trial>, FitError> {
    let (encoder, data) = measured::encoded(train, f64::ln)?;
    let stacks = Kernel::ALL.map(|kernel| Stacking { kernel, ..STACK }).into_iter();
    let stacks = stacks.chain(ENSEMBLE_SIZES.map(|members| Stacking { members, ..STACK })).collect_vec();
    let layer = stacks.iter().max_by_key(|stack| stack.members).unwrap_or(&STACK).layer(&data, 0)?;
    let fitted = |stack: &Stacking| stack.on(&layer, &data, 0).map(|model| by_paper(&model.into(), &encoder, test));
    let by_stack = fitted(&STACK)?;
    let stacked = |stack: &Stacking| if *stack == STACK { Ok(by_stack.clone()) } else { fitted(stack) };
    let methods = Method::ALL.into_iter().map(|method| match paper::recipe(method) {
        Some(_) if method == Method::Stack => stacked(&STACK),
        Some(recipe) => Ok(by_paper(&Paper::fit(recipe.as_ref(), &data, 0)?, &encoder, test)),
        None => by_auto(train, test),
    });
    let estimates: Vec<Vec<Estimate>> = methods.chain(stacks.iter().map(stacked)).try_collect()?;
    let trial = |(n, run): (usize, &Measured)| Trial {
        peak: run.peak,
        estimates: estimates.iter().map(|all| all[n]).collect(),
    };
    Ok(test.iter().enumerate().map(trial).collect())
}

/// With the intervals that the paper gives: 1.96 of the model's own deviations each way.
fn by_paper(model: &Paper, encoder: &Encoder, test: &[Measured]) -> Vec<Estimate> {
    let estimates = test.iter().map(|measured| {
        let Normal { mean, deviation } = model.distribution(encoder.encode(&measured.run.setting).view());
        let [low, value, high] = [-1.96, 0.0, 1.96].map(|z| (mean + z * deviation).exp().min(u64::MAX as f64));
        Estimate { value, low, high }
    });
    estimates.collect()
}

fn by_auto(train: &[Measured], test: &[Measured]) -> Result<Vec<Estimate>, FitError> {
    let mut model = MemoryModel::fit(&[], Policy::default());
    train.iter().for_each(|measured| model.observe(measured.run));
    test.iter().map(|measured| model.estimate(&measured.run.setting).ok_or(FitError::NotFinite)).collect()
}

impl Scores {
    fn of(folds: &[Vec<Trial>], contestant: usize) -> Self {
        let measure = |metric: fn(ArrayView1<f64>, ArrayView1<f64>) -> f64| {
            Measure::of(folds.iter().map(|trials| {
                let peaks: Array1<f64> = trials.iter().map(|trial| trial.peak).collect();
                let values: Array1<f64> = trials.iter().map(|trial| trial.estimates[contestant].value).collect();
                metric(peaks.view(), values.view())
            }))
        };
        let covered = |trial: &&Trial| {
            let Estimate { low, high, .. } = trial.estimates[contestant];
            // A logarithm and back may miss an exact peak by a rounding.
            (low - 0.5..=high + 0.5).contains(&trial.peak)
        };
        Self {
            mae_bytes: measure(metrics::mae),
            rmse_bytes: measure(metrics::rmse),
            mre: measure(metrics::mre),
            coverage: Measure::of(
                folds.iter().map(|trials| trials.iter().filter(covered).count() as f64 / trials.len() as f64),
            ),
        }
    }
}

impl Measure {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let values: Array1<f64> = values.collect();
        Self { mean: values.mean().unwrap_or(0.0), standard_error: values.std(1.0) / (values.len() as f64).sqrt() }
    }
}
