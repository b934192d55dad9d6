//! How much memory to give a run.

pub mod evaluation;
mod importance;
mod model;
mod peers;
mod policy;
pub mod replay;
mod size;

pub use importance::{Importance, importance};
pub use model::MemoryModel;
pub use policy::{Method, Policy, UnknownMethod};
pub use size::{Basis, Size};
