//! A node's load as one score, its prediction, and the weights that place runs by it.

pub mod ahp;
pub mod evaluation;
mod index;
mod predictor;
mod rota;
mod score;
pub mod simulation;

pub use index::{Criterion, Index};
pub use predictor::{Method, Predictor};
pub use rota::{Rota, weights};
pub use score::Scorer;
