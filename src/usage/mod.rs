//! From Prometheus to what a run, a pool or a node used.

mod connection;
mod demand;
mod need;
mod nodes;
mod prometheus;
mod query;

pub use connection::Connection;
pub use demand::{Gauge, Level, PodNames, Source};
pub use need::{Moment, NEEDS, Need, Usage, with_records};
pub use nodes::NodeSample;
pub use prometheus::Prometheus;
pub use query::Target;
