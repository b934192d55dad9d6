//! A profile's finished attempts, kept in RunHistory objects, and the models fitted to them.

mod archive;
mod library;
mod models;
mod parameter;
mod record;
mod retention;
mod storage;

pub use archive::Archive;
pub(super) use library::Library;
pub use models::{Methods, Models, kind_name, learnt_runs, own_kind};
pub(super) use parameter::{may_be_credential, storable};
pub use record::{Adopted, Origin, Record};
pub use retention::MOST_RECORDS;
pub use storage::{Imported, Storage};
