//! Regressors and the stacking engine: arrays in, arrays out.
//!
//! A [`Learner`] is a recipe, and fitting it to a [`Dataset`] gives a [`Model`]. Recipes compose: [`Scaled`] prepares
//! the columns for another recipe, and [`stack`] combines several by how they do on rows that they did not see.

mod dataset;
mod learner;
pub mod linear;
pub mod metrics;
pub mod regressors;
mod scale;
pub mod stack;
pub mod trees;

pub use dataset::{Dataset, Folds};
pub use learner::{CrossFit, FitError, Learner, Model, Regressor, seeded};
pub use scale::{Scaled, Scaler, Scaling};
