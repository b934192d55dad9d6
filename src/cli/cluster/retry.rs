//! `simsize retry`.

use anyhow::{Context, Result};
use jiff::Timestamp;
use kube::Api;
use kube::api::{Patch, PatchParams};
use serde_json::json;

use super::access::{self, Place, object_name};
use crate::api::{SimulationJob, names};

#[derive(Debug, clap::Args)]
pub struct Retry {
    /// The SimulationJob
    #[arg(value_parser = object_name)]
    job: String,
    #[command(flatten)]
    place: Place,
}

impl Retry {
    pub async fn run(self) -> Result<()> {
        let client = self.place.client().await?;
        let failed = access::job(&client, &self.job).await?.status.map_or(0, |status| status.runs.failed);
        if failed == 0 {
            eprintln!("{} has no failed runs", self.job);
            return Ok(());
        }
        let patch = Patch::Merge(json!({ "metadata": { "annotations": { names::RETRY: Timestamp::now() } } }));
        let jobs = Api::<SimulationJob>::default_namespaced(client);
        jobs.patch_metadata(&self.job, &PatchParams::default(), &patch).await.context("cannot ask for the retry")?;
        eprintln!("queued the {failed} failed runs of {} again", self.job);
        Ok(())
    }
}
