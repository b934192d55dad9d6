//! How much CPU to request for a run, from what recent runs used.

use std::collections::{BTreeMap, VecDeque};

use crate::data::{Outcome, Run, Setting};
use crate::learn::metrics::quantile;

/// The observation that holds the mean cores in use of a run's busiest pod.
pub const CORES: &str = "cpu_cores";
/// The observation that holds the share of scheduling periods in which the CPU limit was reached.
pub const THROTTLED_SHARE: &str = "throttled_share";
/// The observation that holds the share of runnable time spent waiting for a core.
pub const STARVED_SHARE: &str = "starved_share";

const RUNS_REMEMBERED: usize = 50;
const RUNS_NEEDED: usize = 3;
const COVERED_SHARE: f64 = 0.9;
const HEADROOM: f64 = 1.2;
/// Start-up alone throttles a few periods of any run.
const THROTTLED_ABOVE: f64 = 0.1;
/// A share that was rounded up to 1 would make any use infinite.
const MOST_STARVED: f64 = 0.999;
/// A run that uses all it asked for, or a little more, asked for the right amount.
const RAISE_ABOVE: f64 = 1.25;

/// The CPU demand of the latest runs of each kind.
#[derive(Debug, Clone, Default)]
pub struct CpuModel {
    recent: BTreeMap<String, VecDeque<Demand>>,
}

#[derive(Debug, Clone, Copy)]
struct Demand {
    /// Runs that are told of more cores start more threads, so only like runs are compared.
    offered: Option<f64>,
    used: f64,
    /// What it would have used had nothing held it back; infinite where that cannot be told.
    wanted: f64,
}

impl CpuModel {
    /// Learns from one more attempt.
    pub fn observe(&mut self, run: &Run) {
        let (Outcome::Succeeded, Some(&used)) = (run.outcome, run.observed.get(CORES)) else { return };
        let share = |name| run.observed.get(name).copied().unwrap_or_default();
        let starved = share(STARVED_SHARE).min(MOST_STARVED);
        let is_lower_bound = share(THROTTLED_SHARE) > THROTTLED_ABOVE;
        let wanted = if is_lower_bound { f64::INFINITY } else { used / (1.0 - starved) };
        let recent = self.recent.entry(run.setting.kind.clone()).or_default();
        recent.push_back(Demand { offered: run.setting.cpus, used, wanted });
        if recent.len() > RUNS_REMEMBERED {
            recent.pop_front();
        }
    }

    /// The cores to request in place of the template's `setting.cpus`, or none to keep those.
    pub fn request(&self, setting: &Setting) -> Option<f64> {
        let template = setting.cpus.unwrap_or_default();
        let recent = self.recent.get(&setting.kind)?;
        let alike = || recent.iter().filter(|demand| demand.offered == setting.cpus);
        if alike().count() < RUNS_NEEDED {
            return None;
        }
        // Only cores really used raise a request: a crowd of waiting threads could ask for more than any node has.
        let used = quantile(alike().map(|demand| demand.used), COVERED_SHARE)?;
        if used > template * RAISE_ABOVE {
            return Some(used * HEADROOM);
        }
        let wanted = quantile(alike().map(|demand| demand.wanted.min(template)), COVERED_SHARE)?;
        Some(wanted * HEADROOM).filter(|&request| request < template)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request_after(runs: usize, template: Option<f64>, observed: &[(&str, f64)]) -> Option<f64> {
        let setting = Setting { cpus: template, ..Setting::default() };
        let observed = observed.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let run = Run { setting: setting.clone(), observed, ..Run::default() };
        let mut model = CpuModel::default();
        (0..runs).for_each(|_| model.observe(&run));
        model.request(&setting).map(|cores| (cores * 1000.0).round() / 1000.0)
    }

    #[test]
    fn the_request_follows_use_that_was_not_held_back() {
        for (claim, runs, template, observed, request) in [
            ("two runs are no evidence", 2, Some(4.0), &[(CORES, 1.0)][..], None),
            ("idle cores are trimmed", 3, Some(4.0), &[(CORES, 1.0)], Some(1.2)),
            ("a right request stays", 3, Some(1.0), &[(CORES, 1.0)], None),
            ("too small a request is raised", 3, Some(0.1), &[(CORES, 1.0)], Some(1.2)),
            ("a missing request is added", 3, None, &[(CORES, 0.5)], Some(0.6)),
            ("throttled use trims nothing", 3, Some(4.0), &[(CORES, 1.0), (THROTTLED_SHARE, 0.5)], None),
            ("time spent waiting is demand", 3, Some(4.0), &[(CORES, 1.0), (STARVED_SHARE, 0.5)], Some(2.4)),
            ("a run that hardly got a core trims nothing", 3, Some(4.0), &[(CORES, 0.1), (STARVED_SHARE, 1.0)], None),
        ] {
            assert_eq!(request_after(runs, template, observed), request, "{claim}");
        }
    }
}
