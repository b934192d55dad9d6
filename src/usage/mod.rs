//! From Prometheus to what a run, a pool or a node used.

mod demand;
mod need;
mod nodes;
mod prometheus;
mod query;

pub use demand::{Gauge, PodNames, Source};
pub use need::{Moment, Usage, with_records};
pub use nodes::NodeSample;
pub use prometheus::{Connection, Prometheus};
pub use query::Target;
