//! The values that `reference.py` wrote, and ways to compare with them.

use ndarray::{Array1, Array2};
use serde_json::Value;
use simsize::learn::Dataset;

pub fn reference(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("reference.json")).unwrap()[name].take()
}

pub fn numbers(value: &Value) -> Array1<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

pub fn expected(name: &str) -> Array1<f64> {
    numbers(&reference(name))
}

fn rows(name: &str) -> Array2<f64> {
    let flat = expected(name);
    flat.to_shape((flat.len() / 3, 3)).unwrap().into_owned()
}

pub fn training() -> Dataset {
    Dataset::new(rows("x"), expected("y")).unwrap()
}

pub fn queries() -> Array2<f64> {
    rows("queries")
}

#[track_caller]
pub fn assert_close(found: &Array1<f64>, expected: &Array1<f64>, tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!((found - expected).iter().all(|gap| gap.abs() <= tolerance), "found {found}\nexpected {expected}");
}

/// The gradient by central differences.
pub fn slopes(at: &Array1<f64>, function: impl Fn(&Array1<f64>) -> f64) -> Array1<f64> {
    let step = 1e-6;
    let slope = |n: usize| {
        let mut nudge = Array1::zeros(at.len());
        nudge[n] = step;
        (function(&(at + &nudge)) - function(&(at - &nudge))) / (2.0 * step)
    };
    (0..at.len()).map(slope).collect()
}
