//! The regressors of the runtime paper.
