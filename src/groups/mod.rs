//! From runs to groups of like runs, and to the demand that each group will bring.

pub mod demand;
mod grouping;
pub mod packing;
pub mod replay;
mod training;
pub mod warm;

pub use grouping::{Clusterer, DEFAULT_GROUPS, Group, Grouping, LEAST_TASKS, Size, TooFewTasks, names};
pub use training::Trainer;
