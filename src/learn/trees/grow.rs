//! Grows one tree, each split removing as much squared error as it can.

use itertools::Itertools;
use ndarray::{Array1, ArrayView1};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::{Forest, Randomness};
use crate::learn::{Dataset, Regressor};

/// Growing recurses, and no useful tree is deeper.
const MAX_DEPTH: u16 = 64;

/// A tree of more rows could have more nodes than a `u16` counts.
const MAX_ROWS: usize = 32_000;

/// A leaf or a split, in eight bytes: forests are most of what a profile holds in memory. So trees see their columns
/// as `f32`, as scikit-learn's do.
#[derive(Debug, Clone, Copy)]
struct Node {
    /// A leaf's prediction, or a split's threshold.
    value: f32,
    column: u16,
    /// Rows at or below the threshold go on to the next node, and the others to this one. It is 0 in a leaf.
    above: u16,
}

/// A tree, in depth-first order.
#[derive(Debug, Clone)]
pub(super) struct Nodes(Box<[Node]>);

impl Regressor for Nodes {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        let mut at = 0;
        loop {
            match self.0[at] {
                Node { value, above: 0, .. } => return value.into(),
                Node { value, column, .. } if row[usize::from(column)] as f32 <= value => at += 1,
                Node { above, .. } => at = above.into(),
            }
        }
    }
}

struct Split {
    column: usize,
    threshold: f32,
    gain: f64,
}

/// The rows in the layout that splitting reads fastest, and what the splits so far have gained.
pub(super) struct Grower<'a> {
    forest: &'a Forest,
    columns: Vec<Vec<f32>>,
    targets: Vec<f64>,
    gains: Array1<f64>,
    order: Vec<usize>,
    /// One column of one node's rows, each value with its target less the node's mean.
    pairs: Vec<(f32, f64)>,
}

impl<'a> Grower<'a> {
    pub(super) fn new(forest: &'a Forest, data: &Dataset) -> Self {
        Self {
            forest,
            columns: data
                .x()
                .columns()
                .into_iter()
                .map(|column| column.iter().map(|&value| value as f32).collect())
                .collect(),
            targets: data.y().to_vec(),
            gains: Array1::zeros(data.columns()),
            order: (0..data.columns()).collect(),
            pairs: Vec::new(),
        }
    }

    pub(super) fn into_gains(self) -> Array1<f64> {
        self.gains
    }

    /// A tree of these rows, of which there must be at least one. Of very many, it sees a sample.
    pub(super) fn grow(&mut self, rows: &mut [usize], rng: &mut impl Rng) -> Nodes {
        let mut nodes = Vec::new();
        let rows = if rows.len() > MAX_ROWS { rows.partial_shuffle(rng, MAX_ROWS).0 } else { rows };
        self.branch(rows, self.forest.tree.max_depth.min(MAX_DEPTH), &mut nodes, rng);
        Nodes(nodes.into())
    }

    fn branch(&mut self, rows: &mut [usize], depth_left: u16, nodes: &mut Vec<Node>, rng: &mut impl Rng) {
        let targets = || rows.iter().map(|&row| self.targets[row]);
        let (at, mean) = (nodes.len(), targets().sum::<f64>() / rows.len() as f64);
        nodes.push(Node { value: mean as f32, column: 0, above: 0 });
        if depth_left == 0 || rows.len() / 2 < self.forest.tree.min_leaf || targets().all_equal() {
            return;
        }
        let Some(Split { column, threshold, gain }) = self.best_split(rows, mean, rng) else { return };
        self.gains[column] += gain;
        let middle = itertools::partition(&mut *rows, |&row| self.columns[column][row] <= threshold);
        let (low, high) = rows.split_at_mut(middle);
        self.branch(low, depth_left - 1, nodes, rng);
        nodes[at] = Node { value: threshold, column: column as u16, above: nodes.len() as u16 };
        self.branch(high, depth_left - 1, nodes, rng);
    }

    /// The best split among a random share of the columns. Those that cannot split these rows do not count.
    fn best_split(&mut self, rows: &[usize], mean: f64, rng: &mut impl Rng) -> Option<Split> {
        let wanted = ((self.forest.column_share * self.order.len() as f64).ceil() as usize).max(1);
        let mut order = std::mem::take(&mut self.order);
        // Also when all are wanted: any column parts two rows equally well, and such ties must not favour one.
        order.shuffle(rng);
        let splits = order.iter().filter_map(|&column| {
            let (values, targets) = (&self.columns[column], &self.targets);
            self.pairs.clear();
            self.pairs.extend(rows.iter().map(|&row| (values[row], targets[row] - mean)));
            let (threshold, gain) = match self.forest.randomness {
                Randomness::Rows => self.best_threshold(),
                Randomness::Thresholds | Randomness::Both => self.random_threshold(rng),
            }?;
            Some(Split { column, threshold, gain })
        });
        let best = splits.take(wanted).max_by(|a, b| a.gain.total_cmp(&b.gain));
        self.order = order;
        best
    }

    fn best_threshold(&mut self) -> Option<(f32, f64)> {
        self.pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut sum = 0.0;
        let cuts = self.pairs.iter().tuple_windows().zip(1..).filter_map(|((&(below, target), &(above, _)), count)| {
            sum += target;
            // Between neighbouring floats the midpoint can round up.
            let threshold = below.midpoint(above).min(above.next_down());
            (below < above).then(|| Some((threshold, self.gain(count, sum)?)))?
        });
        cuts.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn random_threshold(&self, rng: &mut impl Rng) -> Option<(f32, f64)> {
        let (low, high) = self.pairs.iter().fold((f32::MAX, f32::MIN), |(low, high), &(value, _)| {
            (if value < low { value } else { low }, if value > high { value } else { high })
        });
        let threshold = (low < high).then(|| low + rng.random::<f64>() as f32 * (high - low))?;
        // Multiplying is faster than a branch that goes either way at random.
        let (count, sum) = self.pairs.iter().fold((0, 0.0), |(count, sum), &(value, target)| {
            (count + usize::from(value <= threshold), sum + f64::from(value <= threshold) * target)
        });
        Some((threshold, self.gain(count, sum)?))
    }

    /// The squared error removed by parting `count` rows, whose centred targets add up to `sum`, from the rest.
    fn gain(&self, count: usize, sum: f64) -> Option<f64> {
        let rest = self.pairs.len() - count;
        let allowed = count.min(rest) >= self.forest.tree.min_leaf.max(1);
        allowed.then(|| sum * sum * self.pairs.len() as f64 / (count as f64 * rest as f64))
    }
}
