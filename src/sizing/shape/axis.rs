//! One side of a shape, cores or ranks, and the few of its values that are worth looking at.

use std::ops::RangeInclusive;

use itertools::Itertools;

/// The values that the pilot tries: enough to show a curve that falls and rises again.
const ANCHORS: u32 = 5;
/// Up to this many values are all weighed. Past it, four in each doubling are, which is at most 25% apart.
const DENSE_VALUES: u32 = 16;

/// A range of counts that holds at least one, none of them zero.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    min: u32,
    max: u32,
}

impl Axis {
    pub fn new(range: &RangeInclusive<u32>) -> Self {
        let min = (*range.start()).max(1);
        Self { min, max: (*range.end()).max(min) }
    }

    pub fn min(self) -> u32 {
        self.min
    }

    pub fn is_fixed(self) -> bool {
        self.min == self.max
    }

    /// The values to choose among, ascending, with both ends.
    pub fn rungs(self) -> Vec<u32> {
        if self.max - self.min < DENSE_VALUES {
            return (self.min..=self.max).collect();
        }
        let round_numbers = (0..30).flat_map(|doublings| (4..8).map(move |quarters| quarters << doublings));
        let inside = (1..4).chain(round_numbers).filter(|value| (self.min..self.max).contains(value));
        [self.min].into_iter().chain(inside).chain([self.max]).dedup().collect()
    }

    /// The values for the pilot, evenly spread in ratio. The ends come first, as they teach the most.
    pub fn anchors(self) -> Vec<u32> {
        let span = f64::from(self.max) / f64::from(self.min);
        let at = |step| (f64::from(self.min) * span.powf(f64::from(step) / f64::from(ANCHORS - 1))).round() as u32;
        [self.max, self.min].into_iter().chain((1..ANCHORS - 1).map(at)).unique().collect()
    }

    /// Whether each anchor is the nearest one to some value in `seen` that is within a doubling of it.
    pub fn is_covered_by(self, seen: impl Iterator<Item = u32>) -> bool {
        let anchors = self.anchors();
        let nearest = |value: u32| {
            let close = anchors.iter().copied().filter(|&anchor| doublings_apart(anchor, value) < 1.0);
            close.min_by(|&a, &b| doublings_apart(a, value).total_cmp(&doublings_apart(b, value)))
        };
        self.is_fixed() || seen.filter_map(nearest).unique().count() == anchors.len()
    }
}

pub(super) fn doublings_apart(a: u32, b: u32) -> f64 {
    (f64::from(a) / f64::from(b)).log2().abs()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_wide_range_is_thinned_to_round_numbers() {
        let rungs = [3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 50];
        assert_eq!(Axis::new(&(3..=50)).rungs(), rungs);
    }

    #[test]
    fn anchors_start_at_the_ends_and_spread_in_ratio() {
        assert_eq!(Axis::new(&(1..=16)).anchors(), [16, 1, 2, 4, 8]);
        assert_eq!(Axis::new(&(1..=2)).anchors(), [2, 1]);
    }

    #[test]
    fn a_range_is_covered_only_by_runs_across_it() {
        let covers = |range, seen: &[u32]| Axis::new(&range).is_covered_by(seen.iter().copied());
        assert!(covers(1..=4, &[1, 2, 3, 4]));
        assert!(covers(4..=4, &[]), "there is nothing to choose");
        assert!(!covers(1..=8, &[1, 2, 3, 4]));
        assert!(!covers(1..=2, &[1, 64]));
    }

    proptest! {
        #[test]
        fn rungs_and_anchors_are_few_and_in_range(start: u32, end: u32) {
            let axis = Axis::new(&(start..=end));
            prop_assert!(axis.rungs().len() < 128 && axis.rungs().is_sorted());
            prop_assert!(axis.rungs().iter().chain(&axis.anchors()).all(|value| (axis.min..=axis.max).contains(value)));
        }
    }
}
