//! What runs inside a simulation's pod.

pub mod contract;
pub mod keys;
mod report;

pub use report::Report;
