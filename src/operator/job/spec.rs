//! A SimulationJob's spec, checked once and with its defaults.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use kube::{Resource, ResourceExt};
use sha2::{Digest, Sha256};

use super::template::Template;
use crate::api::{self, File, JobMetadata, Period, SimulationJob, names};
use crate::data::duration;
use crate::launch::contract::Mode;
use crate::operator::LauncherImage;
use crate::sizing::shape::Goal;

const ID_LENGTH: usize = 8;
const DEFAULT_PARALLELISM: u32 = 10;
const DEFAULT_RETRIES: u32 = 2;
const DEFAULT_START_TIMEOUT: Duration = Duration::from_secs(600);
/// Files travel in a pod's annotations, which hold 256 KiB in all.
const MOST_FILE_BYTES: usize = 200 * 1024;
const LONGEST_PERIOD: Duration = Duration::from_secs(10 * 365 * 86_400);

/// What a job asks for.
#[derive(Debug, Clone)]
pub struct Spec {
    pub name: String,
    pub sweep_id: String,
    /// A digest of the fields that pods are made from.
    pub blueprint: String,
    pub template: Template,
    pub files: Vec<File>,
    pub job_metadata: JobMetadata,
    pub cpus: Option<RangeInclusive<u32>>,
    pub ranks: Option<(RangeInclusive<u32>, Mode)>,
    pub parallelism: RangeInclusive<u32>,
    pub goal: Goal,
    pub deadline: Option<Timestamp>,
    pub start_timeout: Duration,
    pub run_timeout: Option<Duration>,
    pub retries: u32,
    pub max_failed_runs: Option<u32>,
    pub is_suspended: bool,
    /// Present if the launcher runs the command.
    pub launcher: Option<LauncherImage>,
}

/// Tells a SimulationJob from an earlier one of the same name, whose Jobs and pods may still be there.
pub fn sweep_id(job: &impl Resource) -> String {
    restored_id(job).unwrap_or_else(|| own_id(job))
}

/// The id that a job had before it was restored from a backup. A copy under another name is a sweep of its own.
pub fn restored_id(job: &impl Resource) -> Option<String> {
    let (name, id) = job.annotations().get(names::IDENTITY)?.split_once('/')?;
    let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (is_id && name == job.name_any() && id != own_id(job)).then(|| id.to_owned())
}

/// The annotation that [`restored_id`] reads.
pub fn identity(job: &impl Resource) -> String {
    format!("{}/{}", job.name_any(), sweep_id(job))
}

fn own_id(job: &impl Resource) -> String {
    job.meta().uid.iter().flat_map(|uid| uid.chars()).take(ID_LENGTH).collect()
}

impl Spec {
    pub fn new(job: &SimulationJob, launcher: Option<&LauncherImage>) -> Result<Self> {
        let spec = &job.spec;
        let template = Template::new(&spec.template, spec.container.as_deref()).context("spec.template")?;
        check_files(&spec.files).context("spec.files")?;

        let has_command = template.sized.command.as_ref().is_some_and(|command| !command.is_empty());
        let launcher = match launcher {
            _ if !has_command => Err("the container gives no command"),
            _ if spec.launcher == Some(false) => Err("spec.launcher is false"),
            None => Err("the operator runs without one"),
            Some(image) => Ok(image.clone()),
        };
        let ranks = spec.ranks.map(|ranks| {
            let mode = match ranks.mode.unwrap_or_default() {
                api::RankMode::Launcher => Mode::Launcher,
                api::RankMode::Peers => Mode::Peers,
            };
            (span(ranks.min, ranks.max, 1), mode)
        });
        if let (Some((_, Mode::Launcher)), Err(why)) = (&ranks, &launcher) {
            bail!("spec.ranks: mode Launcher needs simsize's launcher, but {why}");
        }

        let created = job.creation_timestamp().map_or(Timestamp::UNIX_EPOCH, |time| time.0);
        let parallelism = spec.parallelism.unwrap_or_default();
        let pod_fields = (&spec.template, &spec.files, &spec.job_metadata, spec.cpu, spec.ranks, spec.launcher);
        Ok(Self {
            name: job.name_any(),
            sweep_id: sweep_id(job),
            blueprint: hex::encode(&Sha256::digest(serde_json::to_vec(&pod_fields)?)[..8]),
            template,
            files: spec.files.clone(),
            job_metadata: spec.job_metadata.clone().unwrap_or_default(),
            cpus: spec.cpu.map(|cpu| span(cpu.min, cpu.max, 1)),
            ranks,
            parallelism: span(parallelism.min, parallelism.max, DEFAULT_PARALLELISM),
            goal: match spec.goal.unwrap_or_default() {
                api::Goal::Efficient => Goal::Efficient,
                api::Goal::Fastest => Goal::Fastest,
                api::Goal::Cheapest => Goal::Cheapest,
            },
            deadline: period("deadline", &spec.deadline)?.map(|period| created.checked_add(period)).transpose()?,
            start_timeout: period("startTimeout", &spec.start_timeout)?.unwrap_or(DEFAULT_START_TIMEOUT),
            run_timeout: period("runTimeout", &spec.run_timeout)?,
            retries: spec.retries.unwrap_or(DEFAULT_RETRIES),
            max_failed_runs: spec.max_failed_runs,
            is_suspended: spec.suspend.unwrap_or_default(),
            launcher: launcher.ok(),
        })
    }

    /// Whether a run may have more than one pod.
    pub fn has_gangs(&self) -> bool {
        self.ranks.as_ref().is_some_and(|(ranks, _)| *ranks.end() > 1)
    }

    /// The name of an attempt's Job. It leaves room for a rank's suffix in a 63-character host name.
    pub fn job_name(&self, run: u32, attempt: u32) -> String {
        let name: String = self.name.replace('.', "-").chars().take(28).collect();
        format!("{name}-{}-{run}-{attempt}", self.sweep_id)
    }
}

fn span(min: Option<u32>, max: Option<u32>, default_max: u32) -> RangeInclusive<u32> {
    let min = min.unwrap_or(1);
    min..=max.unwrap_or(default_max).max(min)
}

fn period(field: &str, text: &Option<Period>) -> Result<Option<Duration>> {
    let Some(Period(text)) = text else { return Ok(None) };
    let period = duration::parse(text).with_context(|| format!("spec.{field}"))?;
    ensure!((Duration::from_secs(1)..=LONGEST_PERIOD).contains(&period), "spec.{field} must be from 1s to 3650d");
    Ok(Some(period))
}

fn check_files(files: &[File]) -> Result<()> {
    let bytes: usize = files.iter().map(|file| file.content.len()).sum();
    ensure!(bytes <= MOST_FILE_BYTES, "they hold {bytes} bytes, and the limit is 200 KiB; mount a volume instead");
    match files.iter().map(|file| &file.path).duplicates().next() {
        Some(path) => bail!("{path} is given twice"),
        None => Ok(()),
    }
}
