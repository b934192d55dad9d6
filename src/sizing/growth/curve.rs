//! The most memory that a run had needed by each age, as straight lines between a few points.

use itertools::Itertools;

/// No run lasts as many seconds or needs as many bytes, and products of smaller numbers stay finite.
const MAX_AMOUNT: f64 = 1e18;

/// Whether a number can be a time, a size or a count.
pub(super) fn is_amount(number: f64) -> bool {
    (0.0..MAX_AMOUNT).contains(&number)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Point {
    pub seconds: f64,
    pub bytes: f64,
}

impl Point {
    /// The height at `seconds` of the line from here to a later point.
    fn towards(self, later: Self, seconds: f64) -> f64 {
        self.bytes + (later.bytes - self.bytes) * ((seconds - self.seconds) / (later.seconds - self.seconds))
    }
}

/// Points in order of time, none lower than the one before.
#[derive(Debug, Clone, Default)]
pub(super) struct Curve(Vec<Point>);

impl Curve {
    /// Adds a point, and tells whether it was taken: it must be made of amounts, and later than the last.
    pub fn push(&mut self, Point { seconds, bytes }: Point) -> bool {
        let last = self.last();
        let is_taken = is_amount(seconds) && is_amount(bytes) && last.is_none_or(|last| seconds > last.seconds);
        if is_taken {
            self.0.push(Point { seconds, bytes: bytes.max(last.map_or(1.0, |last| last.bytes)) });
        }
        is_taken
    }

    pub fn points(&self) -> &[Point] {
        &self.0
    }

    pub fn last(&self) -> Option<Point> {
        self.0.last().copied()
    }

    /// The bytes at an age. The curve is level before its first point and after its last, and 0 with no points.
    pub fn at(&self, seconds: f64) -> f64 {
        let (before, after) = self.0.split_at(self.0.partition_point(|point| point.seconds <= seconds));
        match (before.last(), after.first()) {
            (Some(before), Some(&after)) => before.towards(after, seconds),
            (before, after) => before.or(after).map_or(0.0, |point| point.bytes),
        }
    }

    /// The bytes gained a second over the last `seconds`, or over all of a shorter curve.
    pub fn slope_over(&self, seconds: f64) -> Option<f64> {
        let [first, .., last] = self.0[..] else { return None };
        let seconds = seconds.min(last.seconds - first.seconds);
        Some((last.bytes - self.at(last.seconds - seconds)) / seconds)
    }

    /// Drops the points that bend the curve least until `capacity` are left. The first and the `newest` stay.
    pub fn simplify(&mut self, capacity: usize, newest: usize) {
        while self.0.len() > capacity {
            let bends = self
                .0
                .iter()
                .tuple_windows()
                .map(|(before, point, &after)| (point.bytes - before.towards(after, point.seconds)).abs());
            let droppable = bends.take(self.0.len().saturating_sub(newest + 1));
            let Some(straightest) = droppable.position_min_by(f64::total_cmp) else { return };
            self.0.remove(straightest + 1);
        }
    }
}

impl FromIterator<Point> for Curve {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut curve = Self::default();
        for point in points {
            curve.push(point);
        }
        curve
    }
}
