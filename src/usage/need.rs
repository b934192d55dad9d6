//! What one container needed, from its cAdvisor samples.
//!
//! No single metric is the need: the working set counts file cache and misses spikes, RSS misses shared memory,
//! and the high-water mark counts all cache. So the need is the largest, over time, of usage less file cache and
//! of the high-water mark less the largest file cache so far.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::data::Run;
use crate::sizing::cpu;

const USAGE: &str = "container_memory_usage_bytes";
pub(super) const WORKING_SET: &str = "container_memory_working_set_bytes";
pub(super) const RSS: &str = "container_memory_rss";
const HIGH_WATER: &str = "container_memory_max_usage_bytes";
const ACTIVE_FILE: &str = "container_memory_total_active_file_bytes";
const INACTIVE_FILE: &str = "container_memory_total_inactive_file_bytes";
const KERNEL: &str = "container_memory_kernel_usage";
pub(super) const CPU: &str = "container_cpu_usage_seconds_total";
const PERIODS: &str = "container_cpu_cfs_periods_total";
const THROTTLED: &str = "container_cpu_cfs_throttled_periods_total";
const WAITING: &str = "container_pressure_cpu_waiting_seconds_total";

/// Every metric that is read.
pub(super) const METRICS: [&str; 11] =
    [USAGE, WORKING_SET, RSS, HIGH_WATER, ACTIVE_FILE, INACTIVE_FILE, KERNEL, CPU, PERIODS, THROTTLED, WAITING];

/// Those that a [`Moment`] is made of.
pub(super) const MOMENT_METRICS: [&str; 6] = [USAGE, WORKING_SET, ACTIVE_FILE, INACTIVE_FILE, KERNEL, CPU];

/// Metrics that serve one purpose.
pub struct Need {
    /// Their names.
    pub metrics: &'static [&'static str],
    /// Whether runs cannot be measured at all without them.
    pub is_vital: bool,
    /// What goes wrong without them.
    pub otherwise: &'static str,
}

/// What measuring needs. Kernel memory and CPU pressure only refine it, and many nodes have neither.
pub const NEEDS: [Need; 6] = [
    Need { metrics: &[WORKING_SET], is_vital: true, otherwise: "no memory is measured" },
    Need { metrics: &[CPU], is_vital: true, otherwise: "no CPU is measured" },
    Need { metrics: &[USAGE, RSS], is_vital: false, otherwise: "the working set stands in for a run's need" },
    Need { metrics: &[HIGH_WATER], is_vital: false, otherwise: "spikes between samples are unseen, so 10% is added" },
    Need { metrics: &[ACTIVE_FILE, INACTIVE_FILE], is_vital: false, otherwise: "file cache counts as need" },
    Need {
        metrics: &[PERIODS, THROTTLED],
        is_vital: false,
        otherwise: "throttling is unseen; they exist only while some container has a CPU limit",
    },
];

/// What a query for a running pod's latest sample derives, beside those metrics.
pub(super) const SAMPLED_AT: &str = "sampled_at";
pub(super) const IO_BYTES: &str = "io_bytes";
pub(super) const NETWORK_BYTES: &str = "network_bytes";

/// Stock clusters sample at least once a minute, so a longer silence before the end is an outage.
const LONGEST_UNSEEN_END_SECONDS: f64 = 120.0;
/// Without a high-water mark, whatever happens between samples is unseen.
const UNSEEN_SPIKE_MARGIN: f64 = 1.1;

/// One container's samples: by Unix second, then by metric.
pub(super) type Samples = BTreeMap<i64, BTreeMap<String, f64>>;

/// What the largest pod of a run used.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Usage {
    /// The most memory needed at once.
    pub peak_memory_bytes: u64,
    /// Cores in use, on average.
    pub cores: Option<f64>,
    /// The share of scheduling periods in which the CPU limit was reached.
    pub throttled_share: Option<f64>,
    /// The share of its runnable time that it spent waiting for a core.
    pub starved_share: Option<f64>,
}

/// A running container's latest sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    /// When it was taken.
    pub unix_seconds: f64,
    /// The memory needed then.
    pub memory_bytes: f64,
    /// Processor time so far.
    pub cpu_seconds: Option<f64>,
    /// Bytes read from and written to disks so far.
    pub io_bytes: Option<f64>,
    /// Bytes that its pod has sent and received so far.
    pub network_bytes: Option<f64>,
}

impl Moment {
    pub(super) fn new(value: impl Fn(&str) -> Option<f64>) -> Option<Self> {
        let (usage, cache) = usage_and_cache(&value);
        Some(Self {
            unix_seconds: value(SAMPLED_AT)?,
            memory_bytes: Some(usage - cache).filter(|&bytes| bytes > 0.0)?,
            cpu_seconds: value(CPU),
            io_bytes: value(IO_BYTES),
            network_bytes: value(NETWORK_BYTES),
        })
    }
}

