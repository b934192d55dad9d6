//! Everything that is learnt from one profile's history.

use itertools::Itertools;

use crate::data::{Outcome, Run};
use crate::sizing::cpu::CpuModel;
use crate::sizing::memory::{self, MemoryModel};
use crate::sizing::runtime::{self, RuntimeModel};

/// How the models are fitted.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Methods {
    pub memory: memory::Policy,
    pub runtime: runtime::Method,
}

/// The models of one profile.
#[derive(Debug, Clone)]
pub struct Models {
    pub methods: Methods,
    pub memory: MemoryModel,
    pub runtime: RuntimeModel,
    pub cpu: CpuModel,
    /// The successful runs behind them.
    pub successes: usize,
}

/// The kind that is learnt together with a SimulationJob's runs, which have none: the only kind among the
/// imported runs, or else the profile's name.
pub fn own_kind(profile: &str, runs: &[Run]) -> String {
    let kinds = runs.iter().map(|run| run.setting.kind.as_str()).filter(|kind| !kind.is_empty());
    kinds.dedup().exactly_one().unwrap_or(profile).to_owned()
}

impl Models {
    /// Learns from a profile's runs.
    pub fn fit(profile: &str, mut runs: Vec<Run>, methods: Methods) -> Self {
        let kind = own_kind(profile, &runs);
        runs.retain(|run| run.is_of_kind(&kind));
        runs.iter_mut().for_each(|run| run.setting.kind.clear());
        runs.sort_by_key(|run| run.finished_at);

        let mut cpu = CpuModel::default();
        runs.iter().for_each(|run| cpu.observe(run));
        Self {
            methods,
            memory: MemoryModel::fit(&runs, methods.memory),
            runtime: RuntimeModel::fit(&runs, methods.runtime),
            cpu,
            successes: runs.iter().filter(|run| run.outcome == Outcome::Succeeded).count(),
        }
    }

    /// Learns from a run that has just been stored in place of `before`, if of anything.
    pub fn observe(&mut self, run: &Run, before: Option<&Run>) {
        if before.is_none() {
            self.runtime.observe(run);
            self.successes += usize::from(run.outcome == Outcome::Succeeded);
        }
        if before.is_none_or(|before| before.peak_memory_bytes != run.peak_memory_bytes) {
            self.memory.observe(run);
            self.cpu.observe(run);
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
