//! Each node's load in the next period: by the paper's three RBF networks, for as long as they beat "same as now".

use std::collections::{BTreeMap, VecDeque};

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::Scorer;
use crate::learn::rbf::EvolvedRbf;
use crate::learn::{Dataset, FitError, Learner, Model, Regressor};

pub(super) const RBF: EvolvedRbf = EvolvedRbf { units: 14, population: 16, generations: 12, search_rows: 200 };
const SEED: u64 = 0;

/// All nodes teach one stack. It learns from this many examples at least and at most, and this many of each round.
const EXAMPLES: (usize, usize) = (40, 2000);
const EXAMPLES_A_ROUND: usize = 20;
/// It is refitted once its examples have doubled, or after this many rounds.
const REFIT_ROUNDS: usize = 288;

/// A round counts this much as the next in the errors so far.
const PERSISTENCE: f64 = 0.99;
/// The networks must have this share of the plain error or less, over this many rounds, or their lead may be luck.
const CLEAR_LEAD: f64 = 0.9;
const TRIAL_ROUNDS: usize = 30;

/// How the next load is predicted, and turned into weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// The networks while they beat "same as now", and weights by spare capacity.
    #[default]
    Auto,
    /// The networks always, and the paper's weights.
    Paper,
}

/// A network for the indexes of each criterion, and a third on top of those.
#[derive(Debug)]
pub(super) struct Stack {
    criteria: Vec<(Vec<usize>, Model)>,
    top: Model,
}

impl Stack {
    /// Learns the score of each row of `later` from the same row of `now`.
    pub(super) fn fit(
        scorer: &Scorer,
        learner: &dyn Learner,
        now: ArrayView2<f64>,
        later: ArrayView2<f64>,
    ) -> Result<Self, FitError> {
        let mut criteria = Vec::new();
        let mut outputs = Array2::zeros((now.nrows(), 0));
        for (columns, weights) in scorer.criteria() {
            let data = Dataset::new(now.select(Axis(1), &columns), later.select(Axis(1), &columns).dot(&weights))?;
            let model = learner.fit(&data, SEED)?;
            outputs.push_column(model.predict_all(data.x()).view()).map_err(FitError::solver)?;
            criteria.push((columns, model));
        }
        let scores = later.rows().into_iter().map(|row| scorer.score(row)).collect();
        Ok(Self { criteria, top: learner.fit(&Dataset::new(outputs, scores)?, SEED)? })
    }
}

impl Regressor for Stack {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let outputs = self.criteria.iter().map(|(columns, model)| model.predict(row.select(Axis(0), columns).view()));
        self.top.predict(outputs.collect::<Array1<f64>>().view()).clamp(0.0, 1.0)
    }
}

/// Follows a set of nodes, round by round.
#[derive(Debug)]
pub struct Predictor {
    scorer: Scorer,
    method: Method,
    /// Each node's last row, with what the networks made of it.
    last: BTreeMap<String, (Array1<f64>, Option<f64>)>,
    examples: VecDeque<[Array1<f64>; 2]>,
    stack: Option<Stack>,
    /// The examples at the last fit, and the rounds since.
    fitted: (usize, usize),
    /// Those of the networks and of "same as now", and the rounds in which both were scored.
    errors: (f64, f64, usize),
}

impl Predictor {
    /// One that has seen nothing.
    pub fn new(scorer: Scorer, method: Method) -> Self {
        Self {
            scorer,
            method,
            last: BTreeMap::new(),
            examples: VecDeque::new(),
            stack: None,
            fitted: (0, 0),
            errors: (0.0, 0.0, 0),
        }
    }

    /// Whether it was made for these.
    pub fn is_for(&self, scorer: &Scorer, method: Method) -> bool {
        (&self.scorer, self.method) == (scorer, method)
    }

    /// Whether predictions come from the networks now.
    pub fn uses_networks(&self) -> bool {
        let (networks, plain, rounds) = self.errors;
        self.stack.is_some()
            && (self.method == Method::Paper || (rounds >= TRIAL_ROUNDS && networks < CLEAR_LEAD * plain))
    }

    /// Takes in each node's row, and gives its predicted score, in the order of their names.
    pub fn round(&mut self, rows: BTreeMap<String, Array1<f64>>) -> Vec<f64> {
        self.learn(&rows);
        let by_networks = |row: &Array1<f64>| self.stack.as_ref().map(|stack| stack.predict(row.view()));
        self.last = rows.into_iter().map(|(node, row)| (node, (row.clone(), by_networks(&row)))).collect();
        let predicted = |(row, by_networks): &(Array1<f64>, Option<f64>)| {
            by_networks.filter(|_| self.uses_networks()).unwrap_or_else(|| self.scorer.score(row.view()))
        };
        self.last.values().map(predicted).collect()
    }

    fn learn(&mut self, rows: &BTreeMap<String, Array1<f64>>) {
        let (networks, plain, rounds) = self.errors;
        self.errors = (PERSISTENCE * networks, PERSISTENCE * plain, rounds + usize::from(self.stack.is_some()));
        self.fitted.1 += 1;
        let stride = rows.len().div_ceil(EXAMPLES_A_ROUND);
        for (position, (node, row)) in rows.iter().enumerate() {
            let Some((before, by_networks)) = self.last.remove(node) else { continue };
            if let Some(predicted) = by_networks {
                let score = self.scorer.score(row.view());
                self.errors.0 += (score - predicted).abs();
                self.errors.1 += (score - self.scorer.score(before.view())).abs();
            }
            if (position + self.fitted.1).is_multiple_of(stride) {
                self.examples.push_back([before, row.clone()]);
            }
        }
        self.examples.drain(..self.examples.len().saturating_sub(EXAMPLES.1));

        let count = self.examples.len();
        if count >= EXAMPLES.0 && (count >= 2 * self.fitted.0 || self.fitted.1 >= REFIT_ROUNDS) {
            let shape = (count, self.examples[0][0].len());
            let [now, later] =
                [0, 1].map(|side| Array2::from_shape_fn(shape, |(row, column)| self.examples[row][side][column]));
            (self.stack, self.fitted) = (Stack::fit(&self.scorer, &RBF, now.view(), later.view()).ok(), (count, 0));
        }
    }
}