impl Usage {
    /// Completes a run's record. No run can have needed more than its limit and lived.
    pub fn add_to(self, run: &mut Run) {
        run.peak_memory_bytes = Some(self.peak_memory_bytes.min(run.requested_memory_bytes.unwrap_or(u64::MAX)));
        let shares = [(cpu::THROTTLED_SHARE, self.throttled_share), (cpu::STARVED_SHARE, self.starved_share)];
        for (name, amount) in shares.into_iter().chain([(cpu::CORES, self.cores)]) {
            run.observed.extend(amount.map(|amount| (name.to_owned(), (amount * 1000.0).round() / 1000.0)));
        }
    }

    /// The larger of two pods' use, in each respect.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        let larger = |a: Option<f64>, b| a.into_iter().chain(b).reduce(f64::max);
        Self {
            peak_memory_bytes: self.peak_memory_bytes.max(other.peak_memory_bytes),
            cores: larger(self.cores, other.cores),
            throttled_share: larger(self.throttled_share, other.throttled_share),
            starved_share: larger(self.starved_share, other.starved_share),
        }
    }

    /// The use of a container that ran between two Unix seconds, or none when it was too thinly sampled to say.
    pub(super) fn from_samples(samples: &Samples, started: i64, finished: i64) -> Option<Self> {
        // The kubelet's other endpoint reuses the working set's name, with no cache figures to correct it by.
        let leading = if series(samples, USAGE).next().is_some() { USAGE } else { WORKING_SET };
        let times: Vec<i64> = series(samples, leading).filter(|&(_, bytes)| bytes > 0.0).map(|(at, _)| at).collect();
        let [_, .., last] = times[..] else { return None };
        if (finished - last) as f64 > LONGEST_UNSEEN_END_SECONDS.min((finished - started) as f64 / 2.0) {
            return None;
        }

        // The high-water mark remembers what happened in a gap. Without it, the peak may have been there.
        let longest_gap = [started].iter().chain(&times).tuple_windows().map(|(from, to)| to - from).max()?;
        if longest_gap as f64 > LONGEST_UNSEEN_END_SECONDS.max((finished - started) as f64 / 10.0)
            && !series(samples, HIGH_WATER).any(|(at, bytes)| at == last && bytes > 0.0)
        {
            return None;
        }

        let total = |metric| series(samples, metric).next_back();
        let share = |part: f64, whole: f64| (whole > 0.0).then(|| (part / whole).min(1.0));
        let cpu = total(CPU);
        Some(Self {
            peak_memory_bytes: peak(times.iter().filter_map(|at| samples.get(at))) as u64,
            cores: cpu.filter(|&(at, _)| at > started).map(|(at, seconds)| seconds / (at - started) as f64),
            throttled_share: total(THROTTLED).zip(total(PERIODS)).and_then(|(part, whole)| share(part.1, whole.1)),
            // Waiting is counted by the clock, however many threads wait.
            starved_share: total(WAITING)
                .zip(cpu)
                .and_then(|((at, waited), (_, ran))| share(waited, (waited + ran).min((at - started) as f64))),
        })
    }
}

fn series<'a>(samples: &'a Samples, metric: &'a str) -> impl DoubleEndedIterator<Item = (i64, f64)> {
    samples.iter().filter_map(move |(&at, values)| Some((at, *values.get(metric)?)))
}

fn usage_and_cache(value: impl Fn(&str) -> Option<f64>) -> (f64, f64) {
    // The working set is usage less the inactive cache.
    let by_working_set = value(WORKING_SET).map(|bytes| bytes + value(INACTIVE_FILE).unwrap_or_default());
    let usage = value(USAGE).or(by_working_set).unwrap_or_default();
    // Older kubelets show only the inactive cache, as what the working set leaves out. Less cache errs high.
    let inactive = value(INACTIVE_FILE).or(value(WORKING_SET).map(|working_set| usage - working_set));
    let files = inactive.unwrap_or_default().max(0.0) + value(ACTIVE_FILE).unwrap_or_default();
    (usage, with_records(files, value(KERNEL).unwrap_or_default()))
}

/// File cache with the kernel's records of it, which go when it does. Cgroup v1 tells only all of the kernel's memory,
/// and those records took up to 10 MiB for a file of 300.
pub fn with_records(file_bytes: f64, kernel_bytes: f64) -> f64 {
    file_bytes + kernel_bytes.min(file_bytes / 30.0)
}

