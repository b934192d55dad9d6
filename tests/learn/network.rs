use ndarray::{Array1, Axis, array, s};
use simsize::learn::metrics::rmse;
use simsize::learn::network::{Activation, Architecture, BackPropagation, squared_error};
use simsize::learn::{Learner, Regressor, seeded};

use crate::support::{assert_close, expected, numbers, queries, reference, slopes, training};

const ACTIVATIONS: [Activation; 3] = [Activation::Relu, Activation::Sigmoid, Activation::Tanh];

#[test]
fn the_weights_of_scikit_learn_give_its_outputs() {
    for (activation, expected) in ACTIVATIONS.into_iter().zip(reference("networks").as_array().unwrap()) {
        let network = Architecture::new(3, &[3, 2], 1, activation).network(&numbers(&expected["weights"]));
        assert_close(&network.predict_all(queries().view()), &numbers(&expected["outputs"]), 1e-8);
    }
}

#[test]
fn back_propagation_matches_finite_differences() {
    let x = queries();
    let y = x.slice(s![.., ..2]).mapv(f64::cos);
    for activation in ACTIVATIONS {
        let architecture = Architecture::new(3, &[5, 4], 2, activation);
        let weights = architecture.initial_weights(&mut seeded(1));
        let evaluate = |weights: &Array1<f64>| architecture.loss_and_gradient(weights, x.view(), y.view());
        assert_close(&evaluate(&weights).1, &slopes(&weights, |weights| evaluate(weights).0), 1e-7);
    }
}

#[test]
fn a_trained_network_is_as_accurate_as_scikit_learns() {
    let recipe = BackPropagation {
        hidden: &[16],
        activation: Activation::Tanh,
        rate: 0.03,
        penalty: 1e-4,
        batch: 32,
        steps: 1000,
    };
    let predicted = recipe.fit(&training(), 0).unwrap().predict_all(queries().view());
    let [ours, theirs] = [predicted, expected("trained_network")].map(|all| rmse(expected("truth").view(), all.view()));
    assert!(ours < 1.2 * theirs, "{ours} against {theirs}");
}

#[test]
fn gradients_through_activated_outputs_and_by_the_inputs_match_finite_differences() {
    let shape = Architecture::new(3, &[4], 2, Activation::Sigmoid).with_activated_outputs();
    let (weights, x, y) = (shape.initial_weights(&mut seeded(0)), array![0.3, -1.0, 2.0], array![[0.9, 0.1]]);
    let pull_back = |weights: &_, x: &Array1<f64>| {
        shape.pull_back(weights, x.view().insert_axis(Axis(0)), |outputs| squared_error(outputs, y.view()))
    };
    let (_, by_weights, by_inputs) = pull_back(&weights, &x);
    assert_close(&by_weights, &slopes(&weights, |weights| pull_back(weights, &x).0), 1e-8);
    assert_close(&by_inputs.row(0).to_owned(), &slopes(&x, |x| pull_back(&weights, x).0), 1e-8);
}
