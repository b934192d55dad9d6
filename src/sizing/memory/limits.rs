//! What the limits that runs were given say about their need: kills set floors, and successes a ceiling.

use std::collections::VecDeque;
use std::sync::Arc;

use super::predictor::Forecast;
use crate::data::Setting;

/// The most settings whose kills are remembered. The oldest are forgotten first.
const MAX_KILLS: usize = 256;

/// A floor is lifted once this many runs of its setting in a row have needed less.
const RUNS_TO_FORGIVE: u32 = 50;

/// A floor lies this far above the peak that was measured after a kill.
const MEASURED_MARGIN: f64 = 1.05;

/// A peak may pass the ceiling by this factor and these bytes, as what is asked for is rounded up and given slack.
const ROUNDING: f64 = 1.1;
const SLACK_BYTES: f64 = (32 << 20) as f64;

/// How much is known of a need, once it has proved greater than a limit.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Need {
    /// With the size of the retry.
    Unknown(f64),
    AtMost(f64),
    Measured(f64),
}

#[derive(Debug, Clone)]
struct Kill {
    setting: Arc<Setting>,
    at_bytes: f64,
    need: Need,
    smaller_runs: u32,
    /// The forecast that led to the kill, until the peak is known and it can be scored.
    forecast: Option<Forecast>,
}

impl Kill {
    fn floor(&self) -> f64 {
        match self.need {
            Need::Unknown(bytes) | Need::AtMost(bytes) => bytes,
            Need::Measured(peak) => MEASURED_MARGIN * peak.max(self.at_bytes),
        }
    }
}

/// Whether two settings describe the same work. The image may differ, and cores that are not known match any.
fn same_work(a: &Setting, b: &Setting) -> bool {
    a.parameters == b.parameters && a.ranks == b.ranks && a.cpus.zip(b.cpus).is_none_or(|(a, b)| a == b)
}

#[derive(Debug, Clone, Default)]
pub(super) struct Limits {
    kills: VecDeque<Kill>,
    /// The first limit that was enough for a run, and that no run has outgrown since.
    ceiling: Option<f64>,
    /// The most that a run is known to have needed.
    outgrown: f64,
}

impl Limits {
    pub(super) fn killed(
        &mut self,
        setting: &Arc<Setting>,
        at_bytes: f64,
        retry_bytes: f64,
        forecast: Option<Forecast>,
    ) {
        self.ceiling.take_if(|ceiling| ROUNDING * at_bytes >= *ceiling);
        self.outgrown = self.outgrown.max(at_bytes);
        let fresh =
            Kill { setting: setting.clone(), at_bytes, need: Need::Unknown(retry_bytes), smaller_runs: 0, forecast };
        match self.kills.iter_mut().find(|kill| same_work(&kill.setting, setting)) {
            Some(kill) if kill.at_bytes < at_bytes => *kill = Kill { forecast: kill.forecast.or(forecast), ..fresh },
            Some(_) => {}
            None => self.kills.push_back(fresh),
        }
        if self.kills.len() > MAX_KILLS {
            self.kills.pop_front();
        }
    }

    /// Notes a success, and gives the forecast that led to a kill of its setting if the peak now settles that.
    pub(super) fn succeeded(&mut self, setting: &Setting, given: Option<f64>, peak: Option<f64>) -> Option<Forecast> {
        // In history from elsewhere a request need not have been a limit.
        let overflowed = given.zip(peak).is_some_and(|(given, peak)| peak > given);
        self.ceiling
            .take_if(|ceiling| peak > Some(if overflowed { *ceiling } else { ROUNDING * *ceiling + SLACK_BYTES }));
        self.outgrown = self.outgrown.max(peak.unwrap_or(0.0));
        self.ceiling = self.ceiling.or(given.filter(|&given| given >= self.outgrown));
        let position = self.kills.iter().position(|kill| same_work(&kill.setting, setting))?;
        let kill = &mut self.kills[position];
        match (kill.need, peak, given) {
            (Need::Measured(_), Some(peak), _) if peak > kill.at_bytes => kill.smaller_runs = 0,
            (Need::Measured(_), Some(_), _) => kill.smaller_runs += 1,
            (_, Some(peak), _) => kill.need = Need::Measured(peak),
            (Need::Unknown(_), None, Some(given)) if given > kill.at_bytes => kill.need = Need::AtMost(given),
            _ => {}
        }
        let forecast = kill.forecast.take_if(|_| peak.is_some());
        if kill.smaller_runs >= RUNS_TO_FORGIVE {
            self.kills.remove(position);
        }
        forecast
    }

    /// The least that this setting may get, where it has been killed.
    pub(super) fn floor(&self, setting: &Setting) -> Option<f64> {
        self.kill_of(setting).map(Kill::floor)
    }

    /// Whether this setting was killed at less than these bytes, and has not succeeded since.
    pub(super) fn failed_below(&self, setting: &Setting, bytes: f64) -> bool {
        self.kill_of(setting).is_some_and(|kill| matches!(kill.need, Need::Unknown(_)) && kill.at_bytes < bytes)
    }

    fn kill_of(&self, setting: &Setting) -> Option<&Kill> {
        self.kills.iter().find(|kill| same_work(&kill.setting, setting))
    }

    /// The highest floor of any setting.
    pub(super) fn highest_floor(&self) -> Option<f64> {
        self.kills.iter().map(Kill::floor).reduce(f64::max)
    }

    /// The settings that were killed and not measured since: each with its floor.
    pub(super) fn unmeasured(&self) -> impl Iterator<Item = (&Setting, f64)> {
        let open = self.kills.iter().filter(|kill| !matches!(kill.need, Need::Measured(_)));
        open.map(|kill| (&*kill.setting, kill.floor()))
    }

    /// A limit that has always been enough. A margin alone never passes it, or a heap that fills whatever it is
    /// given would be given more each time.
    pub(super) fn ceiling(&self) -> Option<f64> {
        self.ceiling
    }
}
