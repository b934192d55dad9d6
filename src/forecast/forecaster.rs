//! The feedback loop for one series: forecast, measure, score the forecast, and refit when that is due.

use itertools::Itertools;
use ndarray::{Array1, Array2};

use super::headroom::{Headroom, Volatility};
use super::members::{Lessons, Member};
use super::signals::Signals;
use super::{Method, Policy, seasons};
use crate::learn::Dataset;
use crate::learn::linear::convex_weights;

/// The steps that a fit learns from: 14 days of 5-minute samples.
pub const REMEMBERED_STEPS: usize = 4032;
/// A step counts half as much as one this much later.
const HALF_LIFE: f64 = 1500.0;

/// Until there are this many steps to learn from, the forecast is the latest value.
const LEAST_ROWS: usize = 12;
/// A refit is due once the series has grown by one part in this many, or by this many steps.
const REFIT_PARTS: usize = 12;
const LONGEST_REFIT_STEPS: usize = 288;
/// A warm-up refits only after these eighths of the history, which is enough to show each member's errors.
const WARM_UP_EIGHTHS: [usize; 5] = [1, 2, 4, 6, 8];

/// Members are weighted by their errors over at most this many steps, and never over the first half of the series.
const JUDGED_STEPS: usize = 1000;
const RECENT_STEPS: usize = 100;
/// An error below this share of demand is none. On a series that is foreseen exactly, it would count as a surprise.
const ROUNDING: f64 = 1e-6;

/// What is expected of one step.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Outlook {
    /// The likeliest demand.
    pub forecast: f64,
    /// The demand to provide for.
    pub upper: f64,
}

/// One step of the past, with what was then expected a horizon later.
#[derive(Debug, Clone)]
struct Step {
    is_measured: bool,
    /// False once the forecast is known to say nothing of how wrong later ones will be.
    is_telling: bool,
    members: Array1<f64>,
    outlook: Outlook,
    deviation: f64,
}

/// Forecasts one series a fixed number of steps ahead. The same values always give the same forecasts.
#[derive(Debug, Clone)]
pub struct Forecaster {
    policy: Policy,
    signals: Signals,
    volatility: Volatility,
    /// One for each of the signals' values.
    past: Vec<Step>,
    members: Vec<(Method, Member)>,
    weights: Array1<f64>,
    headroom: Headroom,
    steps_since_refit: usize,
}

impl Forecaster {
    /// Learns from a history, the oldest step first, with `None` where a sample is missing.
    pub fn new(policy: Policy, history: &[Option<f64>]) -> Self {
        let members = policy.method.members().into_iter().map(|method| (method, Member::Latest)).collect_vec();
        let mut forecaster = Self {
            policy,
            signals: Signals::new(policy.horizon.max(1), Vec::new()),
            volatility: Volatility::new(&[]),
            past: Vec::new(),
            weights: (0..members.len()).map(|index| f64::from(index == 0)).collect(),
            members,
            headroom: Headroom::new(policy.class.shortfall()),
            steps_since_refit: 0,
        };
        let history = &history[history.len().saturating_sub(REMEMBERED_STEPS)..];
        let history = &history[history.iter().take_while(|value| value.is_none()).count()..];
        for (&value, count) in history.iter().zip(1..) {
            forecaster.take_in(value, WARM_UP_EIGHTHS.iter().any(|eighths| count == history.len() * eighths / 8));
        }
        forecaster
    }

    /// Takes in the next step. A value that is negative or not finite counts as missing.
    pub fn observe(&mut self, value: Option<f64>) {
        self.take_in(value, self.steps_since_refit >= (self.past.len() / REFIT_PARTS).min(LONGEST_REFIT_STEPS));
    }

    /// The outlook for each of the next steps up to the horizon, as it was made a horizon before that step.
    pub fn coming(&self) -> impl DoubleEndedIterator<Item = Outlook> {
        self.past[self.past.len().saturating_sub(self.signals.horizon)..].iter().map(|step| step.outlook)
    }

    /// The outlook for the step a horizon after the latest.
    pub fn outlook(&self) -> Outlook {
        self.coming().next_back().unwrap_or_default()
    }

    /// The most demand to provide for between now and the horizon.
    pub fn provision(&self) -> f64 {
        self.coming().map(|outlook| outlook.upper).fold(0.0, f64::max)
    }

    /// The method that has most weight. One that cannot be fitted yet gives the latest value.
    pub fn leading_method(&self) -> Method {
        let heaviest = self.members.iter().zip(&self.weights).max_by(|a, b| a.1.total_cmp(b.1));
        match heaviest {
            None | Some(((_, Member::Latest), _)) => Method::Latest,
            Some((&(method, _), _)) => method,
        }
    }

