//! What an admin may choose about a forecast.

use std::fmt::{self, Debug};
use std::str::FromStr;

use itertools::Itertools;

/// How demand is forecast.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// A blend of the others, by their recent errors on steps that they had not seen.
    #[default]
    Auto,
    /// The latest value, which is what a reactive scaler assumes.
    Latest,
    /// What earlier cycles held at this point.
    Seasonal,
    /// A robust linear function of recent values, averages and cycles.
    Linear,
    /// Boosted trees on the same inputs.
    Boosted,
    /// The workload paper's 10-12-10 network, trained at a random variable rate.
    Rvlbpnn,
    /// That network, also shown the same steps of the last cycle.
    PeriodicRvlbpnn,
    /// That network, trained at a variable rate.
    Vlbp,
    /// That network, trained at a fixed rate.
    Bp,
    /// A hidden Markov model.
    Hmm,
    /// A naive Bayes classifier of levels.
    NaiveBayes,
}

impl Method {
    /// Every method, in the order of the comparison.
    pub const ALL: [Self; 11] = {
        use Method::*;
        [Latest, NaiveBayes, Hmm, Bp, Vlbp, Rvlbpnn, PeriodicRvlbpnn, Seasonal, Linear, Boosted, Auto]
    };

    /// The methods that it blends. The three rates train one network, so `Auto` takes only the paper's.
    pub(super) fn members(self) -> Vec<Self> {
        let is_blended = |method: &Self| ![Self::Auto, Self::Bp, Self::Vlbp].contains(method);
        if self == Self::Auto { Self::ALL.into_iter().filter(is_blended).collect() } else { vec![self] }
    }
}

/// How badly waiting hurts: the workload paper's classes 0 to 3.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LatencyClass {
    /// Work that can queue.
    #[default]
    Batch,
    /// Someone is waiting for it.
    Interactive,
    /// Something is waiting for it.
    RealTime,
    /// It must not wait.
    Critical,
}

impl LatencyClass {
    /// Every class, the most patient first.
    pub const ALL: [Self; 4] = [Self::Batch, Self::Interactive, Self::RealTime, Self::Critical];

    /// The share of steps in which demand may pass what was provided for.
    pub fn shortfall(self) -> f64 {
        match self {
            Self::Batch => 0.05,
            Self::Interactive => 0.02,
            Self::RealTime => 0.01,
            Self::Critical => 0.005,
        }
    }
}

/// What to forecast, and how.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Policy {
    /// The time between samples.
    pub step_seconds: f64,
    /// How many steps ahead; at least 1.
    pub horizon: usize,
    /// How it is forecast.
    pub method: Method,
    /// How much headroom is kept.
    pub class: LatencyClass,
}

/// A name that is none of those on offer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is not one of {choices}")]
pub struct UnknownName {
    name: String,
    choices: String,
}

fn by_name<T: Copy + Debug>(all: &[T], name: &str) -> Result<T, UnknownName> {
    let found = all.iter().copied().find(|each| format!("{each:?}").eq_ignore_ascii_case(name));
    found.ok_or_else(|| UnknownName { name: name.into(), choices: format!("{:?}", all.iter().format(", ")) })
}

impl FromStr for Method {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        by_name(&Self::ALL, name)
    }
}

impl FromStr for LatencyClass {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        by_name(&Self::ALL, name)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}

impl fmt::Display for LatencyClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}
