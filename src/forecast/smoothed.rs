//! Exponential averages of a series, over every step or over the same point of each cycle.

/// An average at each step so far.
#[derive(Debug, Clone)]
pub(super) struct Smoothed {
    rate: f64,
    period: usize,
    averages: Vec<f64>,
}

impl Smoothed {
    /// `rate` is the share that the newest value has.
    pub(super) fn new(rate: f64) -> Self {
        Self::by_phase(rate, 1)
    }

    /// Each value is averaged only with those a whole number of periods before it.
    pub(super) fn by_phase(rate: f64, period: usize) -> Self {
        Self { rate, period, averages: Vec::new() }
    }

    /// Takes in a value, and gives the new average. Until there are enough values for the rate, they count equally.
    pub(super) fn push(&mut self, value: f64) -> f64 {
        let before = self.before(self.period - 1).unwrap_or(value);
        let rate = self.rate.max(1.0 / (self.averages.len() / self.period + 1) as f64);
        let average = before + rate * (value - before);
        self.averages.push(average);
        average
    }

    pub(super) fn latest(&self) -> f64 {
        self.before(0).unwrap_or(0.0)
    }

    /// The average as it was this many steps before the latest.
    pub(super) fn before(&self, steps: usize) -> Option<f64> {
        self.averages.iter().nth_back(steps).copied()
    }

    /// What earlier cycles held at the point that lies `steps` after the latest, averaged with `reach` on each side.
    pub(super) fn ahead(&self, steps: usize, reach: usize) -> Option<f64> {
        let (period, reach) = (self.period as isize, reach.min(self.period / 4) as isize);
        let each = (steps as isize - reach..=steps as isize + reach)
            .map(|steps| self.before(if steps > 0 { (-steps).rem_euclid(period) } else { period - steps } as usize));
        Some(each.sum::<Option<f64>>()? / (2 * reach + 1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_of_the_cycle_is_foreseen_from_earlier_cycles_alone() {
        let mut cycle = Smoothed::by_phase(0.5, 4);
        for value in [0.0, 10.0, 20.0, 30.0, 2.0, 12.0] {
            cycle.push(value);
        }
        assert_eq!(
            [0, 1, 2, 3, 4, 5].map(|steps| cycle.ahead(steps, 0)),
            [10.0, 20.0, 30.0, 1.0, 11.0, 20.0].map(Some)
        );
        assert_eq!(cycle.ahead(2, 1), Some(17.0));
    }
}