    /// The mean error of the latest forecasts, as a share of mean demand.
    pub fn recent_error(&self) -> Option<f64> {
        let scored = self.scored(RECENT_STEPS).map(|(step, value)| ((value - step.outlook.forecast).abs(), value));
        let (errors, demand) = scored.fold((0.0, 0.0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
        (demand > 0.0).then(|| errors / demand)
    }

    /// The measured value that came a horizon after a step.
    fn outcome(&self, at: usize) -> Option<f64> {
        let later = at + self.signals.horizon;
        self.past.get(later)?.is_measured.then(|| self.signals.values[later])
    }

    /// Of this many of the latest steps, those whose outcomes are known.
    fn scored(&self, steps: usize) -> impl Iterator<Item = (&Step, f64)> {
        let first = self.past.len().saturating_sub(steps + self.signals.horizon);
        (first..self.past.len()).filter_map(|at| Some((&self.past[at], self.outcome(at)?)))
    }

    fn take_in(&mut self, value: Option<f64>, refits: bool) {
        let measured = value.filter(|value| (0.0..f64::INFINITY).contains(value));
        let Some(value) = measured.or(self.signals.values.last().copied()) else { return };
        let due =
            self.past.iter().nth_back(self.signals.horizon - 1).filter(|step| measured.is_some() && step.is_telling);
        let error =
            |step: &Step| Some(value - step.outlook.forecast).filter(|it| it.abs() > ROUNDING * value).unwrap_or(0.0);
        let is_surprise = due.is_some_and(|step| self.headroom.learn(value, error(step) / step.deviation));
        self.volatility.push(due.map(error));
        self.signals.push(value);
        self.past.push(self.expect(measured.is_some()));
        self.steps_since_refit += 1;
        if refits || is_surprise {
            // After a change of level, the members that follow it must take over before the next refit.
            if refits {
                self.refit()
            } else {
                self.reweigh()
            }
            self.past.pop();
            self.past.push(self.expect(measured.is_some()));
        }
    }

    fn expect(&self, is_measured: bool) -> Step {
        let inputs = self.signals.inputs();
        let members = self.members.iter().map(|(_, member)| member.forecast(&self.signals, inputs.view()));
        let members: Array1<f64> = members.collect();
        let forecast = members.dot(&self.weights);
        let deviation = self.headroom.deviation(self.volatility.inputs(&self.signals, forecast).view());
        let upper = self.headroom.upper(&self.signals, forecast, deviation);
        Step { is_measured, is_telling: true, members, outlook: Outlook { forecast, upper }, deviation }
    }

    /// Looks for cycles again, and fits every member and the headroom to the steps remembered.
    pub fn refit(&mut self) {
        let forgotten = self.past.len().saturating_sub(REMEMBERED_STEPS);
        self.past.drain(..forgotten);
        self.signals.values.drain(..forgotten);
        let periods = seasons::periods(&self.signals.values, self.policy.step_seconds);
        if self.signals.periods.is_empty() && !periods.is_empty() {
            self.start_over(&periods);
        }
        let (mut volatility, mut signals) = (Volatility::new(&periods), Signals::new(self.signals.horizon, periods));
        let (mut changes, mut errors) = (Examples::default(), Examples::default());
        let error =
            |at: usize| Some(self.outcome(at).filter(|_| self.past[at].is_telling)? - self.past[at].outlook.forecast);
        for (at, (&value, step)) in self.signals.values.iter().zip(&self.past).enumerate() {
            signals.push(value);
            volatility.push(at.checked_sub(signals.horizon).and_then(error));
            if let Some(outcome) = self.outcome(at).filter(|_| step.is_measured) {
                let (forecast, age) = (step.outlook.forecast, self.past.len() - at);
                changes.push(signals.inputs(), outcome - signals.level(), age);
                if let Some(error) = error(at) {
                    errors.push(volatility.inputs(&signals, forecast), error, age);
                }
            }
        }

        let changes = changes.finish().filter(|(changes, _)| changes.rows() >= LEAST_ROWS);
        for (method, member) in &mut self.members {
            let fitted = changes.as_ref().and_then(|(changes, importance)| {
                Member::fit(*method, &Lessons { signals: &signals, changes, importance: importance.view() }).ok()
            });
            *member = fitted.unwrap_or(Member::Latest);
        }
        self.headroom.refit(errors.finish());
        (self.signals, self.volatility, self.steps_since_refit) = (signals, volatility, 0);
        self.reweigh();
    }

    /// On finding a first cycle, forgets the errors that came of not knowing it, and gives the seasonal member the
    /// forecasts that it would have made. Otherwise the next few cycles would go on showing what is already plain.
    fn start_over(&mut self, periods: &[usize]) {
        let seasonal = self.members.iter().position(|(method, _)| *method == Method::Seasonal);
        let mut signals = Signals::new(self.signals.horizon, periods.to_vec());
        for (&value, step) in self.signals.values.iter().zip(&mut self.past) {
            signals.push(value);
            step.is_telling = false;
            if let Some((index, forecast)) = seasonal.zip(signals.seasonal()) {
                step.members[index] = forecast;
            }
        }
        self.headroom = Headroom::new(self.policy.class.shortfall());
    }

    fn reweigh(&mut self) {
        let scored = self.scored(JUDGED_STEPS.min(self.past.len() / 2)).collect_vec();
        let shape = (scored.len(), self.members.len());
        let errors = Array2::from_shape_fn(shape, |(row, member)| scored[row].1 - scored[row].0.members[member]);
        // Until the members have differed, nothing shows that any is better than the latest value.
        if let Some(usual) =
            errors.abs().mean().filter(|_| scored.iter().any(|(step, _)| !step.members.iter().all_equal()))
        {
            self.weights = convex_weights((errors / usual).view());
        }
    }
}

/// Rows for a fit, gathered one by one.
#[derive(Default)]
struct Examples {
    inputs: Vec<f64>,
    targets: Vec<f64>,
    importance: Vec<f64>,
}

impl Examples {
    fn push(&mut self, inputs: Array1<f64>, target: f64, age: usize) {
        self.inputs.extend(inputs);
        self.targets.push(target);
        self.importance.push((-(age as f64) / HALF_LIFE).exp2());
    }

    fn finish(self) -> Option<(Dataset, Array1<f64>)> {
        let shape = (self.targets.len(), self.inputs.len().checked_div(self.targets.len())?);
        let data = Dataset::new(Array2::from_shape_vec(shape, self.inputs).ok()?, self.targets.into()).ok()?;
        Some((data, self.importance.into()))
    }
}
