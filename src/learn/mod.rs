//! Regressors and the stacking engine: arrays in, arrays out.

pub mod regressors;
