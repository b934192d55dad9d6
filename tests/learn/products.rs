use ndarray::{Array1, Array2, ArrayView1, array};
use rand::RngExt;
use simsize::learn::metrics::mae;
use simsize::learn::products::Products;
use simsize::learn::{Dataset, Learner, Model, seeded};

type Law = fn(ArrayView1<f64>) -> f64;

/// Five columns from 1 to 4, and the law's amounts with 0.5% of noise.
fn sample(rows: usize, law: Law, seed: u64) -> Dataset {
    let mut rng = seeded(seed);
    let x = Array2::from_shape_simple_fn((rows, 5), || rng.random_range(1.0..4.0));
    let y = x.rows().into_iter().map(|row| law(row).ln() + rng.random_range(-0.005..0.005)).collect();
    Dataset::new(x, y).unwrap()
}

fn fit(data: &Dataset) -> Model {
    Products { max_terms: 6 }.fit(data, 0).unwrap()
}

const WORK: Law = |x| 40.0 + 9.0 * x[3] + x[0] * x[1] * x[2].powi(3) / x[3];

#[test]
fn a_sum_of_products_holds_far_outside_the_rows_seen() {
    let far = array![20.0, 30.0, 9.0, 16.0, 500.0];
    let error = fit(&sample(40, WORK, 0)).predict(far.view()) - WORK(far.view()).ln();
    assert!(error.abs() < 0.02, "{error}");
}

#[test]
fn a_few_runs_that_ended_early_do_not_bend_the_formula() {
    let test = sample(100, WORK, 1);
    let error = |seed: u64| {
        let data = sample(60, WORK, 2 * seed);
        let spoilt: Array1<f64> = data.y().iter().zip(0..).map(|(log, n)| log - 4.0 * f64::from(n % 20 == 0)).collect();
        mae(test.y(), fit(&data.with_targets(spoilt).unwrap()).predict_all(test.x()).view())
    };
    // The search is a random one, and now and then ends in a compromise.
    let errors: Vec<_> = (0..20).map(error).collect();
    assert!(errors.iter().filter(|&&error| error < 0.01).count() >= 18, "{errors:?}");
}

#[test]
fn steps_along_a_product_of_columns_are_followed() {
    // A table that doubles is off a smooth curve by a sixth on average.
    let law: Law = |x| 5.0 + x[2] * (x[0] * x[1]).log2().ceil().exp2();
    let test = sample(200, law, 1);
    let error = mae(test.y(), fit(&sample(250, law, 0)).predict_all(test.x()).view());
    assert!(error < 0.06, "{error}");
}
