//! `simsize history`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use kube::{Api, Client};

use super::access::{Place, object_name};
use crate::api::{SizingProfile, SizingProfileSpec};
use crate::cli::files::{read_history, to_stdout, warn};
use crate::data::history;
use crate::operator::history::{Archive, Imported, MOST_RECORDS, Storage, own_kind};
use crate::operator::{Policy, create_once};

#[derive(Debug, clap::Subcommand)]
pub enum History {
    /// Print a profile's history as RUNS.csv
    Export(Profile),
    /// Add runs to a profile's history, and create the profile if it is missing
    Import {
        #[command(flatten)]
        profile: Profile,
        /// RUNS.csv, the output of `sacct -P`, or a Nextflow trace; - is standard input
        file: PathBuf,
    },
    /// Delete a profile's history, so that it learns afresh
    Purge(Profile),
}

#[derive(Debug, clap::Args)]
pub struct Profile {
    /// The SizingProfile
    #[arg(value_name = "PROFILE", value_parser = object_name)]
    name: String,
    #[command(flatten)]
    place: Place,
}

impl History {
    pub async fn run(self) -> Result<()> {
        let (Self::Export(profile) | Self::Import { profile, .. } | Self::Purge(profile)) = &self;
        let (name, client) = (profile.name.as_str(), profile.place.client().await?);
        let storage = Storage::new(Api::default_namespaced(client.clone()), name);
        match &self {
            Self::Export(_) => {
                let archive = existing(&storage, &client, name).await?;
                archive.unreadable().for_each(warn);
                let runs = archive.records().map(|record| record.run).collect_vec();
                to_stdout(|out| Ok(history::write(&runs, out)?))?;
            }
            Self::Import { file, .. } => {
                let runs = read_history(file)?;
                let profile = SizingProfile::new(name, SizingProfileSpec::default());
                let profiles = Api::default_namespaced(client);
                create_once(&profiles, &profile).await.context("cannot create the profile")?;
                let Imported { added, dropped } = storage.import(&runs).await?;
                eprintln!("added {added} runs to {name}; it had the other {}", runs.len() - added);
                if dropped > 0 {
                    warn(format_args!(
                        "a profile keeps at most {MOST_RECORDS} runs, so {dropped} of the oldest made way"
                    ));
                }
                let kind = own_kind(name, &runs);
                let apart = runs.iter().filter(|run| !run.is_of_kind(&kind)).count();
                if apart > 0 && !Policy::try_from(&profiles.get(name).await?.spec).is_ok_and(|it| it.methods.has_kinds)
                {
                    warn(format_args!(
                        "{apart} runs size no job, as the file has several kinds and theirs is not {name}"
                    ));
                }
            }
            Self::Purge(_) => {
                let count = existing(&storage, &client, name).await?.count();
                storage.purge().await?;
                eprintln!("deleted {count} runs of {name}");
            }
        }
        Ok(())
    }
}

/// A history outlives its profile, so only the lack of both means a mistyped name.
pub async fn existing(storage: &Storage, client: &Client, name: &str) -> Result<Archive> {
    let archive = storage.load().await?;
    if archive.count() == 0 && archive.unreadable().next().is_none() {
        let profile = Api::<SizingProfile>::default_namespaced(client.clone()).get_metadata_opt(name).await?;
        ensure!(profile.is_some(), "there is no SizingProfile {name} in namespace {}", client.default_namespace());
    }
    Ok(archive)
}
