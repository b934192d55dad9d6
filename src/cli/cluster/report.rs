//! `simsize report`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kube::api::ListParams;
use kube::core::DeserializeGuard;
use kube::{Api, Client, ResourceExt};
use serde::de::DeserializeOwned;

use super::access::{Place, object_name};
use super::history::existing;
use crate::api::{SimulationJob, SizingProfile};
use crate::cli::files;
use crate::cli::offline::progress::with_bar;
use crate::cli::offline::report::Report as Replay;
use crate::cli::offline::report::live::{self, Account};
use crate::operator::Policy;
use crate::operator::history::Storage;
use crate::sizing::memory::replay::replay;

#[derive(Debug, clap::Args)]
pub struct Report {
    /// The SizingProfile to report on; without one, all in the namespace
    #[arg(value_parser = object_name)]
    profile: Option<String>,
    /// Write the page here, and not to standard output
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

impl Report {
    pub async fn run(self) -> Result<()> {
        self.out.iter().try_for_each(|path| files::check_output(path, &[]))?;
        let client = self.place.client().await?;
        let is_wanted = |name: &str| self.profile.as_ref().is_none_or(|wanted| wanted == name);
        let (mut profiles, mut jobs) = (all::<SizingProfile>(&client).await?, all::<SimulationJob>(&client).await?);
        profiles.retain(|profile| is_wanted(&profile.name_any()));
        jobs.retain(|job| is_wanted(job.profile_name()));

        let names =
            self.profile.clone().map_or_else(|| profiles.iter().map(ResourceExt::name_any).collect(), |it| vec![it]);
        let mut runs = Vec::new();
        for name in &names {
            let archive = existing(&Storage::new(Api::default_namespaced(client.clone()), name), &client, name).await?;
            archive.unreadable().for_each(files::warn);
            for mut run in archive.records().map(|record| record.run) {
                // Profiles learn apart, as kinds do.
                run.setting.kind = format!("{name} {}", run.setting.kind).trim_end().to_owned();
                runs.push(run);
            }
        }
        let source = format!("namespace {}", client.default_namespace());
        ensure!(!runs.is_empty(), "there is no finished run to report on in {source}");
        runs.sort_by_key(|run| run.finished_at);

        let policy = match &profiles[..] {
            [only] => Policy::try_from(&only.spec).map(|policy| policy.methods.memory).unwrap_or_default(),
            _ => Default::default(),
        };
        let accounts: Vec<_> = jobs.iter().filter_map(of_job).chain(profiles.iter().filter_map(of_adopted)).collect();
        let page = with_bar("drawing the report", |progress| {
            let in_flight = NonZeroUsize::MIN;
            let rows = replay(&runs, policy, in_flight, |done| progress(done, runs.len()));
            live::to_html(&Replay { source: &source, runs: &runs, rows: &rows, policy, in_flight }, &accounts)
        });
        match &self.out {
            Some(path) => files::to_file(path, |out| Ok(out.write_all(page.as_bytes())?)),
            None => files::to_stdout(|out| Ok(out.write_all(page.as_bytes())?)),
        }
    }
}

/// The objects of one kind in the namespace, but for any that cannot be read.
async fn all<K>(client: &Client) -> Result<Vec<K>>
where
    K: kube::Resource<DynamicType = (), Scope = k8s_openapi::NamespaceResourceScope>,
    K: Clone + std::fmt::Debug + DeserializeOwned,
{
    let listed = Api::<DeserializeGuard<K>>::default_namespaced(client.clone()).list(&ListParams::default()).await;
    let listed = listed.with_context(|| format!("cannot list {}", K::plural(&())))?;
    Ok(listed.into_iter().filter_map(|guard| guard.0.ok()).collect())
}

fn of_job(job: &SimulationJob) -> Option<Account> {
    let status = job.status.as_ref()?;
    let (memory, runs) = (status.memory?, status.runs);
    Some(Account {
        name: job.name_any(),
        runs: runs.succeeded + runs.failed,
        asked: memory.template_gib_hours,
        held: memory.held_gib_hours,
        used: memory.used_gib_hours,
    })
}

fn of_adopted(profile: &SizingProfile) -> Option<Account> {
    let totals = profile.status.as_ref()?.adopted.as_ref()?;
    Some(Account {
        name: format!("{} (adopted pods)", profile.name_any()),
        runs: totals.attempts,
        asked: totals.requested_gib_hours,
        held: totals.requested_gib_hours * (1.0 - f64::from(totals.saved_percent) / 100.0),
        used: totals.used_gib_hours,
    })
}
