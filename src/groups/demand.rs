//! How many pods a group will run in the next step, and how large.

use std::array::from_fn;

use itertools::Itertools;
use ndarray::Array1;

use super::Trainer;
use crate::data::tasks::Task;
use crate::forecast::{self, Forecaster, LatencyClass, Policy};
use crate::learn::conv_lstm::{self, CHANNELS, WINDOW, Window};

/// The network learns from at most this many windows, evenly spread, and needs this many.
const MOST_WINDOWS: usize = 96;
const LEAST_WINDOWS: usize = 8;
/// In `Auto` a forecaster's weight follows its errors, of which a step's count this much as the next's.
const PERSISTENCE: f64 = 0.95;

/// How a group's demand is predicted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// The network or the pools' forecaster, whichever has lately erred less on steps that it had not seen.
    #[default]
    Auto,
    /// The pools' forecaster alone.
    Pools,
    /// The network alone.
    ConvLstm(Trainer),
}

impl Method {
    /// Every method, in the order of the comparison.
    pub const ALL: [Self; 6] = {
        let [a, b, c, d] = Trainer::ALL;
        [Self::ConvLstm(a), Self::ConvLstm(b), Self::ConvLstm(c), Self::ConvLstm(d), Self::Pools, Self::Auto]
    };

    /// What it is called in a CapacityPlan.
    pub fn name(self) -> String {
        match self {
            Self::ConvLstm(trainer) => format!("{trainer:?}"),
            _ => format!("{self:?}"),
        }
    }
}

/// A group in one step.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Load {
    /// The most pods at once.
    pub pods: f64,
    /// Their mean CPU request.
    pub cpu: f64,
}

/// The load of these tasks in each of `steps` steps from `start`.
pub fn loads<'a>(tasks: impl Iterator<Item = &'a Task>, start: f64, step_seconds: f64, steps: usize) -> Vec<Load> {
    let changes = tasks.flat_map(|task| {
        let (pods, ended) = (f64::from(task.pods), task.submitted + task.wait_seconds + task.seconds);
        [(task.submitted, pods, pods * task.cpu), (ended, -pods, -pods * task.cpu)]
    });
    // Of changes at one moment the ends come first, so that a task and its successor do not overlap.
    let mut changes = changes.sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).peekable();
    let (mut pods, mut cores, mut cpu) = (0.0, 0.0, 0.0);
    let peak_until = |end: f64| {
        let mut peak = (pods, cores);
        for (_, more_pods, more_cores) in changes.peeking_take_while(|change| change.0 < end) {
            (pods, cores) = (pods + more_pods, cores + more_cores);
            peak = if pods > peak.0 { (pods, cores) } else { peak };
        }
        cpu = if peak.0 > 0.0 { peak.1 / peak.0 } else { cpu };
        Load { pods: peak.0, cpu }
    };
    (0..=steps).map(|step| start + step as f64 * step_seconds).map(peak_until).skip(1).collect()
}

/// Follows one group's load.
#[derive(Debug, Clone)]
pub struct Planner {
    method: Method,
    loads: Vec<Load>,
    forecaster: Forecaster,
    /// With the number of loads that it was fitted to.
    network: Option<(Network, usize)>,
    /// The recent errors in pods of the network and of the forecaster.
    errors: [f64; 2],
}

impl Planner {
    /// Learns from a history. Its last quarter is taken step by step, which shows whose errors are smaller.
    pub fn new(method: Method, step_seconds: f64, history: &[Load]) -> Self {
        let history = &history[history.iter().take_while(|load| load.pods == 0.0).count()..];
        let (known, unseen) =
            history.split_at(if method == Method::Auto { history.len() * 3 / 4 } else { history.len() });
        let policy = Policy { step_seconds, horizon: 1, method: forecast::Method::Auto, class: LatencyClass::Batch };
        let forecaster = Forecaster::new(policy, &known.iter().map(|load| Some(load.pods)).collect_vec());
        let mut planner = Self { method, loads: known.to_vec(), forecaster, network: None, errors: [0.0; 2] };
        planner.refit();
        unseen.iter().for_each(|&load| planner.observe(load));
        planner
    }

    /// Takes in the next step.
    pub fn observe(&mut self, load: Load) {
        if let Some(by_network) = self.by_network() {
            let errors = [by_network.pods, self.forecaster.outlook().forecast].map(|pods| (pods - load.pods).abs());
            self.errors = from_fn(|index| PERSISTENCE * self.errors[index] + errors[index]);
        }
        self.loads.push(load);
        self.forecaster.observe(Some(load.pods));
        if self.network.as_ref().is_none_or(|&(_, fitted_to)| self.loads.len() >= fitted_to * 5 / 4) {
            self.refit();
        }
    }

    /// Whether [`Self::expected`] comes from the network.
    pub fn uses_network(&self) -> bool {
        self.network.is_some() && (self.method != Method::Auto || self.errors[0] < self.errors[1])
    }

    /// The load of the next step.
    pub fn expected(&self) -> Load {
        let by_forecaster =
            Load { pods: self.forecaster.outlook().forecast, ..self.loads.last().copied().unwrap_or_default() };
        self.by_network().filter(|_| self.uses_network()).unwrap_or(by_forecaster)
    }

    fn by_network(&self) -> Option<Load> {
        Some(self.network.as_ref()?.0.predict(self.loads.last_chunk()?))
    }

    fn refit(&mut self) {
        let trainer = match self.method {
            Method::Pools => return,
            // Adam fits the noise of a short history.
            Method::Auto => Trainer::GradientDescent,
            Method::ConvLstm(trainer) => trainer,
        };
        self.network = Network::fit(&self.loads, trainer).map(|network| (network, self.loads.len()));
    }
}

/// The paper's network. It sees and predicts changes from the latest step, so it holds at levels that it has not seen.
#[derive(Debug, Clone)]
struct Network {
    weights: Array1<f64>,
    units: [f64; CHANNELS],
}

impl Network {
    fn fit(loads: &[Load], trainer: Trainer) -> Option<Self> {
        let windows = loads.len().checked_sub(WINDOW).filter(|&windows| windows >= LEAST_WINDOWS)?;
        let unit = |channel: usize| loads.iter().map(|load| channels(load)[channel]).collect::<Array1<f64>>().std(0.0);
        let mut network = Self { weights: Array1::zeros(0), units: from_fn(unit) };
        let examples = loads.windows(WINDOW + 1).rev().step_by(windows.div_ceil(MOST_WINDOWS)).filter_map(|loads| {
            Some((network.view(loads.first_chunk()?), network.change(&loads[WINDOW - 1], &loads[WINDOW])))
        });
        network.weights = trainer.train(&examples.collect_vec());
        network.weights.iter().all(|weight| weight.is_finite()).then_some(network)
    }

    fn change(&self, from: &Load, to: &Load) -> [f64; CHANNELS] {
        from_fn(|channel| (channels(to)[channel] - channels(from)[channel]) / self.units[channel].max(1e-9))
    }

    fn view(&self, loads: &[Load; WINDOW]) -> Window {
        loads.each_ref().map(|load| self.change(&loads[WINDOW - 1], load))
    }

    fn predict(&self, loads: &[Load; WINDOW]) -> Load {
        let change = conv_lstm::predict(&self.weights, &self.view(loads));
        let [pods, cpu] =
            from_fn(|channel| (channels(&loads[WINDOW - 1])[channel] + change[channel] * self.units[channel]).max(0.0));
        Load { pods, cpu }
    }
}

fn channels(load: &Load) -> [f64; CHANNELS] {
    [load.pods, load.cpu]
}
