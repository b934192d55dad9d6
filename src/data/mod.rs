//! The run record, the time series, and their file forms.

pub mod duration;
pub mod history;
pub mod node;
pub mod quantity;
mod run;
pub mod series;
pub mod sweep;
mod table;
pub mod tasks;

pub use run::{Outcome, Parameters, Run, Setting, Value, id_digest};
pub use table::{MAX_FILE_BYTES, ReadError};
