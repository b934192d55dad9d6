//! The ConfigMaps that a job owns: its ledger, and the copy of a sweep that was read from a file.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client, Resource, ResourceExt};
use tokio::task::spawn_blocking;

use super::ledger::Ledger;
use super::spec::{restored_id, sweep_id};
use super::sweep::Sweep;
use crate::api::{ConfigMapKey, SimulationJob, names};
use crate::operator::cluster::api_beside;
use crate::operator::conditions::Refusal;

/// The number is the format's version.
const LEDGER_KEY: &str = "ledger-1.json.gz";
const SWEEP_KEY: &str = "sweep.csv";
/// Whoever can edit ConfigMaps could otherwise make one unpack into all of the operator's memory.
const LARGEST_LEDGER_BYTES: u64 = 64 << 20;

/// Reads and writes what one job stores.
pub struct Storage<'a> {
    api: Api<ConfigMap>,
    job: &'a SimulationJob,
    /// The ledger as it was last read or written, and that object's metadata.
    stored: Option<(Ledger, ObjectMeta)>,
}

impl<'a> Storage<'a> {
    /// Reads the job's ledger from the API server, never from a cache.
    pub async fn open(client: &Client, job: &'a SimulationJob) -> Result<Self> {
        let (api, name) = (api_beside::<ConfigMap>(client, job), ledger_name(job));
        let Some(object) = api.get_opt(&name).await.context("cannot read the ledger")? else {
            return Ok(Self { api, job, stored: None });
        };
        let ledger = decode(&object).map_err(|error| {
            Refusal::new(
                "UnreadableLedger",
                format!("ConfigMap {name}, the record of this sweep's progress: {error:#}"),
            )
        })?;
        Ok(Self { api, job, stored: Some((ledger, object.metadata)) })
    }

    /// The ledger, unless the sweep has yet to begin.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.stored.as_ref().map(|(ledger, _)| ledger)
    }

    /// Whether the job comes from a backup, and has yet to make a ledger its own.
    pub(super) fn is_restored(&self) -> bool {
        restored_id(self.job).is_some() && !self.stored.as_ref().is_some_and(|(_, metadata)| self.owns(metadata))
    }

    fn owns(&self, metadata: &ObjectMeta) -> bool {
        metadata.owner_references.iter().flatten().any(|owner| Some(&owner.uid) == self.job.metadata.uid.as_ref())
    }

    /// Writes the ledger if it differs, and only if no one else has written it since it was read.
    pub(super) async fn save(&mut self, ledger: &Ledger) -> Result<()> {
        if self.ledger() == Some(ledger) && !self.is_restored() {
            return Ok(());
        }
        let name = ledger_name(self.job);
        let mut object = self.owned(name.clone(), LEDGER_KEY, encode(ledger)?);
        let written = match &self.stored {
            Some((_, metadata)) => {
                object.metadata = ObjectMeta { owner_references: object.metadata.owner_references, ..metadata.clone() };
                self.api.replace(&name, &PostParams::default(), &object).await
            }
            None => self.api.create(&PostParams::default(), &object).await,
        };
        self.stored = Some((ledger.clone(), written.context("cannot write the ledger")?.metadata));
        Ok(())
    }

    /// The job's sweep. A file is copied once it is found valid, so that later edits cannot renumber the runs.
    pub(super) async fn fix_sweep(&self) -> Result<Sweep> {
        let (sweep, copy) = self.read_sweep().await?;
        if let Some(copy) = copy {
            let written = match copy.metadata.uid {
                Some(_) => self.api.replace(&copy.name_any(), &PostParams::default(), &copy).await,
                None => self.api.create(&PostParams::default(), &copy).await,
            };
            written.context("cannot keep a copy of the sweep")?;
        }
        Ok(sweep)
    }

    /// The job's sweep, and the copy of its file if the job has yet to store or own that.
    pub async fn read_sweep(&self) -> Result<(Sweep, Option<ConfigMap>)> {
        let spec = self.job.spec.sweep.clone().unwrap_or_default();
        let name = format!("{}-sweep", ledger_name(self.job));
        let mut copy = match &spec.config_map {
            None => None,
            Some(source) => match self.api.get_opt(&name).await.context("cannot read the sweep")? {
                Some(copy) => Some(copy),
                None if self.stored.is_some() => return Err(lost(&name).into()),
                None => {
                    let copy = self.owned(name, SWEEP_KEY, self.source_file(source).await?);
                    Some(ConfigMap { immutable: Some(true), ..copy })
                }
            },
        };
        let csv = copy.as_ref().map(|copy| content(copy, SWEEP_KEY).unwrap_or_default().to_vec());
        let sweep = spawn_blocking(move || Sweep::new(&spec, csv.as_deref())).await?;
        let sweep = sweep.map_err(|error| Refusal::invalid_spec(format!("spec.sweep: {error:#}")))?;
        copy.take_if(|copy| copy.metadata.uid.is_some() && self.owns(&copy.metadata));
        copy.iter_mut().for_each(|copy| copy.metadata.owner_references = self.owner());
        Ok((sweep, copy))
    }

    /// Why a sweep that has begun cannot go on without its ledger.
    pub(super) fn lost_ledger(&self) -> Refusal {
        lost(&ledger_name(self.job))
    }

    async fn source_file(&self, ConfigMapKey { name, key }: &ConfigMapKey) -> Result<Vec<u8>> {
        let missing = |what: String| Refusal::new("MissingConfigMap", format!("spec.sweep.configMap: {what}"));
        let source = self.api.get_opt(name).await.context("cannot read the sweep")?;
        let source = source.ok_or_else(|| missing(format!("there is no ConfigMap {name} in this namespace")))?;
        Ok(content(&source, key).ok_or_else(|| missing(format!("ConfigMap {name} has no key {key}")))?.to_vec())
    }

    fn owner(&self) -> Option<Vec<OwnerReference>> {
        self.job.controller_owner_ref(&()).map(|owner| vec![owner])
    }

    fn owned(&self, name: String, key: &str, bytes: Vec<u8>) -> ConfigMap {
        let metadata = ObjectMeta {
            name: Some(name),
            labels: Some([(names::JOB.into(), self.job.name_any())].into()),
            owner_references: self.owner(),
            ..ObjectMeta::default()
        };
        ConfigMap { metadata, binary_data: Some([(key.into(), ByteString(bytes))].into()), ..ConfigMap::default() }
    }
}

