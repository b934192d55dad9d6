//! What runs inside a simulation's pod.
//!
//! An init container copies the launcher into a shared folder, and the sized container runs its command through it.
//! The launcher meets the other ranks, runs the command, reads the container's cgroup until the command ends, and
//! leaves a [`Report`] in the termination message.

mod command_line;
pub mod contract;
mod events;
mod gang;
pub mod keys;
mod message;
mod meter;
mod process;
mod report;
mod run;

pub use command_line::main;
pub use report::Report;
