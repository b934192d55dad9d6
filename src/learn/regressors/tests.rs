use ndarray::{Array2, ArrayView1, Axis, array};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::*;
use crate::learn::{Dataset, Learner, Scaled, Scaling, metrics, seeded};

/// Rows of three columns between 1 and 10.
fn sample(rows: usize, seed: u64, mut target: impl FnMut(ArrayView1<f64>) -> f64) -> Dataset {
    let mut random = seeded(seed);
    let x = Array2::from_shape_simple_fn((rows, 3), || random.random_range(1.0..10.0));
    let y = x.map_axis(Axis(1), &mut target);
    Dataset::new(x, y).unwrap()
}

/// The error on new rows, as a share of the targets' deviation.
fn error_of(recipe: impl Learner, target: fn(ArrayView1<f64>) -> f64) -> f64 {
    let (model, test) = (recipe.fit(&sample(200, 0, target), 0).unwrap(), sample(100, 1, target));
    metrics::rmse(test.y(), model.predict_all(test.x()).view()) / test.y().std(0.0)
}

#[test]
fn neighbours_average_the_nearest_rows_or_all_that_there_are() {
    let data = Dataset::new(array![[0.0], [1.0], [5.0]], array![10.0, 20.0, 90.0]).unwrap();
    let at_zero = |count| Neighbours { count }.fit(&data, 0).unwrap().predict(array![0.0].view());
    assert_eq!([1, 2, 7].map(at_zero), [10.0, 15.0, 40.0]);
}

#[test]
fn support_vectors_learn_a_quadratic() {
    let recipe = Scaled(Scaling::Standard, SupportVectors { cost: 1.0, margin: 0.01 });
    assert!(error_of(recipe, |x| x[0] * x[1] - x[2] * x[2]) < 0.03);
}

#[test]
fn boosting_learns_steps_that_depend_on_each_other() {
    let recipe = Boosting { trees: 200, max_depth: 4, learning_rate: 0.1 };
    assert!(error_of(recipe, |x| if x[0] > 5.0 { x[1] } else { -x[2] }) < 0.3);
}

#[test]
fn bayesian_ridge_agrees_with_scikit_learn() {
    let x = array![[1.0, 4.0], [2.0, 1.0], [3.0, 5.0], [4.0, 2.0], [5.0, 7.0], [6.0, 3.0]];
    let data = Dataset::new(x, array![2.0, 1.0, 6.0, 3.0, 5.0, 7.0]).unwrap();
    let model = BayesianRidge { first_penalty: 1.0 }.fit(&data, 0).unwrap();
    // From BayesianRidge(tol=1e-9) of scikit-learn 1.9.1.
    assert!((model.predict(array![10.0, 0.0].view()) - 7.0375).abs() < 0.01);
}

#[test]
fn a_power_sum_holds_at_ten_times_the_range_seen_despite_stalled_rows() {
    let law = |x: ArrayView1<f64>| (3.0 + x[0].powf(1.5) * x[1] / x[2]).ln();
    let mut stalls = [0.0; 19].into_iter().chain([2.0]).cycle();
    let model = PowerSum { terms: 2 }.fit(&sample(100, 0, |x| law(x) + stalls.next().unwrap()), 0).unwrap();
    for row in [array![100.0, 100.0, 2.0], array![0.1, 1.0, 100.0]] {
        assert!((model.predict(row.view()) - law(row.view())).abs() < 0.03, "{row}");
    }
}

#[test]
fn kriging_follows_the_one_column_that_matters_and_fades_far_away() {
    let (process, left_out) = Kriging::fit(&sample(60, 0, |x| (3.0 * x[0].ln()).sin()), 0).unwrap();
    let (near, far) = (process.predict(array![2.0, 9.0, 1.0].view()), process.predict(array![1e30, 5.0, 5.0].view()));
    assert!((near.mean - (3.0 * 2f64.ln()).sin()).abs() < 0.02, "{near:?}");
    assert!(far.mean.abs() < 0.01 && far.deviation > 3.0 * near.deviation, "{far:?}");
    assert_eq!(left_out.len(), 60);
}

#[test]
fn kriging_finds_where_the_noise_is_and_cannot_predict_it() {
    let mut random = seeded(2);
    let data = sample(150, 0, |x| x[1] * random.sample::<f64, _>(StandardNormal));
    let (process, left_out) = Kriging::fit(&data, 0).unwrap();
    let deviation = |level| process.predict(array![5.0, level, 5.0].view()).deviation;
    assert!(deviation(9.0) > 2.5 * deviation(2.0));
    let means: ndarray::Array1<f64> = left_out.iter().map(|prediction| prediction.mean).collect();
    assert!(metrics::rmse(data.y(), means.view()) > 0.9 * data.y().std(0.0));
}
