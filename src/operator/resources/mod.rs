//! A container's CPU and memory: what it asks for, what it may have, and fitting a size to that.

mod bounds;
mod fit;
mod nodes;
mod requirements;
mod validity;

pub use bounds::{Bounds, Room, Surroundings, Wishes};
pub use fit::{CpuWish, MemoryWish, Resources, fit};
pub use nodes::is_eligible;
pub use requirements::{Requirement, Requirements};
pub use validity::is_admitted;

const CPU: &str = "cpu";
const MEMORY: &str = "memory";
