//! `simsize explain`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, Client, ResourceExt};
use serde::Serialize;

use super::access::{Place, object_name};
use crate::api::{SizingProfile, names};
use crate::cli::table::{Output, harmless, render};
use crate::data::quantity::format_bytes;
use crate::data::{Outcome, Parameters, Run, Setting, Value, duration};
use crate::operator::history::{Storage, kind_name, learnt_runs};
use crate::operator::{Policy, explain};
use crate::sizing::memory::{Basis, MemoryModel, importance};
use crate::sizing::pilot::nearest_to_last;

const NEAREST_SHOWN: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Explain {
    /// A pod or else a SizingProfile; write pod/NAME or profile/NAME to say which
    #[arg(value_name = "POD|PROFILE")]
    name: String,
    /// For a profile: a parameter of the run to size, where it differs from the latest run's; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE")]
    parameters: Vec<String>,
    /// For a profile with groupBy: the kind of run to size
    #[arg(long)]
    kind: Option<String>,
    /// How to print the explanation
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
    #[command(flatten)]
    place: Place,
}

#[derive(Debug, Serialize)]
struct Explanation<'a> {
    profile: String,
    setting: &'a Setting,
    /// The pod's `simsize.dev/why`.
    given: Option<String>,
    /// Absent while there is too little evidence.
    memory_bytes: Option<u64>,
    basis: String,
    peak_memory_bytes: Option<u64>,
    peak_memory_bytes_low: Option<u64>,
    peak_memory_bytes_high: Option<u64>,
    /// Each parameter's share of the influence on the peak.
    importance: Vec<(String, f64)>,
    nearest: Vec<&'a Run>,
}

impl Explain {
    pub async fn run(self) -> Result<()> {
        let client = self.place.client().await?;
        let (profile, pod) = self.find(&client).await?;
        let (name, policy) = (profile.name_any(), Policy::try_from(&profile.spec)?);
        let archive = Storage::new(Api::default_namespaced(client), &name).load().await?;
        // A pod is explained by the other runs, not by its own outcome.
        let others =
            archive.records().filter(|record| pod.as_ref().is_none_or(|(pod, _)| !explain::is_record_of(pod, record)));
        let runs = learnt_runs(&name, others.map(|record| record.run).collect(), policy.methods.has_kinds);
        let setting = match &pod {
            Some((_, setting)) => setting.clone(),
            None => self.setting(&runs).with_context(|| format!("cannot explain {name}"))?,
        };
        let runs = runs.into_iter().filter(|run| run.setting.kind == setting.kind).collect_vec();

        let size = MemoryModel::fit(&runs, policy.methods.memory).size(&setting, 0);
        let (memory_bytes, bound) = policy.within_own_bounds(size.bytes);
        let known =
            runs.iter().filter(|run| run.peak_memory_bytes.is_some() && run.outcome != Outcome::Failed).collect_vec();
        let points =
            known.iter().map(|run| &run.setting).chain([&setting]).map(|it| it.parameters.clone()).collect_vec();
        let explanation = Explanation {
            profile: name,
            setting: &setting,
            given: pod.and_then(|(pod, _)| pod.annotations().get(names::WHY).cloned()),
            memory_bytes: (size.basis != Basis::FirstGuess).then_some(memory_bytes),
            basis: format!("{}{}", size.basis, if size.basis == Basis::FirstGuess { "" } else { bound }),
            peak_memory_bytes: size.estimate.map(|peak| peak.value as u64),
            peak_memory_bytes_low: size.estimate.map(|peak| peak.low as u64),
            peak_memory_bytes_high: size.estimate.map(|peak| peak.high as u64),
            importance: importance(&runs).into_iter().map(|each| (each.name, each.share)).collect(),
            nearest: nearest_to_last(&points, NEAREST_SHOWN).into_iter().map(|index| known[index]).collect(),
        };
        self.output.print(|| explanation.text(), || &explanation)
    }

