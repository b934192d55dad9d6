//! Sizes a run while it runs: grows its memory limit before it is killed, and trims a CPU request far above use.
//!
//! A run's samples go into a [`Trace`]. When it ends, the trace's landmarks join its record, and a [`MidRunModel`]
//! learns from those how runs of its kind go on. [`grown_limit`] weighs that against the trend of the trace itself.

mod cores;
mod curve;
mod limit;
mod model;
pub mod replay;
#[cfg(test)]
mod tests;
mod trace;

pub use cores::trimmed_cores;
pub use limit::grown_limit;
pub use model::MidRunModel;
pub use trace::{Sample, Trace};
