use ndarray::{Array1, array, s};
use simsize::learn::gaussian_process::{GaussianProcess, Kernel, Prior};
use simsize::learn::{Dataset, Regressor};

use crate::support::{assert_close, numbers, queries, reference, slopes, training};

#[test]
fn each_kernel_gives_the_posterior_and_likelihood_of_scikit_learn() {
    for (kernel, expected) in Kernel::ALL.into_iter().zip(reference("processes").as_array().unwrap()) {
        let columns = s![.., ..expected["columns"].as_u64().unwrap() as usize];
        let data = Dataset::new(training().x().slice(columns).to_owned(), training().y().to_owned()).unwrap();
        let prior = Prior { kernel, signal: 1.5, noise: 0.05, length: 1.2, shape: 2.5 };
        let (posterior, queries) = (prior.condition(&data).unwrap(), queries().slice_move(columns));
        let deviations = queries.rows().into_iter().map(|row| posterior.distribution(row).unwrap().deviation);

        assert_close(&posterior.predict_all(queries.view()), &numbers(&expected["mean"]), 1e-8);
        assert_close(&deviations.collect(), &numbers(&expected["deviation"]), 1e-8);
        let (likelihood, _) = prior.likelihood_and_gradient(&data).unwrap();
        assert!((likelihood - expected["likelihood"].as_f64().unwrap()).abs() < 1e-7, "{kernel}");
    }
}

#[test]
fn each_kernels_gradient_matches_finite_differences() {
    let (data, at) = (training(), array![0.3, -2.0, 0.4, 1.1]);
    for kernel in Kernel::ALL {
        let evaluate = |at: &Array1<f64>| Prior::from_logarithms(kernel, at).likelihood_and_gradient(&data).unwrap();
        assert_close(&evaluate(&at).1, &slopes(&at, |at| evaluate(at).0), 1e-5);
    }
}

#[test]
fn the_search_finds_hyperparameters_as_likely_as_scikit_learns() {
    let prior = GaussianProcess(Kernel::SquaredExponential).likeliest_prior(&training()).unwrap();
    let (likelihood, _) = prior.likelihood_and_gradient(&training()).unwrap();
    assert!(likelihood > reference("likeliest_process").as_f64().unwrap() - 0.5, "{likelihood}");
}
