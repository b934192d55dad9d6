//! From Prometheus to what a run used.

mod need;
mod prometheus;
mod query;

pub use need::{Moment, Usage};
pub use prometheus::{Connection, Prometheus};
pub use query::Target;
