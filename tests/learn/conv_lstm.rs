use std::array::from_fn;

use rand::RngExt;
use simsize::learn::conv_lstm::{initial_weights, loss, loss_and_gradient};
use simsize::learn::seeded;

use crate::support::{assert_close, slopes};

#[test]
fn the_gradient_matches_finite_differences() {
    let mut rng = seeded(0);
    let weights = 2.0 * initial_weights(&mut rng);
    let mut pair = || from_fn(|_| rng.random_range(-1.0..1.0));
    let examples = [(); 4].map(|()| (from_fn(|_| pair()), pair()));
    let (value, gradient) = loss_and_gradient(&weights, &examples);
    assert!((value - loss(&weights, &examples)).abs() < 1e-12 && gradient.iter().all(|&slope| slope != 0.0));
    assert_close(&gradient, &slopes(&weights, |weights| loss(weights, &examples)), 1e-7);
}
