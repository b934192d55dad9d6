//! Regressors and the stacking engine: arrays in, arrays out.
//!
//! A [`Learner`] is a recipe, and fitting it to a [`Dataset`] gives a [`Model`]. Recipes compose: [`Scaled`] prepares
//! the columns for another recipe, and [`stack`] combines several by how they do on rows that they did not see.

pub mod adam;
pub mod calibration;
pub mod cholesky;
pub mod clustering;
pub mod conv_lstm;
mod dataset;
pub mod descent;
pub mod gaussian_process;
mod learner;
pub mod linear;
pub mod markov;
pub mod metrics;
pub mod network;
pub mod pelicans;
pub mod products;
pub mod quantile;
pub mod ranking;
pub mod rbf;
pub mod regressors;
mod scale;
pub mod stack;
pub mod trees;
pub mod window;

pub use dataset::{Dataset, Folds};
pub use learner::{CrossFit, FitError, Learner, Model, Normal, Regressor, seeded};
pub use scale::{Scaled, Scaler, Scaling};
