//! The run record and its file forms.

pub mod duration;
pub mod quantity;
mod run;

pub use run::{Outcome, Parameters, Run, Setting, Value};
