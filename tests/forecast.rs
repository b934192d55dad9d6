//! Forecasts of real series, and of awkward ones.

#![cfg(test)]

use proptest::prelude::*;
use rand::RngExt;
use simsize::data::series;
use simsize::forecast::backtest::{Score, backtest};
use simsize::forecast::{Forecaster, LatencyClass, Method, Policy};
use simsize::learn::seeded;

const AUTO: Policy = Policy { step_seconds: 300.0, horizon: 2, method: Method::Auto, class: LatencyClass::Batch };

fn measured(name: &str) -> Vec<Option<f64>> {
    series::read(&std::fs::read(format!("data/series/{name}.csv")).unwrap()).unwrap().values
}

fn second_half(policy: Policy, series: &[Option<f64>]) -> Score {
    let half = series.len() / 2;
    Score::of(&backtest(policy, series, half..series.len()), &series[half..]).unwrap()
}

/// A cycle of 24 steps around `level`, with 2% noise.
fn cycles(steps: usize, level: impl Fn(usize) -> f64) -> Vec<Option<f64>> {
    let mut rng = seeded(0);
    let swing = |step: usize| 10.0 * (step as f64 * std::f64::consts::TAU / 24.0).sin();
    (0..steps).map(|step| Some((level(step) + swing(step)) * rng.random_range(0.98..1.02))).collect()
}

#[test]
fn auto_beats_reacting_on_real_series() {
    for (name, most) in [("alibaba-cpu", 0.9), ("asg-cpu", 0.25)] {
        let series = &measured(name)[..1728];
        let [auto, latest] =
            [Method::Auto, Method::Latest].map(|method| second_half(Policy { method, ..AUTO }, series));
        assert!(auto.error < most * latest.error, "{name}: {auto:?} {latest:?}");
    }
}

#[test]
fn each_class_keeps_its_shortfall_and_a_higher_one_costs_more() {
    let all = ["azure-arrivals", "google2019-cpu", "rds-cpu"].map(measured);
    let scores = LatencyClass::ALL.map(|class| {
        let scores = all.each_ref().map(|series| second_half(Policy { method: Method::Linear, class, ..AUTO }, series));
        let shortfall = scores.iter().map(|score| score.shortfall).sum::<f64>() / 3.0;
        assert!((0.3..=1.0).contains(&(shortfall / class.shortfall())), "{class}: {scores:?}");
        scores[0].idle
    });
    assert!(scores.is_sorted(), "{scores:?}");
}

#[test]
fn every_method_learns_something_of_a_cycle() {
    let series = cycles(300, |_| 30.0);
    let error = |method| second_half(Policy { method, horizon: 6, ..AUTO }, &series).error;
    let reacting = error(Method::Latest);
    for method in Method::ALL.into_iter().filter(|&method| method != Method::Latest) {
        let most = if method == Method::Hmm { 0.9 } else { 0.4 };
        assert!(error(method) < most * reacting, "{method}: {} beside {reacting}", error(method));
    }
}

#[test]
fn a_new_level_is_provided_for_at_once_and_a_reset_is_soon_followed() {
    let series = cycles(420, |step| if (300..360).contains(&step) { 90.0 } else { 30.0 });
    let outlooks = backtest(AUTO, &series, 300..420);
    let short = (2..60).filter(|&step| outlooks[step].upper < 0.93 * series[300 + step].unwrap()).count();
    assert_eq!(short, 0);
    assert!(outlooks.iter().all(|outlook| outlook.upper < 160.0), "{outlooks:?}");
    assert!(Score::of(&outlooks[80..], &series[380..]).unwrap().error < 0.25);
}

#[test]
fn gaps_keep_the_cycle_in_phase() {
    let mut series = cycles(400, |_| 30.0);
    series
        .iter_mut()
        .enumerate()
        .filter(|(step, _)| step % 17 == 0 || (100..131).contains(step))
        .for_each(|(_, value)| *value = None);
    assert!(second_half(AUTO, &series).error < 0.04);
}

#[test]
fn a_burst_is_provided_for_after_three_cycles_and_little_else_is() {
    let policy = Policy { step_seconds: 1.0, horizon: 9, ..AUTO };
    let series: Vec<_> = (0..230).map(|step| Some(if step % 36 < 4 { 8.0 } else { 0.0 })).collect();
    for (outlook, value) in backtest(policy, &series, 126..230).into_iter().zip(&series[126..]) {
        assert!((outlook.upper - value.unwrap()).abs() < 1.0, "{outlook:?} for {value:?}");
    }
}

#[test]
fn with_no_history_it_reacts() {
    let mut forecaster = Forecaster::new(AUTO, &[None; 5]);
    assert_eq!(forecaster.provision(), 0.0);
    forecaster.observe(Some(7.0));
    assert_eq!((forecaster.provision(), forecaster.leading_method()), (7.0, Method::Latest));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_series_gets_a_finite_outlook_with_upper_on_top(
        series in prop::collection::vec(prop::option::of(prop_oneof![Just(0.0), Just(f64::NAN), Just(1e18), Just(1e-300), -1.0..9.0]), 0..150),
        horizon in 1..30_usize,
    ) {
        for outlook in Forecaster::new(Policy { horizon, ..AUTO }, &series).coming() {
            prop_assert!(0.0 <= outlook.forecast && outlook.forecast <= outlook.upper && outlook.upper.is_finite(), "{outlook:?}");
        }
    }
}
