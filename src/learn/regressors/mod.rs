//! Recipes for single models, beside the lines, trees and networks of the parent module.

mod bayesian_ridge;
mod boosting;
mod kriging;
mod neighbours;
mod power_sum;
mod support_vectors;

pub use bayesian_ridge::BayesianRidge;
pub use boosting::Boosting;
pub use kriging::Kriging;
pub use neighbours::Neighbours;
pub use power_sum::PowerSum;
pub use support_vectors::SupportVectors;

#[cfg(test)]
mod tests;
