//! A chart's axes, which end on round values.

use itertools::Itertools;

use crate::cli::offline::units;
use crate::data::duration;

/// Labels fit side by side up to about this many.
const MAX_TICKS: usize = 7;

const ROUND_SECONDS: [f64; 21] = [
    0.001,
    0.003,
    0.01,
    0.03,
    0.1,
    0.3,
    1.0,
    3.0,
    10.0,
    30.0,
    60.0,
    180.0,
    600.0,
    1_800.0,
    3_600.0,
    10_800.0,
    28_800.0,
    86_400.0,
    259_200.0,
    864_000.0,
    8_640_000.0,
];

pub struct Axis {
    pub title: &'static str,
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
    scale: fn(f64) -> f64,
}

impl Axis {
    pub fn bytes(title: &'static str, values: impl Iterator<Item = f64>) -> Self {
        Self::logarithmic(title, values, &powers_of_two(), units::bytes)
    }

    pub fn seconds(title: &'static str, values: impl Iterator<Item = f64>) -> Self {
        Self::logarithmic(title, values, &ROUND_SECONDS, duration::format)
    }

    /// For counts and ratios that double.
    pub fn doublings(title: &'static str, values: impl Iterator<Item = f64>, label: fn(f64) -> String) -> Self {
        Self::logarithmic(title, values, &powers_of_two(), label)
    }

    /// From zero to the largest of some shares, in percent.
    pub fn shares(title: &'static str, values: impl Iterator<Item = f64>) -> Self {
        Self::linear(title, values.fold(0.05, f64::max), |share| {
            format!("{}%", units::count((100.0 * share).round() as usize))
        })
    }

    /// From zero to the largest of some amounts.
    pub fn amounts(title: &'static str, values: impl Iterator<Item = f64>) -> Self {
        Self::linear(title, values.fold(1e-9, f64::max), |amount| match units::figures(amount) {
            text if text.contains('.') && !text.contains('e') => {
                text.trim_end_matches('0').trim_end_matches('.').into()
            }
            text => text,
        })
    }

    fn linear(title: &'static str, largest: f64, label: fn(f64) -> String) -> Self {
        let decade = 10_f64.powf((largest / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|round| round * decade).into_iter().find(|step| largest / step <= 5.0);
        let step = step.unwrap_or(10.0 * decade);
        let steps = (largest / step).ceil().min(MAX_TICKS as f64);
        let ticks = (0..=steps as u32).map(|index| f64::from(index) * step).map(|tick| (tick, label(tick)));
        Self { title, low: 0.0, high: steps * step, ticks: ticks.collect(), scale: |value| value }
    }

    fn logarithmic(
        title: &'static str,
        values: impl Iterator<Item = f64>,
        round: &[f64],
        label: fn(f64) -> String,
    ) -> Self {
        let (least, most) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        let first = round.partition_point(|&tick| tick <= least).saturating_sub(1).min(round.len() - 2);
        let last = round.partition_point(|&tick| tick < most).clamp(first + 1, round.len() - 1);
        let within = &round[first..=last];
        let ticks = within.iter().step_by(within.len().div_ceil(MAX_TICKS)).map(|&tick| (tick, label(tick)));
        Self { title, low: round[first], high: round[last], ticks: ticks.collect(), scale: f64::ln }
    }

    /// How far along a value lies, from 0 to 1. One beyond an end lies at that end.
    pub fn fraction(&self, value: f64) -> f64 {
        let scale = self.scale;
        (scale(value.max(self.low).min(self.high)) - scale(self.low)) / (scale(self.high) - scale(self.low))
    }
}

fn powers_of_two() -> Vec<f64> {
    (-10..=60).map(|power| 2_f64.powi(power)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_axis_ends_on_round_values_around_the_data() {
        let labels = |axis: Axis| axis.ticks.into_iter().map(|(_, label)| label).join(" | ");
        assert_eq!(labels(Axis::bytes("", [3e8, 1.5e9].into_iter())), "256 MiB | 512 MiB | 1 GiB | 2 GiB");
        assert_eq!(labels(Axis::seconds("", [60.0].into_iter())), "1m | 3m");
        assert_eq!(labels(Axis::shares("", [0.17].into_iter())), "0% | 5% | 10% | 15% | 20%");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_value_lies_on_any_axis(values in vec(-1e20..1e20, 0..4), value in prop::num::f64::ANY) {
            for axis in [Axis::bytes, Axis::seconds, Axis::shares, Axis::amounts].map(|axis| axis("", values.iter().copied())) {
                prop_assert!((0.0..=1.0).contains(&axis.fraction(value)));
                prop_assert!((2..=MAX_TICKS).contains(&axis.ticks.len()));
            }
        }
    }
}
