//! The histories and models that the operator holds in memory, with one writer a profile.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use anyhow::Result;
use kube::{Resource, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::study::{Learning, Lesson, Study};
use super::{Archive, Change, MOST_RECORDS, Methods, Record, Storage};
use crate::api::names;
use crate::operator::cluster::Cluster;

/// What is known of each profile that is in use, by namespace and name.
#[derive(Default)]
pub struct Library(Mutex<HashMap<(String, String), Weak<Entry>>>);

type Entry = AsyncMutex<Held>;

struct Held {
    archive: Archive,
    /// False until the archive is loaded, and after a write that may or may not have happened.
    is_trusted: bool,
    study: Option<Study>,
}

/// One profile's history, which no other reconcile can use until this is dropped.
pub struct Shelf {
    held: OwnedMutexGuard<Held>,
    storage: Storage,
}

/// Keeps a profile's history and models in memory. Profiles that nothing uses cost none.
pub struct Bookmark(#[expect(dead_code, reason = "it is only held")] Arc<Entry>);

impl Library {
    /// The history of a profile in the namespace of `beside`. What someone else has changed of it is read again.
    pub async fn open(&self, cluster: &Cluster, beside: &impl Resource, profile: &str) -> Result<Shelf> {
        let held = self.entry(beside.namespace().unwrap_or_default(), profile).lock_owned().await;
        let mut shelf = Shelf { held, storage: Storage::new(cluster.api(beside), profile) };
        if !shelf.held.is_trusted {
            *shelf.held = Held { archive: shelf.storage.load().await?, is_trusted: true, study: None };
            return Ok(shelf);
        }
        let namespace = &beside.meta().namespace;
        let listed = cluster.histories.state_filter(|chunk| {
            chunk.metadata.namespace == *namespace && chunk.labels().get(names::PROFILE).is_some_and(|of| of == profile)
        });
        let doubtful = shelf.archive().doubtful(listed.iter().map(|chunk| &chunk.metadata));
        if !doubtful.is_empty() {
            let archive = shelf.storage.reload(shelf.archive(), &doubtful).await?;
            match archive.recorded_since(shelf.archive()) {
                Some(changes) => shelf.learn(changes),
                None => shelf.held.study = None,
            }
            shelf.held.archive = archive;
        }
        Ok(shelf)
    }

    fn entry(&self, namespace: String, profile: &str) -> Arc<Entry> {
        let (mut entries, key) = (self.0.lock(), (namespace, profile.to_owned()));
        entries.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let unloaded = Held { archive: Archive::new(profile, Vec::new()), is_trusted: false, study: None };
            let entry = Arc::new(unloaded.into());
            entries.retain(|_, entry| entry.strong_count() > 0);
            entries.insert(key, Arc::downgrade(&entry));
            entry
        })
    }
}

impl Shelf {
    pub fn archive(&self) -> &Archive {
        &self.held.archive
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark(OwnedMutexGuard::mutex(&self.held).clone())
    }

    /// Stores records, each in place of any with its id, and has them learnt from.
    pub async fn store(&mut self, records: Vec<Record>) -> Result<Vec<Change>> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let held = &mut *self.held;
        held.is_trusted = false;
        let changes = held.archive.put(records);
        let was_trimmed = held.archive.count() > MOST_RECORDS && held.archive.trim() > 0;
        self.storage.save(&mut held.archive).await?;
        held.is_trusted = true;
        match &mut held.study {
            Some(study) if was_trimmed => study.give(Lesson::Afresh(held.archive.clone())),
            _ => self.learn(changes.clone()),
        }
        Ok(changes)
    }

    /// The models of all that is stored. Drop the shelf before waiting for them.
    pub fn models(&mut self, methods: Methods) -> Learning {
        let held = &mut *self.held;
        held.study.take_if(|study| !study.serves(methods));
        held.study.get_or_insert_with(|| Study::new(held.archive.clone(), methods)).learning()
    }

    fn learn(&mut self, changes: Vec<Change>) {
        if let Some(study) = self.held.study.as_mut().filter(|_| !changes.is_empty()) {
            study.give(Lesson::Changes(changes));
        }
    }
}
