//! A profile's finished attempts, kept in RunHistory objects, and the models fitted to them.

mod archive;
mod library;
mod models;
mod record;
mod retention;
mod storage;

pub use archive::Archive;
pub(super) use library::Library;
pub use models::own_kind;
pub(super) use models::{Methods, Models};
pub use record::{Origin, Record};
pub use retention::MOST_RECORDS;
pub use storage::{Imported, Storage};
