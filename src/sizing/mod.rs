//! From finished runs to the size, shape and order of the next ones.

pub mod cpu;
mod estimate;
pub mod features;
pub mod growth;
pub mod memory;
pub mod pilot;
pub mod runtime;
pub mod schedule;
pub mod shape;

pub use estimate::Estimate;
