use ndarray::array;
use simsize::learn::metrics::rmse;
use simsize::learn::trees::{Forest, Randomness, Tree};
use simsize::learn::{Dataset, Learner, Regressor};

use crate::support::{assert_close, expected, queries, training};

const UNBOUNDED: Tree = Tree { max_depth: u16::MAX, min_leaf: 1 };

fn forest(randomness: Randomness) -> Forest {
    Forest { randomness, trees: 2000, tree: UNBOUNDED, column_share: 1.0 }
}

#[test]
fn a_tree_is_the_one_that_scikit_learn_grows() {
    let tree = Tree { max_depth: 4, min_leaf: 4 }.fit(&training(), 0).unwrap();
    assert_close(&tree.predict_all(queries().view()), &expected("tree"), 1e-6);
}

// The forests draw other random numbers than scikit-learn's. Single trees differ by up to 0.8, so the means of 2,000
// differ by up to 0.025. The tolerance is four times that.

#[test]
fn a_random_forest_agrees_with_scikit_learns() {
    let grove = forest(Randomness::Rows).grow(&training(), 0);
    assert_close(&grove.predict_all(queries().view()), &expected("forest"), 0.1);
    let difference = rmse(grove.out_of_bag.view(), expected("forest_out_of_bag").view());
    let by_chance = rmse(grove.out_of_bag.view(), forest(Randomness::Rows).grow(&training(), 1).out_of_bag.view());
    println!("out of bag, it differs by {difference} from scikit-learn's and by {by_chance} from another seed's");
    assert!(difference < 1.5 * by_chance);
    assert_close(&forest(Randomness::Rows).importances(&training(), 0).unwrap(), &expected("forest_importances"), 0.02);
}

#[test]
fn extra_trees_agree_with_scikit_learns() {
    let grove = forest(Randomness::Thresholds).grow(&training(), 0);
    assert_close(&grove.predict_all(queries().view()), &expected("extra_trees"), 0.1);
}

#[test]
fn neighbouring_and_enormous_values_are_told_apart() {
    let x = array![[1.0], [1.0_f32.next_up().into()], [-f64::MAX], [f64::MAX]];
    let data = Dataset::new(x, array![1.0, 2.0, 3.0, 4.0]).unwrap();
    assert_eq!(UNBOUNDED.fit(&data, 0).unwrap().predict_all(data.x()), data.y());
}
