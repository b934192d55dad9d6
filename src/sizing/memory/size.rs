//! A memory size and the reason for it.

use std::fmt;

use crate::sizing::Estimate;

/// The memory to give each pod of a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    /// The request and the limit.
    pub bytes: u64,
    /// Why this much.
    pub basis: Basis,
    /// The peak that is expected, where there is a model.
    pub estimate: Option<Estimate>,
}

/// Why a run gets its size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// There is too little evidence to change the first guess.
    FirstGuess,
    /// A model of the peak, with a margin for its errors.
    Predicted {
        /// The measured runs behind it.
        runs: usize,
    },
    /// Earlier runs were killed for memory at less.
    AboveOom,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FirstGuess => f.write_str("the first guess, until enough runs are measured"),
            Self::Predicted { runs } => write!(f, "predicted from {runs} measured runs"),
            Self::AboveOom => f.write_str("raised above earlier OOM kills"),
        }
    }
}
