//! From finished runs to the size, shape and order of the next ones.

mod estimate;
pub mod features;
pub mod memory;
pub mod runtime;
pub mod schedule;
pub mod shape;

pub use estimate::Estimate;
