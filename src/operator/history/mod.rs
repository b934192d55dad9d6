//! A profile's finished attempts, kept in RunHistory objects, and the models fitted to them.

mod archive;
mod chunk;
mod library;
mod models;
mod parameter;
mod record;
mod retention;
mod storage;
mod study;

pub use archive::Archive;
pub(super) use library::{Bookmark, Library, Shelf};
pub use models::{Methods, Models, kind_name, learnt_runs, own_kind};
pub(super) use parameter::{may_be_credential, storable};
pub use record::{Adopted, Change, Origin, Record};
pub use retention::MOST_RECORDS;
pub use storage::{Imported, Storage};
