//! Sizes a run while it runs: grows its memory limit before it is killed, and trims a CPU request far above use.

mod cores;
mod limit;
mod model;
mod trace;

pub use cores::trimmed_cores;
pub use limit::grown_limit;
pub use model::MidRunModel;
pub use trace::{Sample, Trace};