    async fn find(&self, client: &Client) -> Result<(SizingProfile, Option<(Pod, Setting)>)> {
        let (kind, name) = self.name.split_once('/').unwrap_or(("", &self.name));
        let (may_be_pod, may_be_profile) = match kind.to_ascii_lowercase().trim_end_matches('s') {
            "" => (true, true),
            "po" | "pod" => (true, false),
            "sp" | "profile" | "sizingprofile" | "sizingprofile.simsize.dev" => (false, true),
            _ => bail!("only a pod or a profile can be explained, not a {kind}"),
        };
        let name = &object_name(name)?;
        if may_be_pod && let Some(pod) = Api::<Pod>::default_namespaced(client.clone()).get_opt(name).await? {
            ensure!(
                self.parameters.is_empty() && self.kind.is_none(),
                "--set and --kind are for a profile, and {name} is a pod"
            );
            let (profile, setting) =
                explain::origin(client, &pod).await.with_context(|| format!("cannot explain pod {name}"))?;
            return Ok((profile, Some((pod, setting))));
        }
        let profile = if may_be_profile { Api::default_namespaced(client.clone()).get_opt(name).await? } else { None };
        let missing = || format!("namespace {} has no pod or SizingProfile {}", client.default_namespace(), self.name);
        Ok((profile.with_context(missing)?, None))
    }

    fn setting(&self, runs: &[Run]) -> Result<Setting> {
        let is_of_kind = |run: &&Run| self.kind.as_ref().is_none_or(|kind| kind_name(kind) == run.setting.kind);
        let mut setting = runs.iter().rfind(is_of_kind).context("it has no such runs yet")?.setting.clone();
        for parameter in &self.parameters {
            let (name, value) = parameter.split_once('=').context("--set takes NAME=VALUE")?;
            ensure!(runs.iter().any(|run| run.setting.parameters.contains_key(name)), "no run has a parameter {name}");
            setting.parameters.insert(name.to_owned(), Value::infer(value));
        }
        Ok(setting)
    }
}

impl Explanation<'_> {
    fn text(&self) -> String {
        let size = self.memory_bytes.map_or("unchanged".into(), format_bytes);
        let peak = [self.peak_memory_bytes, self.peak_memory_bytes_low, self.peak_memory_bytes_high];
        let peak = peak.into_iter().flatten().map(format_bytes).collect_tuple();
        let facts = [
            ("Profile", Some(self.profile.clone())),
            ("Kind", Some(self.setting.kind.clone()).filter(|kind| !kind.is_empty())),
            ("Parameters", Some(listed(&self.setting.parameters))),
            ("Given", self.given.clone()),
            ("Size today", Some(format!("{size}: {}", self.basis))),
            ("Expected peak", peak.map(|(value, low, high)| format!("{value}, and 95% of the time {low} to {high}"))),
        ];
        let facts = facts
            .into_iter()
            .filter_map(|(name, fact)| Some(format!("{:15}{}\n", format!("{name}:"), harmless(&fact?))));
        let values: BTreeMap<_, _> =
            self.setting.parameters.iter().map(|(name, value)| (name, value.to_string())).collect();
        let drivers = self.importance.iter().map(|(name, share)| {
            vec![name.clone(), values.get(name).cloned().unwrap_or_default(), format!("{:.0}%", share * 100.0)]
        });
        let nearest = self.nearest.iter().map(|run| {
            let peak = run.peak_memory_bytes.map(format_bytes).unwrap_or_default();
            let peak = if run.outcome == Outcome::Oom { format!("killed at {peak}") } else { peak };
            vec![listed(&run.setting.parameters), peak, run.runtime_seconds.map(duration::format).unwrap_or_default()]
        });
        let tables = [
            (!self.importance.is_empty()).then(|| render(&["PARAMETER", "VALUE", "INFLUENCE"], drivers)),
            (!self.nearest.is_empty()).then(|| render(&["NEAREST RUNS", "PEAK", "RUNTIME"], nearest)),
        ];
        [facts.collect()].into_iter().chain(tables.into_iter().flatten()).join("\n")
    }
}

fn listed(parameters: &Parameters) -> String {
    let listed = parameters.iter().map(|(name, value)| format!("{name}={value}")).join(" ");
    if listed.is_empty() { "none".into() } else { listed }
}
