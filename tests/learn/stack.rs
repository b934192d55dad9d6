use std::sync::Arc;

use ndarray::{Array1, array};
use simsize::learn::linear::{Linear, Ridge, convex_weights};
use simsize::learn::stack::Layer;
use simsize::learn::trees::Tree;
use simsize::learn::{CrossFit, Dataset, FitError, Folds, Learner, metrics};

use crate::support::{assert_close, expected, training};

/// Members that always predict these numbers.
fn constants(values: &[f64]) -> Layer {
    let member = |&intercept| CrossFit {
        model: Arc::new(Linear { weights: array![0.0], intercept }),
        held_out: Array1::from_elem(4, intercept),
    };
    Layer { members: values.iter().map(member).collect() }
}

fn values(layer: &Layer) -> Vec<f64> {
    layer.members.iter().map(|member| member.held_out[0]).collect()
}

#[test]
fn rmsep_keeps_the_best_members_whose_mean_errs_least() {
    let pruned = constants(&[9.0, -2.0, 1.0, 3.0]).pruned(Array1::zeros(4).view());
    assert_eq!(values(&pruned), [1.0, -2.0]);
}

#[test]
fn the_best_subset_need_not_hold_the_best_member() {
    let error = |subset: &Layer| Ok(metrics::rmse(Array1::zeros(4).view(), subset.mean().held_out.view()));
    assert_eq!(values(&constants(&[1.0, 5.0, -5.0]).best_subset(error).unwrap()), [5.0, -5.0]);
}

#[test]
fn convex_weights_cancel_opposite_errors_and_drop_the_rest() {
    let errors = array![[1.0, -3.0, 5.0], [-2.0, 6.0, 5.0], [0.5, -1.5, 5.0]];
    assert_close(&convex_weights(errors.view()), &array![0.75, 0.25, 0.0], 1e-6);
}

#[test]
fn a_held_out_prediction_does_not_depend_on_its_own_target() {
    let (data, folds) = (training(), Folds::shuffled(60, 5, 0));
    let mut changed = data.y().to_owned();
    changed[7] += 100.0;
    let tree = Tree { max_depth: 20, min_leaf: 1 };
    let [before, after] =
        [&data, &data.with_targets(changed).unwrap()].map(|data| tree.cross_fit(data, &folds, 0).unwrap().held_out);
    assert_eq!(before[7], after[7]);
    assert_ne!(before, after);
}

#[test]
fn leaving_one_out_in_closed_form_matches_scikit_learns_refits() {
    assert_close(
        &Ridge { penalty: 0.5 }.leave_one_out(&training()).unwrap().held_out,
        &expected("ridge_held_out"),
        1e-8,
    );
}

#[test]
fn rows_that_no_learner_could_use_are_refused() {
    assert_eq!(Dataset::new(array![[f64::NAN]], array![1.0]), Err(FitError::NotFinite));
    assert_eq!(Dataset::new(array![[]], array![1.0]), Err(FitError::TooFewRows));
    assert_eq!(Dataset::new(array![[1.0]], array![1.0, 2.0]), Err(FitError::Mismatch { rows: 1, targets: 2 }));
}
