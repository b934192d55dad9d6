use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::evaluation::{HeldOut, Score, TooFewRuns, evaluate, held_out};
use super::*;
use crate::data::{Outcome, Value};
use crate::learn::seeded;

fn setting(size: f64, steps: f64) -> Setting {
    let parameters =
        [("size".into(), Value::Number(size)), ("steps".into(), Value::Number(steps))].into_iter().collect();
    Setting { parameters, ..Setting::default() }
}

fn run(setting: Setting, seconds: f64) -> Run {
    Run { setting, runtime_seconds: Some(seconds), ..Run::default() }
}

fn law(size: f64, steps: f64) -> f64 {
    50.0 + size.powi(3) * steps
}

/// Runs of random settings, with 3% noise.
fn sweep(runs: usize, seed: u64) -> Vec<Run> {
    let mut random = seeded(seed);
    let draw = |_| {
        let (size, steps) = (random.random_range(2.0..8.0), random.random_range(5.0..10.0));
        run(setting(size, steps), law(size, steps) * (0.03 * random.sample::<f64, _>(StandardNormal)).exp())
    };
    (0..runs).map(draw).collect()
}

fn holds(estimate: Estimate, seconds: f64) -> bool {
    (estimate.low..=estimate.high).contains(&seconds)
}

#[test]
fn three_successes_give_an_estimate_and_nothing_else_counts() {
    let timed = |seconds| run(Setting::default(), seconds);
    let mut model = RuntimeModel::fit(&[timed(10.0), timed(11.0)], Method::Auto);
    for outcome in [Outcome::Oom, Outcome::Failed, Outcome::Disrupted] {
        model.observe(&Run { outcome, ..timed(1.0) });
    }
    for useless in [Run::default(), timed(f64::NAN), timed(-1.0)] {
        model.observe(&useless);
    }
    assert_eq!(model.estimate(&Setting::default()), None);

    model.observe(&timed(12.0));
    let estimate = model.estimate(&Setting::default()).unwrap();
    assert!([5.0, estimate.low, 10.0, estimate.value, 12.0, estimate.high, 25.0].is_sorted(), "{estimate:?}");
    assert_eq!(model.estimate(&Setting { kind: "other".into(), ..Setting::default() }), None);
}

#[test]
fn imported_repeats_without_cores_or_image_count_for_a_run_that_has_them() {
    let model =
        RuntimeModel::fit(&[14.0, 15.0, 14.5, 15.5].map(|seconds| run(Setting::default(), seconds)), Method::Auto);
    let in_cluster = Setting { cpus: Some(2.0), ranks: Some(1), image: Some("sim:1".into()), ..Setting::default() };
    assert_eq!(model.estimate(&in_cluster), model.estimate(&Setting::default()));
}

#[test]
fn intervals_hold_about_95_percent_and_narrow_as_runs_come_in() {
    let (runs, tests) = (sweep(150, 0), sweep(400, 1));
    let [early, late] = [5, 150].map(|known| {
        let model = RuntimeModel::fit(&runs[..known], Method::Auto);
        let result =
            |run: &Run| Some(HeldOut { seconds: run.runtime_seconds?, estimate: model.estimate(&run.setting)? });
        let score = Score::of(Method::Auto, &tests.iter().filter_map(result).collect_vec());
        (score, log_deviation(&model.estimate(&setting(5.0, 7.0)).unwrap()))
    });
    assert!(early.0.coverage > 0.9 && early.1 > 4.0 * late.1, "{early:?}");
    assert!((0.92..0.995).contains(&late.0.coverage) && late.0.accuracy > 0.97, "{late:?}");
}

#[test]
fn a_run_far_larger_than_any_seen_is_predicted_well_but_with_more_doubt() {
    let model = RuntimeModel::fit(&sweep(60, 0), Method::Auto);
    let [inside, outside] = [5.0, 20.0].map(|size| model.estimate(&setting(size, 7.0)).unwrap());
    assert!((outside.value / law(20.0, 7.0) - 1.0).abs() < 0.1, "{outside:?}");
    assert!(log_deviation(&outside) > 4.0 * log_deviation(&inside));
}

