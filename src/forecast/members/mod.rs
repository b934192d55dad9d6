//! The forecasters that a method is made of.

mod bayes;
mod network;

use ndarray::{Array1, ArrayView1};

use self::bayes::NaiveBayes;
use self::network::WindowNetwork;
use super::Method;
use super::signals::Signals;
use crate::learn::descent::Rate;
use crate::learn::markov::HiddenMarkov;
use crate::learn::metrics::quantile;
use crate::learn::quantile::QuantileLine;
use crate::learn::regressors::Boosting;
use crate::learn::{Dataset, FitError, Learner, Model};

/// Every fit uses this seed, so that the same series gives the same forecasts.
const SEED: u64 = 0;

/// The paper's methods see this many of the latest samples.
const WINDOW: usize = 10;
const HIDDEN_STATES: usize = 6;

const MEDIAN: QuantileLine = QuantileLine { share: 0.5, power: 1.0, penalty: 3.0 };
const BOOSTING: Boosting = Boosting { trees: 40, max_depth: 4, learning_rate: 0.12 };
/// Trees minimise squared error, so changes beyond this share of them at each end are cut back.
const WILD_SHARE: f64 = 0.01;

/// What a fit learns from.
pub(super) struct Lessons<'a> {
    pub signals: &'a Signals,
    /// The inputs at each step, and how far the value a horizon later lay from that step's level.
    pub changes: &'a Dataset,
    pub importance: ArrayView1<'a, f64>,
}

#[derive(Debug, Clone)]
pub(super) enum Member {
    Latest,
    Seasonal,
    Linear(Array1<f64>),
    Boosted(Model),
    Network(WindowNetwork),
    /// With the value to expect from each state.
    Markov(HiddenMarkov, Array1<f64>),
    Bayes(NaiveBayes),
}

impl Member {
    pub(super) fn fit(method: Method, Lessons { signals, changes, importance }: &Lessons) -> Result<Self, FitError> {
        let network = |rate, period| WindowNetwork::fit(&signals.values, rate, period).map(Self::Network);
        Ok(match method {
            Method::Latest | Method::Auto => Self::Latest,
            Method::Seasonal => Self::Seasonal,
            Method::Linear => Self::Linear(MEDIAN.solve(changes, importance.view())?),
            Method::Boosted => Self::Boosted(BOOSTING.fit(&tamed(changes)?, SEED)?),
            Method::Bp => network(Rate::Fixed, None)?,
            Method::Vlbp => network(Rate::Variable, None)?,
            Method::Rvlbpnn => network(Rate::RandomVariable, None)?,
            Method::PeriodicRvlbpnn => network(Rate::RandomVariable, signals.periods.first().copied())?,
            Method::Hmm => {
                let model = HiddenMarkov::fit(signals.values.as_slice().into(), HIDDEN_STATES)?;
                let expected = model.expected_after(signals.horizon);
                Self::Markov(model, expected)
            }
            Method::NaiveBayes => Self::Bayes(NaiveBayes::fit(&signals.values, signals.horizon)?),
        })
    }

    /// The demand a horizon after the latest value. `inputs` are the signals' own.
    pub(super) fn forecast(&self, signals: &Signals, inputs: ArrayView1<f64>) -> f64 {
        let window = || (0..WINDOW).rev().map(|lag| signals.before(lag)).collect::<Array1<f64>>();
        let forecast = match self {
            Self::Latest => None,
            Self::Seasonal => signals.seasonal(),
            Self::Linear(line) => Some(signals.level() + line.dot(&inputs)),
            Self::Boosted(trees) => Some(signals.level() + trees.predict(inputs)),
            Self::Network(network) => network.forecast(&signals.values, signals.horizon),
            Self::Markov(model, expected) => Some(model.belief(window().view()).dot(expected)),
            Self::Bayes(classifier) => classifier.forecast(window().view()),
        };
        forecast.filter(|forecast| forecast.is_finite()).unwrap_or(signals.before(0)).max(0.0)
    }
}

fn tamed(changes: &Dataset) -> Result<Dataset, FitError> {
    let end = |share| quantile(changes.y().iter().copied(), share).ok_or(FitError::TooFewRows);
    let (low, high) = (end(WILD_SHARE)?, end(1.0 - WILD_SHARE)?);
    changes.with_targets(changes.y().mapv(|change| change.max(low).min(high)))
}
