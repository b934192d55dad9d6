//! Weights from predicted loads, and smooth weighted round robin over them.

use std::collections::BTreeMap;

use super::Method;

/// The weight of an idle node of the largest size.
const FULL_WEIGHT: f64 = 100.0;

/// A weight from 0 to 100 for each node, given as its cores and its predicted load.
pub fn weights(method: Method, nodes: &[(f64, f64)]) -> Vec<f64> {
    let most_cores = nodes.iter().map(|node| node.0).fold(f64::MIN_POSITIVE, f64::max);
    let total_load = nodes.iter().map(|node| node.1).sum::<f64>().max(f64::MIN_POSITIVE);
    let share = |&(cores, load): &(f64, f64)| match method {
        Method::Auto => (1.0 - load) * cores / most_cores,
        Method::Paper => 1.0 - load / total_load,
    };
    nodes.iter().map(|node| FULL_WEIGHT * share(node).max(0.0)).collect()
}

#[derive(Debug, Clone, Copy, Default)]
struct Turns {
    weight: f64,
    credit: f64,
}

/// Gives nodes their turns evenly, each as often as its weight says.
#[derive(Debug, Clone, Default)]
pub struct Rota {
    nodes: BTreeMap<String, Turns>,
    weight_of_a_core: f64,
}

impl Rota {
    /// Sets new weights. A node keeps its place in the queue, or with few runs a round the first would get them all.
    pub fn reweigh(&mut self, weights: impl Iterator<Item = (String, f64)>, most_cores: f64) {
        let credit = |name: &String| self.nodes.get(name).map_or(0.0, |turns| turns.credit);
        self.nodes = weights
            .map(|(name, weight)| (Turns { weight, credit: credit(&name) }, name))
            .map(|(turns, name)| (name, turns))
            .collect();
        self.weight_of_a_core = FULL_WEIGHT / most_cores;
    }

    /// The node for a run of this many cores, among those that may take it. None if they have no weight left.
    ///
    /// The run does not show in any metric yet, so it comes off the node's weight until the next ones.
    pub fn next(&mut self, cores: f64, is_eligible: impl Fn(&str) -> bool) -> Option<&str> {
        let (mut total, mut chosen) = (0.0, None::<(&String, &mut Turns)>);
        for (name, turns) in self.nodes.iter_mut().filter(|(name, turns)| turns.weight > 0.0 && is_eligible(name)) {
            turns.credit += turns.weight;
            total += turns.weight;
            if chosen.as_ref().is_none_or(|(_, best)| turns.credit > best.credit) {
                chosen = Some((name, turns));
            }
        }
        let (name, turns) = chosen?;
        turns.credit -= total;
        turns.weight -= cores * self.weight_of_a_core;
        Some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turns(runs: usize, cores: f64, barred: &str) -> String {
        let mut rota = Rota::default();
        rota.reweigh(
            [("a", 50.0), ("b", 10.0), ("c", 10.0), ("d", 0.0)].map(|(name, weight)| (name.into(), weight)).into_iter(),
            10.0,
        );
        (0..runs).map(|_| rota.next(cores, |name| name != barred).unwrap_or("-").to_owned()).collect()
    }

    #[test]
    fn turns_follow_the_weights_smoothly_and_count_the_runs_just_placed() {
        assert_eq!(turns(14, 0.0, ""), "aabacaaaabacaa");
        assert_eq!(turns(4, 0.0, "a"), "bcbc");
        let placed = turns(9, 1.0, "");
        assert_eq!((placed.matches('a').count(), &placed[7..]), (5, "--"), "{placed}");
    }

    #[test]
    fn the_papers_weights_flatten_as_nodes_are_added_and_spare_capacity_does_not() {
        let nodes = [[(8.0, 0.9), (16.0, 0.1)]; 10].concat();
        let first_two = |method| format!("{:.0?}", &weights(method, &nodes)[..2]);
        assert_eq!([Method::Auto, Method::Paper].map(first_two), ["[5, 90]", "[91, 99]"]);
    }
}
