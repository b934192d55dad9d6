//! The histories and models that the operator holds in memory, with one writer a profile.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;
use kube::runtime::reflector::ObjectRef;
use kube::{Resource, ResourceExt};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};
use tokio::task::spawn_blocking;

use super::{Archive, MOST_RECORDS, Methods, Models, Record, Storage};
use crate::api::names;
use crate::operator::cluster::Cluster;

/// What is known of each profile, by namespace and name.
#[derive(Default)]
pub struct Library(Mutex<HashMap<(String, String), Entry>>);

type Entry = Arc<AsyncMutex<Held>>;

struct Held {
    archive: Archive,
    /// False until the archive is loaded, and after a write that may or may not have happened.
    is_trusted: bool,
    models: Option<Arc<Models>>,
}

/// One profile's history, which no other reconcile can use until this is dropped.
pub struct Shelf {
    held: OwnedMutexGuard<Held>,
    storage: Storage,
    profile: String,
}

impl Library {
    /// The history of a profile in the namespace of `beside`. It is read again if someone else has changed it.
    pub async fn open(&self, cluster: &Cluster, beside: &impl Resource, profile: &str) -> Result<Shelf> {
        let mut held = self.entry(cluster, beside.namespace().unwrap_or_default(), profile).lock_owned().await;
        let storage = Storage::new(cluster.api(beside), profile);
        let namespace = &beside.meta().namespace;
        let listed = cluster.histories.state_filter(|chunk| {
            chunk.metadata.namespace == *namespace && chunk.labels().get(names::PROFILE).is_some_and(|of| of == profile)
        });
        if !held.is_trusted || !held.archive.is_as_new_as(listed.iter().map(|chunk| &chunk.metadata)) {
            let archive = storage.load().await?;
            if !held.is_trusted || !archive.records().eq(held.archive.records()) {
                held.models = None;
            }
            (held.archive, held.is_trusted) = (archive, true);
        }
        Ok(Shelf { held, storage, profile: profile.to_owned() })
    }

    fn entry(&self, cluster: &Cluster, namespace: String, profile: &str) -> Entry {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() > cluster.profiles.len() {
            entries.retain(|(namespace, name), held| {
                Arc::strong_count(held) > 1 || cluster.profiles.get(&ObjectRef::new(name).within(namespace)).is_some()
            });
        }
        let unloaded = || Held { archive: Archive::new(profile, Vec::new()), is_trusted: false, models: None };
        entries.entry((namespace, profile.to_owned())).or_insert_with(|| Arc::new(unloaded().into())).clone()
    }
}

impl Shelf {
    pub fn archive(&self) -> &Archive {
        &self.held.archive
    }

    /// Stores records, each in place of any with its id, and learns from them.
    pub async fn store(&mut self, records: Vec<Record>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let held = &mut *self.held;
        held.is_trusted = false;
        let stored = records.into_iter().map(|record| (record.run.clone(), held.archive.put(record))).collect_vec();
        if held.archive.records().count() > MOST_RECORDS {
            held.archive.trim();
            held.models = None;
        }
        self.storage.save(&mut held.archive).await?;
        held.is_trusted = true;

        if let Some(mut models) = held.models.take() {
            let learn = move || {
                for (run, before) in &stored {
                    Arc::make_mut(&mut models).observe(run, before.as_ref().map(|record| &record.run));
                }
                models
            };
            held.models = Some(spawn_blocking(learn).await?);
        }
        Ok(())
    }

    /// The models, fitted off the async threads if they are not up to date.
    pub async fn models(&mut self, methods: Methods) -> Result<Arc<Models>> {
        if let Some(models) = self.held.models.as_ref().filter(|models| models.methods == methods) {
            return Ok(models.clone());
        }
        let (profile, runs) =
            (self.profile.clone(), self.archive().records().map(|record| record.run.clone()).collect());
        let models = Arc::new(spawn_blocking(move || Models::fit(&profile, runs, methods)).await?);
        Ok(self.held.models.insert(models).clone())
    }
}