fn ledger_name(job: &SimulationJob) -> String {
    format!("simsize-{}-{}", job.name_any(), sweep_id(job))
}

fn lost(name: &str) -> Refusal {
    let message = format!(
        "ConfigMap {name} was deleted, and going on without it could repeat runs; restore it, or create the job again"
    );
    Refusal::new("LostLedger", message)
}

fn content<'a>(object: &'a ConfigMap, key: &str) -> Option<&'a [u8]> {
    let text = object.data.as_ref().and_then(|data| data.get(key)).map(String::as_bytes);
    text.or_else(|| Some(&object.binary_data.as_ref()?.get(key)?.0))
}

fn encode(ledger: &Ledger) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&serde_json::to_vec(ledger)?)?;
    Ok(encoder.finish()?)
}

fn decode(object: &ConfigMap) -> Result<Ledger> {
    let packed = content(object, LEDGER_KEY).context("it is in a format that this version of simsize does not know")?;
    let mut json = Vec::new();
    GzDecoder::new(packed).take(LARGEST_LEDGER_BYTES).read_to_end(&mut json)?;
    ensure!((json.len() as u64) < LARGEST_LEDGER_BYTES, "it is too large");
    Ok(serde_json::from_slice(&json)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_1_is_read_whole() {
        let stored = include_str!("../../../tests/fixtures/ledger-format-1.json");
        let ledger: Ledger = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_value(&ledger).unwrap(), stored.parse::<serde_json::Value>().unwrap());
        assert_eq!((ledger.succeeded.len(), ledger.active.len(), ledger.retries.len()), (1, 1, 1));
    }

    #[test]
    fn the_largest_sweep_fits_a_config_map_even_if_every_run_fails_and_is_retried() {
        let mut ledger = Ledger { failed: (0..100_000).map(|run| (run, 3)).collect(), ..Ledger::new(100_000) };
        ledger.retry_failed(Some(&"now".into()), jiff::Timestamp::UNIX_EPOCH);
        let packed = encode(&ledger).unwrap();
        assert!(packed.len() < 1 << 19, "{} bytes", packed.len());
        let object =
            ConfigMap { binary_data: Some([(LEDGER_KEY.into(), ByteString(packed))].into()), ..ConfigMap::default() };
        assert_eq!(decode(&object).unwrap(), ledger);
    }
}
