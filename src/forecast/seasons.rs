//! The cycles in a series.

use itertools::Itertools;
use ndarray::{Array1, s};

use super::smoothed::Smoothed;

const HOUR_SECONDS: f64 = 3600.0;
const DAY_SECONDS: f64 = 86_400.0;

/// Slow drift would make every lag look alike, so the series is taken relative to an average at this rate.
const DRIFT_RATE: f64 = 0.03;
/// A correlation must reach this, and also this many standard errors, to be a cycle.
const LEAST_CORRELATION: f64 = 0.2;
const STANDARD_ERRORS: f64 = 3.0;
/// A multiple of a period correlates as well as the period, so the shortest lag within this share of the best wins.
const NEARLY_BEST: f64 = 0.85;

/// The periods to learn from, in steps: the strongest that the series shows, or else the hour, and then the day.
///
/// Noise blurs a day's length by some steps, which would put a forecast out of phase, so it comes from the clock.
pub(super) fn periods(values: &[f64], step_seconds: f64) -> Vec<usize> {
    let in_steps = |seconds: f64| {
        Some((seconds / step_seconds).round() as usize).filter(|&steps| steps > 1 && steps < values.len() * 3 / 4)
    };
    let day = in_steps(DAY_SECONDS);
    let is_not_daily =
        |lag: usize| day.is_none_or(|day| (day / 4..day * 3 / 4).contains(&(lag % day)) || lag < day / 4 || day < 24);
    let shown = strongest_period(values, is_not_daily);
    shown.or(in_steps(HOUR_SECONDS)).into_iter().chain(day).dedup().collect()
}

fn strongest_period(values: &[f64], is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
    let mut drift = Smoothed::new(DRIFT_RATE);
    let swings: Array1<f64> = values.iter().map(|&value| value - drift.push(value)).collect();
    let swings = &swings - swings.mean()?;
    let (count, power) = (swings.len(), swings.dot(&swings));
    let correlation = |lag: usize| swings.slice(s![lag..]).dot(&swings.slice(s![..count - lag])) / power;
    let correlations = (0..count * 2 / 3).map(correlation).collect_vec();

    let least = LEAST_CORRELATION.max(STANDARD_ERRORS / (count as f64).sqrt());
    let peaks = correlations.iter().enumerate().tuple_windows().filter_map(|((_, before), (lag, &own), (_, after))| {
        let dip = || correlations[lag / 2..lag].iter().copied().fold(own, f64::min);
        (own > least && own > *before && own >= *after && own - dip() > least && is_wanted(lag)).then_some((lag, own))
    });
    let peaks = peaks.collect_vec();
    let best = peaks.iter().map(|&(_, correlation)| correlation).reduce(f64::max)?;
    peaks.into_iter().find(|&(_, correlation)| correlation >= NEARLY_BEST * best).map(|(lag, _)| lag)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::seeded;

    #[test]
    fn a_cycle_is_found_in_noise_and_none_is_made_up() {
        let mut rng = seeded(0);
        let mut series = |steps: usize, shape: fn(usize) -> f64| {
            (0..steps).map(|step| shape(step) + rng.random_range(0.0..1.0)).collect_vec()
        };
        let burst = |step| if step % 37 < 5 { 5.0 } else { 0.0 };
        assert_eq!(periods(&series(85, burst), 1.0), [37], "from little more than two cycles");
        assert_eq!(periods(&series(2000, burst), 300.0), [37, 288]);
        assert_eq!(periods(&series(2000, |step| step as f64 / 100.0), 1.0), [0; 0]);
        assert_eq!(periods(&[4.0; 500], 300.0), [12, 288]);
    }
}
