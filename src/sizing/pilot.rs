//! Which runs to start first, so that a few of them teach the most.

use itertools::Itertools;

use crate::data::{Parameters, Value};

/// The indices of up to `count` candidates that cover the parameter space, starting with its extremes.
///
/// The first is the one with the largest values, and each next one is the farthest from all before it. Candidates
/// that repeat a chosen one are left out.
pub fn order(candidates: &[Parameters], count: usize) -> Vec<usize> {
    let axes = axes(candidates);
    let height = |index: usize| axes.iter().map(|axis| axis[index].height()).sum::<f64>();

    let mut chosen = Vec::new();
    let mut gaps = vec![f64::INFINITY; candidates.len()];
    let mut next = (0..candidates.len()).rev().max_by(|&a, &b| height(a).total_cmp(&height(b)));
    while let Some(index) = next.filter(|_| chosen.len() < count) {
        chosen.push(index);
        gaps.iter_mut().enumerate().for_each(|(other, gap)| *gap = gap.min(distance(&axes, index, other)));
        next = gaps.iter().position_max_by(|a, b| a.total_cmp(b)).filter(|&farthest| gaps[farthest] > 0.0);
    }
    chosen
}

/// The indices of the `count` candidates that are most like the last one, nearest first and then newest first.
pub fn nearest_to_last(candidates: &[Parameters], count: usize) -> Vec<usize> {
    let (axes, last) = (axes(candidates), candidates.len().saturating_sub(1));
    let by_distance = |&a: &usize, &b: &usize| distance(&axes, a, last).total_cmp(&distance(&axes, b, last));
    (0..last).k_smallest_by(count, |a, b| by_distance(a, b).then(b.cmp(a))).collect()
}

fn axes(candidates: &[Parameters]) -> Vec<Vec<Position<'_>>> {
    let names = candidates.iter().flat_map(Parameters::keys).unique();
    names.map(|name| positions(candidates.iter().map(|parameters| parameters.get(name)))).collect()
}

fn distance(axes: &[Vec<Position>], a: usize, b: usize) -> f64 {
    axes.iter().map(|axis| axis[a].distance(axis[b]).powi(2)).sum()
}

/// Where a value lies among its parameter's values.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Position<'a> {
    /// From 0 to 1 by rank, so that a logarithmic axis is covered as evenly as a linear one.
    Rank(f64),
    /// Text, or no value.
    Category(Option<&'a Value>),
}

impl Position<'_> {
    fn distance(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Rank(a), Self::Rank(b)) => (a - b).abs(),
            _ => f64::from(self != other),
        }
    }

    fn height(self) -> f64 {
        if let Self::Rank(rank) = self { rank } else { 0.0 }
    }
}

fn positions<'a>(values: impl Iterator<Item = Option<&'a Value>> + Clone) -> Vec<Position<'a>> {
    let number = |value: Option<&Value>| if let Some(&Value::Number(number)) = value { Some(number) } else { None };
    let levels = values.clone().filter_map(number).sorted_by(f64::total_cmp).dedup().collect_vec();
    let rank = |number| levels.partition_point(|&level| level < number) as f64 / (levels.len().max(2) - 1) as f64;
    values.map(|value| number(value).map(rank).map_or(Position::Category(value), Position::Rank)).collect()
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    fn point(values: &[&str]) -> Parameters {
        values.iter().enumerate().map(|(axis, text)| (axis.to_string(), Value::infer(text))).collect()
    }

    #[test]
    fn the_corners_come_first_and_then_the_middle() {
        let grid = iproduct!(["1", "10", "100"], ["1", "2", "3"]).map(|(a, b)| point(&[a, b])).collect_vec();
        assert_eq!(order(&grid, 5), [8, 0, 6, 2, 4]);
    }

    #[test]
    fn every_category_is_tried_before_any_is_repeated() {
        let grid = iproduct!(["cg", "lu", "qr"], ["1", "2", "3"]).map(|(a, b)| point(&[a, b])).collect_vec();
        assert!(order(&grid, 3).into_iter().map(|index| index / 3).all_unique());
    }

    #[test]
    fn the_nearest_are_found_in_order() {
        assert_eq!(nearest_to_last(&["9", "2", "2", "1", "2"].map(|value| point(&[value])), 2), [2, 1]);
    }

    #[test]
    fn repeats_teach_nothing_new() {
        assert_eq!(order(&[point(&["1"]), point(&["1"]), point(&["1"])], 3), [0]);
        assert!(order(&[], 3).is_empty());
    }
}
