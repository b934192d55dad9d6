//! How well the next period's load is predicted on a node's recorded indexes.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::predictor::{RBF, Stack};
use super::{Method, Predictor, Scorer};
use crate::learn::metrics::mae;
use crate::learn::network::{Activation, BackPropagation};
use crate::learn::{FitError, Learner, Regressor, Scaled, Scaling};

/// A shorter record is refused.
pub const LEAST_ROWS: usize = 100;
/// A longer record is scored on its latest rows.
const MOST_ROWS: usize = 10_000;
const BP: Scaled<BackPropagation> = Scaled(
    Scaling::Standard,
    BackPropagation {
        hidden: &[10],
        activation: Activation::Sigmoid,
        rate: 0.03,
        penalty: 1e-5,
        batch: 64,
        steps: 1500,
    },
);

/// Mean absolute errors on the second half of a record, as shares of its mean score.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Errors {
    /// Of the next score, taking it to be the present one.
    pub same_as_now: f64,
    /// Of the next score, by back-propagation networks in place of the RBF ones, fitted to the first half.
    pub bp: f64,
    /// Of the next score, by the RBF networks fitted to the first half.
    pub rbf: f64,
    /// Of the next score, as a LoadPolicy predicts it round by round.
    pub auto: f64,
    /// Of the present score by the RBF networks, which is the paper's own task.
    pub rbf_of_now: f64,
}

/// `record` has a row for each period and a column for each of the scorer's indexes, in any units.
pub fn evaluate(scorer: &Scorer, record: ArrayView2<f64>) -> Result<Errors, FitError> {
    if record.nrows() < LEAST_ROWS {
        return Err(FitError::TooFewRows);
    }
    let record = record.slice(s![record.nrows().saturating_sub(MOST_ROWS).., ..]);
    let (half, rows) = (record.nrows() / 2, scaled(record));
    let scores: Array1<f64> = rows.rows().into_iter().map(|row| scorer.score(row)).collect();
    let truth = scores.slice(s![half..]);
    let error =
        |predicted: Array1<f64>| mae(truth, predicted.view()) / truth.mean().unwrap_or(0.0).max(f64::MIN_POSITIVE);

    let by_stack = |learner: &dyn Learner, lead: usize| {
        let stack = Stack::fit(scorer, learner, rows.slice(s![..half - lead, ..]), rows.slice(s![lead..half, ..]))?;
        Ok(error(stack.predict_all(rows.slice(s![half - lead..rows.nrows() - lead, ..]))))
    };
    let mut predictor = Predictor::new(scorer.clone(), Method::Auto);
    let by_auto: Array1<f64> =
        rows.rows().into_iter().flat_map(|row| predictor.round([(String::new(), row.to_owned())].into())).collect();
    let a_period_before = |values: &Array1<f64>| error(values.slice(s![half - 1..values.len() - 1]).to_owned());
    Ok(Errors {
        same_as_now: a_period_before(&scores),
        bp: by_stack(&BP, 1)?,
        rbf: by_stack(&RBF, 1)?,
        auto: a_period_before(&by_auto),
        rbf_of_now: by_stack(&RBF, 0)?,
    })
}

/// From 0 to 1 over the range of the first half, which is all that is known when the second begins.
fn scaled(record: ArrayView2<f64>) -> Array2<f64> {
    let known = record.slice(s![..record.nrows() / 2, ..]);
    let least = known.fold_axis(Axis(0), f64::MAX, |least, &value| least.min(value));
    let range = known.fold_axis(Axis(0), f64::MIN, |most, &value| most.max(value)) - &least;
    ((&record - &least) / range.mapv(|range| range.max(f64::MIN_POSITIVE))).clamp(0.0, 1.0)
}
