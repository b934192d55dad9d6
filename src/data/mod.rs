//! The run record and its file forms.

mod run;

pub use run::{Outcome, Parameters, Run, Setting, Value};
