//! Shapes chosen on made-up programs, whose best shape is known, and on measured ones.

use std::collections::VecDeque;

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use simsize::data::{Run, Setting, Value};
use simsize::learn::seeded;
use simsize::sizing::runtime::{Method, RuntimeModel};
use simsize::sizing::shape::{self, Allowed, Choice, Goal, Shape};

/// A sweep of a program whose runtime is known.
pub struct Program {
    /// The seconds that a run of a size takes in a shape, before noise.
    pub seconds: fn(f64, Shape) -> f64,
    /// The deviation of the logarithm of a runtime.
    pub noise: f64,
    /// Sizes are drawn from 1 to this.
    pub largest_size: f64,
    pub allowed: Allowed,
    pub goal: Goal,
    /// Runs at once: a choice is made without the results of this many before it, less one.
    pub in_flight: usize,
}

impl Program {
    /// Runs a sweep from no history, and gives each run's size and shape.
    pub fn sweep(&self, runs: u64, seed: u64) -> Vec<(f64, Choice)> {
        let (mut model, mut random) = (RuntimeModel::fit(&[], Method::Auto), seeded(seed));
        let mut running = VecDeque::new();
        let start = |turn| {
            let size = random.random_range(1.0..=self.largest_size);
            let setting = Setting {
                parameters: [("size".into(), Value::Number(size))].into_iter().collect(),
                ..Setting::default()
            };
            let choice = shape::choose(&model, &setting, &self.allowed, self.goal, turn);
            let luck = (self.noise * random.sample::<f64, _>(StandardNormal)).exp();
            let runtime_seconds = Some((self.seconds)(size, choice.shape) * luck);
            running.push_back(Run { setting: choice.shape.applied_to(&setting), runtime_seconds, ..Run::default() });
            let finished = (running.len() + 1).saturating_sub(self.in_flight);
            running.drain(..finished).for_each(|run| model.observe(&run));
            (size, choice)
        };
        (0..runs).map(start).collect()
    }

    /// How much slower a shape is than the fastest allowed, as a share.
    pub fn regret(&self, size: f64, shape: Shape) -> f64 {
        let shapes = self.allowed.cpus.clone().cartesian_product(self.allowed.ranks.clone());
        let fastest = shapes.map(|(cpus, ranks)| (self.seconds)(size, Shape { cpus, ranks })).fold(f64::MAX, f64::min);
        (self.seconds)(size, shape) / fastest - 1.0
    }
}

/// Fastest on 6 of 1 to 16 cores.
pub fn with_optimum(largest_size: f64) -> Program {
    Program {
        seconds: |size, shape| size * (2.0 + 72.0 / f64::from(shape.cpus) + 2.0 * f64::from(shape.cpus)),
        noise: 0.03,
        largest_size,
        allowed: Allowed { cpus: 1..=16, ranks: 1..=1 },
        goal: Goal::Fastest,
        in_flight: 2,
    }
}

/// A few noisy seconds, whether on one core or two.
pub fn serial(largest_size: f64, goal: Goal) -> Program {
    let allowed = Allowed { cpus: 1..=2, ranks: 1..=1 };
    Program { seconds: |size, _| 1.0 + size, noise: 0.2, largest_size, allowed, goal, in_flight: 2 }
}

/// For each set of parameters that was measured in several shapes: how much slower its `Fastest` shape is than the
/// best measured. A fifth of the sets at a time are kept from the model, in all their shapes.
pub fn measured_regrets(runs: &[Run]) -> Vec<f64> {
    let by_parameters = runs.iter().into_group_map_by(|run| format!("{:?}", run.setting.parameters));
    let curves = by_parameters.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|(_, runs)| runs).collect_vec();
    let mut regrets = Vec::new();
    for fold in 0..5 {
        let (held, known): (Vec<_>, Vec<_>) = curves.iter().enumerate().partition(|(index, _)| index % 5 == fold);
        let known = known.into_iter().flat_map(|(_, runs)| runs).map(|&run| run.clone()).collect_vec();
        let model = RuntimeModel::fit(&known, Method::Auto);
        regrets.extend(held.into_iter().filter_map(|(_, runs)| measured_regret(&model, runs)));
    }
    regrets
}

fn measured_regret(model: &RuntimeModel, runs: &[&Run]) -> Option<f64> {
    let times = runs.iter().filter_map(|run| Some((Shape::of(&run.setting), run.runtime_seconds?))).into_group_map();
    let mean = |shape: &Shape| times[shape].iter().sum::<f64>() / times[shape].len() as f64;
    let shapes = times.keys().copied().sorted().collect_vec();
    let chosen = shape::best(model, &runs.first()?.setting, &shapes, Goal::Fastest)?;
    (shapes.len() > 1).then_some(mean(&chosen) / shapes.iter().map(mean).reduce(f64::min)? - 1.0)
}
