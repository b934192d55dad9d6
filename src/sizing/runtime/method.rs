//! The ways to predict a runtime, by name.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// How runtime is predicted. All but `Auto` come from "Simulation Runtime Prediction Approach based on Stacking
/// Ensemble Learning".
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// The most accurate, and the only one made to predict beyond the runs seen.
    #[default]
    Auto,
    /// A stack of the best subset of the ten regressors.
    Srpas,
    /// A stack of all ten regressors.
    Srpa,
    /// Nearest neighbours.
    Knn,
    /// Support vector regression.
    Svr,
    /// A perceptron with two hidden layers.
    Mlp,
    /// A network with one small hidden layer.
    NeuralNetwork,
    /// Ridge regression.
    Linear,
    /// Bayesian ridge regression.
    BayesianRidge,
    /// One regression tree.
    DecisionTree,
    /// Extremely randomised trees.
    ExtraTrees,
    /// A random forest.
    RandomForest,
    /// Gradient-boosted trees.
    Boosting,
}

impl Method {
    /// Every method: the ten regressors, their two stacks, then `Auto`.
    pub const ALL: [Self; 13] = [
        Self::Knn,
        Self::Svr,
        Self::Mlp,
        Self::NeuralNetwork,
        Self::Linear,
        Self::BayesianRidge,
        Self::DecisionTree,
        Self::ExtraTrees,
        Self::RandomForest,
        Self::Boosting,
        Self::Srpa,
        Self::Srpas,
        Self::Auto,
    ];

    /// The ten regressors that the stacks are made of.
    pub(super) const REGRESSORS: &[Self] = Self::ALL.split_at(10).0;
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A name that no method has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown runtime method {0:?}; choose one of {names}", names = Method::ALL.iter().rev().join(", "))]
pub struct UnknownMethod(String);

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        let is_named = |method: &Self| method.to_string().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_named).ok_or_else(|| UnknownMethod(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back_in_any_case() {
        for method in Method::ALL {
            assert_eq!(method.to_string().to_uppercase().parse(), Ok(method));
        }
    }

    #[test]
    fn an_unknown_name_lists_the_choices() {
        let message = "magic".parse::<Method>().unwrap_err().to_string();
        assert!(message.starts_with("unknown runtime method \"magic\"; choose one of Auto, Srpas, Srpa,"), "{message}");
    }
}