fn peak<'a>(moments: impl Iterator<Item = &'a BTreeMap<String, f64>>) -> f64 {
    let (mut peak, mut largest_cache, mut sees_spikes) = (0.0_f64, 0.0_f64, false);
    for moment in moments {
        let value = |metric: &str| moment.get(metric).copied();
        let (usage, cache) = usage_and_cache(value);
        let high_water = value(HIGH_WATER).unwrap_or_default();
        largest_cache = largest_cache.max(cache);
        sees_spikes |= high_water > 0.0;
        peak = peak.max(usage - cache).max(high_water - largest_cache).max(value(RSS).unwrap_or_default());
    }
    if sees_spikes { peak } else { peak * UNSEEN_SPIKE_MARGIN }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(metrics: &[&str], moments: &[(i64, &[f64])]) -> Samples {
        let named = |values: &[f64]| metrics.iter().map(|&name| name.to_owned()).zip(values.iter().copied()).collect();
        moments.iter().map(|&(at, values)| (at, named(values))).collect()
    }

    fn peak_of(metrics: &[&str], early: &[f64], late: &[f64]) -> u64 {
        Usage::from_samples(&samples(metrics, &[(5, early), (18, late)]), 0, 20).unwrap().peak_memory_bytes
    }

    #[test]
    fn the_need_leaves_out_cache_but_not_spikes_or_shared_memory() {
        let metrics = [USAGE, RSS, HIGH_WATER, ACTIVE_FILE, INACTIVE_FILE];
        for (claim, early, late, need) in [
            ("a spike between samples", [1., 0., 1., 0., 0.], [1., 0., 121., 0., 0.], 121),
            ("a heap rereading a file", [341., 40., 341., 0., 300.], [341., 40., 341., 300., 0.], 41),
            ("shared memory", [151., 0., 152., 0., 0.], [151., 0., 152., 0., 0.], 152),
            ("cache up to the limit", [512., 200., 512., 300., 11.], [512., 200., 512., 311., 0.], 201),
            ("a spike before the cache grew", [1., 0., 200., 0., 0.], [301., 0., 301., 300., 0.], 200),
            ("a cache that has gone", [341., 40., 341., 300., 0.], [41., 40., 341., 0., 0.], 41),
        ] {
            assert_eq!(peak_of(&metrics, &early, &late), need, "{claim}");
        }
    }

    #[test]
    fn losing_any_metrics_of_a_run_never_makes_it_look_smaller() {
        let whole = [
            (USAGE, 341.),
            (WORKING_SET, 241.),
            (RSS, 10.),
            (HIGH_WATER, 341.),
            (ACTIVE_FILE, 200.),
            (INACTIVE_FILE, 100.),
        ];
        for kept in whole.into_iter().powerset() {
            let (metrics, values): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
            let usage = Usage::from_samples(&samples(&metrics, &[(5, &values), (18, &values)]), 0, 20);
            assert!(usage.is_none_or(|usage| usage.peak_memory_bytes >= 41), "{metrics:?}");
        }
    }

    #[test]
    fn only_as_much_kernel_memory_as_the_cache_explains_is_left_out() {
        let peak = |sample: [f64; 4]| peak_of(&[USAGE, HIGH_WATER, ACTIVE_FILE, KERNEL], &sample, &sample);
        assert_eq!([peak([349., 349., 300., 9.]), peak([390., 390., 300., 50.])], [40, 80]);
    }

    #[test]
    fn a_missing_metric_errs_high() {
        assert_eq!(peak_of(&[USAGE, WORKING_SET, HIGH_WATER], &[341., 241., 341.], &[341., 241., 341.]), 241);
        assert_eq!(peak_of(&[WORKING_SET], &[100.], &[200.]), 220);
        assert_eq!(peak_of(&[WORKING_SET, INACTIVE_FILE], &[300., 250.], &[300., 250.]), 330);
    }

    #[test]
    fn a_thinly_sampled_run_is_unmeasured_never_small() {
        for (claim, times, finished) in [
            ("no sample", &[][..], 20),
            ("one at start-up", &[1], 20),
            ("none in the second half", &[1, 8], 20),
            ("an outage before the end", &[10, 3000], 3600),
            ("an outage until just before it", &[3570, 3590], 3600),
        ] {
            let moments: Vec<_> = times.iter().map(|&at| (at, &[5.0][..])).collect();
            assert_eq!(Usage::from_samples(&samples(&[USAGE], &moments), 0, finished), None, "{claim}");
        }
    }

    #[test]
    fn cpu_use_comes_with_how_much_it_was_held_back() {
        let metrics = [USAGE, CPU, PERIODS, THROTTLED, WAITING];
        let seen = samples(&metrics, &[(5, &[1., 2., 50., 0., 0.]), (20, &[1., 10., 200., 50., 10.])]);
        let usage = Usage::from_samples(&seen, 0, 22).unwrap();
        assert_eq!((usage.cores, usage.throttled_share, usage.starved_share), (Some(0.5), Some(0.25), Some(0.5)));
        let eight_threads = samples(&[USAGE, CPU, WAITING], &[(5, &[1., 20., 2.5]), (20, &[1., 80., 10.])]);
        assert_eq!(Usage::from_samples(&eight_threads, 0, 22).unwrap().starved_share, Some(0.5));
    }
}
