//! One RunHistory object in memory. Its records stay compressed, at a tenth of their size, until they are read.

use std::io::Read;
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use jiff::Timestamp;
use kube::ResourceExt;
use kube::api::ObjectMeta;

use super::record::{self, Record};
use crate::api::{RunHistory, RunHistorySpec};

#[derive(Debug, Clone, Default)]
pub(super) struct Chunk {
    pub metadata: ObjectMeta,
    /// Why it cannot be read. Such a chunk has no records here, and is never written.
    pub fault: Option<String>,
    pub is_changed: bool,
    /// One for each record.
    pub keys: Arc<[Key]>,
    packed: Arc<[u8]>,
}

/// What is known of a record without unpacking it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    pub id: Option<u64>,
    pub finished_at: Option<Timestamp>,
}

impl From<RunHistory> for Chunk {
    fn from(mut object: RunHistory) -> Self {
        object.metadata.managed_fields = None;
        let mut chunk = Self { metadata: object.metadata.clone(), ..Self::default() };
        match record::decode(&object.spec) {
            Ok(records) => chunk.pack(&records, &object.spec),
            Err(fault) => chunk.fault = Some(format!("RunHistory {} is left out: {fault}", object.name_any())),
        }
        chunk
    }
}

impl Chunk {
    pub fn empty(metadata: ObjectMeta) -> Self {
        Self { metadata, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn spec(&self) -> RunHistorySpec {
        let mut spec = record::encode(&[]);
        // Only `pack` has made these bytes, or else there are none.
        DeflateDecoder::new(&*self.packed).read_to_string(&mut spec.records).ok();
        spec
    }

    pub fn records(&self) -> Vec<Record> {
        record::decode(&self.spec()).unwrap_or_default()
    }

    pub fn has_records_of(&self, other: &Self) -> bool {
        self.packed == other.packed
    }

    pub fn replace(&mut self, records: &[Record]) {
        self.pack(records, &record::encode(records));
        self.is_changed = true;
    }

    fn pack(&mut self, records: &[Record], spec: &RunHistorySpec) {
        let key = |Record { run, .. }: &Record| Key { id: run.id_digest(), finished_at: run.finished_at };
        let mut packed = Vec::new();
        // From memory to memory, nothing can fail.
        DeflateEncoder::new(spec.records.as_bytes(), Compression::fast()).read_to_end(&mut packed).ok();
        (self.keys, self.packed) = (records.iter().map(key).collect(), packed.into());
    }
}
