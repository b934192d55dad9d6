//! The load paper's placement rules on uneven nodes that also carry work of their own.
//!
//! A task wants one core. Tasks on a node share what its background load leaves, so too many slow them all down.

use std::collections::VecDeque;

use itertools::Itertools;
use ndarray::array;
use rand::RngExt;
use rand_distr::Exp1;

use super::{Index, Method, Predictor, Rota, Scorer, ahp, weights};
use crate::learn::seeded;

const CORES: [f64; 8] = [4.0, 4.0, 8.0, 8.0, 16.0, 16.0, 32.0, 32.0];
/// Each node's background takes up to this share of it, and is drawn again about this often.
const MOST_BACKGROUND: f64 = 0.8;
const BACKGROUND_SECONDS: f64 = 900.0;
const MEAN_WORK_SECONDS: f64 = 60.0;
/// Tasks arrive for this long, with work for this share of the cores that are free on average.
const ARRIVAL_SECONDS: usize = 7200;
const UTILISATION: f64 = 0.6;
const PERIOD_SECONDS: usize = 30;

/// A way to choose a task's node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// Each node in turn.
    RoundRobin,
    /// The node with the fewest tasks.
    Escel,
    /// The first node with fewer tasks than cores; with none, the task waits.
    Throttled,
    /// Weighted round robin by predicted load, as a LoadPolicy does it.
    Dpwrr(Method),
}

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 5] =
        [Self::RoundRobin, Self::Escel, Self::Throttled, Self::Dpwrr(Method::Paper), Self::Dpwrr(Method::Auto)];
}

struct Task {
    arrived: usize,
    work: f64,
}

struct Node {
    cores: f64,
    background: f64,
    tasks: Vec<Task>,
}

impl Node {
    /// The cores that its tasks and its background want.
    fn wanted(&self) -> f64 {
        self.background * self.cores + self.tasks.len() as f64
    }
}

/// The mean time from a task's arrival to its end, in seconds. The same seed gives every rule the same tasks.
pub fn mean_response_seconds(rule: Rule, seed: u64) -> f64 {
    let mut rng = seeded(seed);
    let mut nodes =
        CORES.map(|cores| Node { cores, background: rng.random_range(0.0..MOST_BACKGROUND), tasks: Vec::new() });
    let arrivals_a_second = UTILISATION * (1.0 - MOST_BACKGROUND / 2.0) * CORES.iter().sum::<f64>() / MEAN_WORK_SECONDS;
    let (mut dispatcher, mut waiting, mut responses) = (Dispatcher::new(rule), VecDeque::new(), Vec::new());
    for second in 0.. {
        if second < ARRIVAL_SECONDS && rng.random_bool(arrivals_a_second) {
            waiting.push_back(Task { arrived: second, work: MEAN_WORK_SECONDS * rng.sample::<f64, _>(Exp1) });
        }
        if second % PERIOD_SECONDS == 0 {
            dispatcher.measure(&nodes);
        }
        while let Some(index) = waiting.front().and_then(|_| dispatcher.choose(&nodes)) {
            nodes[index].tasks.extend(waiting.pop_front());
        }
        for node in &mut nodes {
            if rng.random_bool(1.0 / BACKGROUND_SECONDS) {
                node.background = rng.random_range(0.0..MOST_BACKGROUND);
            }
            let speed = ((1.0 - node.background) * node.cores / node.tasks.len() as f64).min(1.0);
            node.tasks.iter_mut().for_each(|task| task.work -= speed);
            responses.extend(node.tasks.extract_if(.., |task| task.work <= 0.0).map(|task| second + 1 - task.arrived));
        }
        if second >= ARRIVAL_SECONDS && waiting.is_empty() && nodes.iter().all(|node| node.tasks.is_empty()) {
            break;
        }
    }
    responses.iter().sum::<usize>() as f64 / responses.len() as f64
}

struct Dispatcher {
    rule: Rule,
    turn: usize,
    predictor: Option<(Method, Predictor)>,
    rota: Rota,
}

impl Dispatcher {
    fn new(rule: Rule) -> Self {
        let scorer = ahp::weights(&[]).map(|weights| Scorer::new(&weights, &[Index::Cpu, Index::Processes]));
        let predictor = match (rule, scorer) {
            (Rule::Dpwrr(method), Ok(scorer)) => Some((method, Predictor::new(scorer, method))),
            _ => None,
        };
        Self { rule, turn: 0, predictor, rota: Rota::default() }
    }

    fn measure(&mut self, nodes: &[Node]) {
        let Some((method, predictor)) = &mut self.predictor else { return };
        let row = |node: &Node| {
            array![1.0, 1.0 / Index::Processes.full_load()].mapv(|unit| (unit * node.wanted() / node.cores).min(1.0))
        };
        let names = || (0..nodes.len()).map(|index| index.to_string());
        let loads = predictor.round(names().zip(nodes.iter().map(row)).collect());
        let weights = weights(*method, &CORES.into_iter().zip(loads).collect_vec());
        self.rota.reweigh(names().zip(weights), CORES.into_iter().fold(0.0, f64::max));
    }

    fn choose(&mut self, nodes: &[Node]) -> Option<usize> {
        self.turn += 1;
        let in_turn = self.turn % nodes.len();
        match self.rule {
            Rule::RoundRobin => Some(in_turn),
            Rule::Escel => nodes.iter().position_min_by_key(|node| node.tasks.len()),
            Rule::Throttled => nodes.iter().position(|node| (node.tasks.len() as f64) < node.cores),
            Rule::Dpwrr(_) => Some(self.rota.next(1.0, |_| true).and_then(|name| name.parse().ok()).unwrap_or(in_turn)),
        }
    }
}
