//! How much memory to give a run.
//!
//! ```text
//! setting -> predictor -> forecast -> margin -> limits -> size
//!                ^                      ^         ^
//!             samples <-- peak ---------+       kills
//! ```

pub mod evaluation;
mod filling;
mod importance;
mod kind;
mod limits;
mod margin;
mod measured;
mod model;
mod pacing;
mod peers;
mod policy;
mod predictor;
pub mod replay;
mod samples;
mod size;

pub use importance::{Importance, importance};
pub use model::MemoryModel;
pub use policy::{Method, Policy, UnknownMethod};
pub use size::{Basis, Size};
