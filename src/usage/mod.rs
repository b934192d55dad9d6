//! From Prometheus to what a run or a pool used.

mod demand;
mod need;
mod prometheus;
mod query;

pub use demand::{Gauge, PodNames, Source};
pub use need::{Moment, Usage};
pub use prometheus::{Connection, Prometheus};
pub use query::Target;