#[test]
fn a_cliff_is_found_among_many_idle_parameters() {
    let mut random = seeded(0);
    let draw = |_| {
        let values: [f64; 20] = std::array::from_fn(|_| random.random_range(1.0..9.0));
        let parameters = values.iter().enumerate().map(|(index, &value)| (format!("p{index}"), Value::Number(value)));
        let seconds = values[3] * if values[7] > 5.0 { 30.0 } else { 10.0 };
        run(Setting { parameters: parameters.collect(), ..Setting::default() }, seconds)
    };
    let runs = (0..150).map(draw).collect_vec();
    let [auto, smooth] =
        [Method::Auto, Method::Linear].map(|method| Score::of(method, &held_out(&runs, method).unwrap()));
    assert!(auto.r_squared > 0.95 && auto.mae_seconds < 0.5 * smooth.mae_seconds, "{auto:?} {smooth:?}");
}

#[test]
fn what_never_varied_widens_the_interval_when_it_does() {
    let usual = Setting { cpus: Some(2.0), image: Some("sim:1".into()), ..setting(5.0, 7.0) };
    let mut runs = sweep(40, 0);
    runs.iter_mut().for_each(|run| (run.setting.cpus, run.setting.image) = (usual.cpus, usual.image.clone()));
    let model = RuntimeModel::fit(&runs, Method::Auto);
    let deviation = |setting: &Setting| log_deviation(&model.estimate(setting).unwrap());
    for unusual in [
        Setting { cpus: Some(4.0), ..usual.clone() },
        Setting { ranks: Some(2), ..usual.clone() },
        Setting { image: Some("sim:2".into()), ..usual.clone() },
    ] {
        assert!(deviation(&unusual) > 2.0 * deviation(&usual), "{unusual:?}");
    }
}

#[test]
fn a_history_without_cores_ranks_or_image_predicts_runs_that_have_them() {
    let runs = sweep(30, 0);
    let model = RuntimeModel::fit(&runs, Method::Auto);
    let full = Setting { cpus: Some(4.0), ranks: Some(1), image: Some("sim:1".into()), ..setting(5.0, 7.0) };
    assert_eq!(model.estimate(&full), model.estimate(&setting(5.0, 7.0)));
    let seen = &runs[0].setting;
    assert_eq!(model.estimate(&Setting { ranks: Some(1), ..seen.clone() }), model.estimate(seen));
}

#[test]
fn a_faster_image_is_learnt_from_a_few_runs() {
    let mut runs = sweep(48, 0);
    for (index, run) in runs.iter_mut().enumerate() {
        let (image, speed) = if index < 40 { ("sim:1", 1.0) } else { ("sim:2", 0.5) };
        (run.setting.image, run.runtime_seconds) = (Some(image.into()), run.runtime_seconds.map(|took| took * speed));
    }
    let model = RuntimeModel::fit(&runs, Method::Auto);
    let estimate = model.estimate(&Setting { image: Some("sim:2".into()), ..setting(6.0, 7.0) }).unwrap();
    assert!((estimate.value / law(6.0, 7.0) - 0.5).abs() < 0.05, "{estimate:?}");
}

#[test]
fn a_setting_that_defies_the_trend_is_believed_before_the_next_refit() {
    let (mut model, odd) = (RuntimeModel::fit(&sweep(80, 0), Method::Auto), setting(5.0, 7.0));
    let fitted = model.kinds[""].predictor.clone().unwrap();
    (0..8).for_each(|_| model.observe(&run(odd.clone(), 3000.0)));
    assert!(Arc::ptr_eq(&fitted, model.kinds[""].predictor.as_ref().unwrap()));
    assert!(holds(model.estimate(&odd).unwrap(), 3000.0), "{:?}", model.estimate(&odd));
}

