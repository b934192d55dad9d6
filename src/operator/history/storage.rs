//! Reads and writes a profile's RunHistory objects.

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, future, stream};
use kube::api::{DeleteParams, ListParams, ObjectMeta, PostParams, Preconditions};
use kube::{Api, ResourceExt};

use super::archive::Archive;
use super::chunk::Chunk;
use crate::api::{RunHistory, names};
use crate::data::Run;
use crate::operator::cluster::{is_race, unless_gone};

/// An import races with the operator only for the newest chunk, and only while runs finish.
const IMPORT_TRIES: usize = 10;
const READS_AT_ONCE: usize = 2;

/// Where one profile's history is kept.
pub struct Storage {
    api: Api<RunHistory>,
    profile: String,
}

/// What an import did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Imported {
    /// Runs that the history did not have.
    pub added: usize,
    /// Old runs that then made way, to keep the history within its limit.
    pub dropped: usize,
}

impl Storage {
    /// The history of `profile` in the namespace of `api`.
    pub fn new(api: Api<RunHistory>, profile: &str) -> Self {
        Self { api, profile: profile.to_owned() }
    }

    /// Reads every chunk.
    ///
    /// For a fresh list by label, older clusters read every profile's chunks from etcd, and a hundred such lists took
    /// 18 GB of it. So the names come from the API server's cache, and chunks too new for that are found by number.
    pub async fn load(&self) -> Result<Archive> {
        let listed = self.api.list_metadata(&self.selector().match_any()).await.context("cannot read the history")?;
        let names: Vec<_> = listed.iter().map(ResourceExt::name_any).collect();
        let mut archive = self.reload(&Archive::new(&self.profile, Vec::new()), &names).await?;
        loop {
            let next = [archive.next_name()];
            archive = self.reload(&archive, &next).await?;
            if [archive.next_name()] == next {
                return Ok(archive);
            }
        }
    }

    /// An archive with the chunks of these names as they are now.
    pub(super) async fn reload(&self, archive: &Archive, chunks: &[String]) -> Result<Archive> {
        let objects = stream::iter(chunks.to_vec()).map(|name| self.get(name)).buffered(READS_AT_ONCE);
        Ok(archive.with(chunks, objects.try_filter_map(future::ok).try_collect().await?))
    }

    async fn get(&self, name: String) -> Result<Option<RunHistory>> {
        let object = self.api.get_opt(&name).await.context("cannot read the history")?;
        Ok(object.filter(|object| object.labels().get(names::PROFILE) == Some(&self.profile)))
    }

    /// Adds the runs that the history lacks.
    pub async fn import(&self, runs: &[Run]) -> Result<Imported> {
        let mut tries = 1;
        loop {
            let mut archive = self.load().await?;
            let imported = Imported { added: archive.import(runs), dropped: archive.trim() };
            match self.save(&mut archive).await {
                Err(error) if is_race(&error) && tries < IMPORT_TRIES => tries += 1,
                result => return result.map(|()| imported),
            }
        }
    }

    /// Deletes every chunk.
    pub async fn purge(&self) -> Result<()> {
        let deleted = self.api.delete_collection(&DeleteParams::default(), &self.selector()).await;
        deleted.map(drop).context("cannot delete the history")
    }

    /// Writes the chunks that changed, each only if no one else has changed it. After an error, load again.
    pub(super) async fn save(&self, archive: &mut Archive) -> Result<()> {
        // Old chunks are emptied last, so that an interruption drops nothing without its replacement being stored.
        for chunk in archive.chunks.iter_mut().filter(|chunk| chunk.is_changed && !chunk.keys.is_empty()) {
            self.write(chunk).await.context("cannot write the history")?;
        }
        for chunk in archive.chunks.extract_if(.., |chunk| chunk.is_changed).collect::<Vec<_>>() {
            self.delete(chunk).await.context("cannot trim the history")?;
        }
        Ok(())
    }

    async fn write(&self, chunk: &mut Chunk) -> kube::Result<()> {
        let object = RunHistory { metadata: chunk.metadata.clone(), spec: chunk.spec() };
        let written = match (&chunk.metadata.uid, &chunk.metadata.name) {
            (Some(_), Some(name)) => self.api.replace(name, &PostParams::default(), &object).await?,
            _ => self.api.create(&PostParams::default(), &object).await?,
        };
        (chunk.metadata, chunk.is_changed) = (ObjectMeta { managed_fields: None, ..written.metadata }, false);
        Ok(())
    }

    async fn delete(&self, Chunk { metadata, .. }: Chunk) -> kube::Result<()> {
        let (Some(name), Some(_)) = (&metadata.name, &metadata.uid) else { return Ok(()) };
        let unchanged = Preconditions { resource_version: metadata.resource_version, uid: metadata.uid };
        unless_gone(self.api.delete(name, &DeleteParams::default().preconditions(unchanged)).await)
    }

    fn selector(&self) -> ListParams {
        ListParams::default().labels(&format!("{}={}", names::PROFILE, self.profile))
    }
}
