//! Everything that is learnt from one profile's history.

use std::sync::Arc;

use itertools::Itertools;

use super::{Change, Record};
use crate::data::{Outcome, Run};
use crate::sizing::cpu::CpuModel;
use crate::sizing::growth::MidRunModel;
use crate::sizing::memory::{self, MemoryModel};
use crate::sizing::runtime::{self, RuntimeModel};

const LONGEST_KIND: usize = 200;

/// How the models are fitted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Methods {
    /// For memory.
    pub memory: memory::Policy,
    /// For runtime. Absent where only sizes are wanted, as that model is by far the largest.
    pub runtime: Option<runtime::Method>,
    /// Whether the profile adopts pods of several kinds.
    pub has_kinds: bool,
}

impl Default for Methods {
    fn default() -> Self {
        Self { memory: memory::Policy::default(), runtime: Some(runtime::Method::default()), has_kinds: false }
    }
}

/// The models of one profile.
#[derive(Debug, Clone)]
pub struct Models {
    methods: Methods,
    /// A run's peak, before it starts.
    pub memory: MemoryModel,
    /// Its runtime.
    pub runtime: RuntimeModel,
    /// Its CPU request.
    pub cpu: CpuModel,
    /// Its peak, once it runs.
    pub mid_run: Arc<MidRunModel>,
    /// The successful runs behind them.
    pub successes: usize,
}

/// The kind that is learnt together with the runs that have none, such as a SimulationJob's: the only kind among
/// the imported runs, or else the profile's name.
pub fn own_kind(profile: &str, runs: &[Run]) -> String {
    let kinds = runs.iter().map(|run| run.setting.kind.as_str()).filter(|kind| !kind.is_empty());
    kinds.dedup().exactly_one().unwrap_or(profile).to_owned()
}

/// A kind as a label would spell it, so that a process in a Nextflow trace is the same as in its pods' labels.
pub fn kind_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c)).filter(|word| !word.is_empty());
    words.collect_vec().join("_").chars().take(LONGEST_KIND).collect()
}

/// A profile's runs as its models see them, oldest first.
pub fn learnt_runs(profile: &str, mut runs: Vec<Run>, has_kinds: bool) -> Vec<Run> {
    if has_kinds {
        runs.iter_mut().for_each(|run| run.setting.kind = kind_name(&run.setting.kind));
    } else {
        let kind = own_kind(profile, &runs);
        runs.retain(|run| run.is_of_kind(&kind));
        runs.iter_mut().for_each(|run| run.setting.kind.clear());
    }
    runs.sort_by_key(|run| run.finished_at);
    runs
}

impl Models {
    /// Learns from a profile's runs.
    pub fn fit(profile: &str, runs: Vec<Run>, methods: Methods) -> Self {
        let runs = learnt_runs(profile, runs, methods.has_kinds);
        let (mut cpu, mut mid_run) = (CpuModel::default(), MidRunModel::default());
        for run in &runs {
            cpu.observe(run);
            mid_run.observe(run);
        }
        let timed = if methods.runtime.is_some() { &runs[..] } else { &[] };
        Self {
            methods,
            memory: MemoryModel::fit(&runs, methods.memory),
            runtime: RuntimeModel::fit(timed, methods.runtime.unwrap_or_default()),
            cpu,
            mid_run: Arc::new(mid_run),
            successes: runs.iter().filter(|run| run.outcome == Outcome::Succeeded).count(),
        }
    }

    /// Learns from a run that has just been stored.
    pub(super) fn observe(&mut self, Change { record: Record { run, .. }, before }: &Change) {
        if before.is_none() {
            if self.methods.runtime.is_some() {
                self.runtime.observe(run);
            }
            self.successes += usize::from(run.outcome == Outcome::Succeeded);
        }
        if before.as_ref().is_none_or(|before| before.run.peak_memory_bytes != run.peak_memory_bytes) {
            self.memory.observe(run);
            self.cpu.observe(run);
            Arc::make_mut(&mut self.mid_run).observe(run);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Setting;

    fn learnt_from(kinds: &[&str]) -> usize {
        let run =
            |kind: &&str| Run { setting: Setting { kind: (*kind).into(), ..Setting::default() }, ..Run::default() };
        Models::fit("melt", kinds.iter().map(run).collect(), Methods::default()).successes
    }

    #[test]
    fn imported_runs_count_only_when_their_kind_can_only_be_this_one() {
        assert_eq!(learnt_from(&["", "lmp", "lmp"]), 3);
        assert_eq!(learnt_from(&["", "align", "MELT", "align"]), 2);
        assert_eq!(learnt_from(&["align", "sort"]), 0);
    }
}