#[test]
fn the_same_runs_give_the_same_estimates() {
    let [first, second] = [(); 2].map(|()| {
        let mut model = RuntimeModel::fit(&[], Method::Auto);
        sweep(15, 0).iter().for_each(|run| model.observe(run));
        model.estimate(&setting(5.0, 7.0)).unwrap()
    });
    assert_eq!(first, second);
}

#[test]
fn every_method_learns_and_the_ranking_finds_what_matters() {
    let mut steps = Vec::new();
    let runs = sweep(60, 0);
    let evaluation = evaluate(&runs, |done, all| steps.push((done, all))).unwrap();
    assert_eq!(steps, (1..=13).map(|done| (done, 13)).collect_vec());
    assert_eq!((evaluation.training_runs, evaluation.test_runs), (48, 12));
    assert_eq!(evaluation.scores.iter().map(|score| score.method).collect_vec(), Method::ALL);
    assert!(evaluation.scores.iter().all(|score| score.accuracy > 0.75), "{:#?}", evaluation.scores);
    assert!(evaluation.scores.iter().map(|score| score.mae_seconds.to_bits()).all_unique());
    assert!((1..10).contains(&evaluation.selected.len()));
    assert_eq!(evaluation.ranking.iter().map(|(name, _)| name).collect_vec(), ["size", "steps"]);

    let alone = Score::of(Method::Srpas, &held_out(&runs, Method::Srpas).unwrap());
    assert!(evaluation.scores.contains(&alone), "the table scores the model that the method's name gives");
}

#[test]
fn repeats_of_a_held_out_setting_are_held_out_with_it() {
    let mut random = seeded(0);
    let unrelated = sweep(40, 0).into_iter().map(|each| run(each.setting, random.random_range(1.0..100.0)));
    let runs = unrelated.flat_map(|run| vec![run; 5]).collect_vec();
    assert!(Score::of(Method::Auto, &held_out(&runs, Method::Auto).unwrap()).r_squared < 0.5);
    assert_eq!(held_out(&runs[..45], Method::Auto), Err(TooFewRuns));
}

#[test]
fn scores_follow_their_definitions() {
    let results = [(10.0, 12.0), (30.0, 21.0)]
        .map(|(seconds, value)| HeldOut { seconds, estimate: Estimate { value, low: 9.0, high: 25.0 } });
    let score = Score::of(Method::Knn, &results);
    let got = [score.r_squared, score.rmse_seconds.powi(2), score.mae_seconds, score.accuracy, score.coverage];
    assert!(got.iter().zip([0.575, 42.5, 5.5, 0.75, 0.5]).all(|(got, want)| (got - want).abs() < 1e-9), "{score:?}");
}

fn any_run() -> impl Strategy<Value = Run> {
    let number = || prop_oneof![Just(0.0), Just(1.0), -9.0..9.0, prop::num::f64::NORMAL, Just(f64::MAX)];
    let value = prop_oneof![number().prop_map(Value::Number), "[ab]".prop_map(Value::Text)];
    let parameters = prop::collection::btree_map("[xyz]", value, 0..3);
    (parameters, prop::option::of(number()), any::<Option<u32>>(), number()).prop_map(
        |(parameters, cpus, ranks, took)| {
            run(Setting { parameters: parameters.into_iter().collect(), cpus, ranks, ..Setting::default() }, took.abs())
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn any_history_gives_finite_ordered_estimates(
        runs in prop::collection::vec(any_run(), 3..12),
        query in any_run(),
        method in prop_oneof![Just(Method::Auto), prop::sample::select(Method::REGRESSORS)],
    ) {
        let model = RuntimeModel::fit(&runs, method);
        for setting in [&query.setting, &runs[0].setting] {
            let Estimate { value, low, high } = model.estimate(setting).unwrap();
            prop_assert!(0.0 < low && low < value && value < high && high.is_finite(), "{low} {value} {high}");
        }
    }
}
