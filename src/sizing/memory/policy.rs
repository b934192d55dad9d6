//! What an admin may choose about memory sizing.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// How peaks are predicted. All but `Auto` are the memory paper's model and those it is compared with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// Formulas that extrapolate and forests, weighted by how they do on runs that they did not see.
    #[default]
    Auto,
    /// Five forests and five networks, pruned by RMSEP, under a Gaussian process.
    Stack,
    /// One random forest.
    RandomForest,
    /// One back-propagation network.
    Bpnn,
    /// One Gaussian process.
    Gpr,
    /// The mean of a forest, a network and a Gaussian process, each on a bootstrap sample.
    Bagging,
    /// Feature selection, then the subset of regressors whose mean does best.
    Reap,
}

impl Method {
    /// Every method, in the order of the paper's table.
    pub const ALL: [Self; 7] =
        [Self::RandomForest, Self::Bpnn, Self::Gpr, Self::Bagging, Self::Reap, Self::Stack, Self::Auto];
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A name that is no [`Method`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown memory method {0:?}; choose one of {choices}", choices = Method::ALL.iter().join(", "))]
pub struct UnknownMethod(String);

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        let found = Self::ALL.into_iter().find(|method| method.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| UnknownMethod(name.to_owned()))
    }
}

/// The trade between waste and OOM kills, and the method behind it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Policy {
    /// The share of runs that may meet an OOM kill, between 0 and 1.
    pub oom_risk: f64,
    /// How peaks are predicted.
    pub method: Method,
}

impl Default for Policy {
    fn default() -> Self {
        Self { oom_risk: 0.02, method: Method::default() }
    }
}
