//! Measures a run from inside its container. Whatever the kernel does not offer is left out, and the run goes on.

mod cgroup;
mod mounts;
mod peak;
mod starvation;

use std::path::Path;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use super::Report;
use cgroup::{Cgroup, CpuCounters};
use peak::Peak;
use starvation::Starvation;

/// The kernel's high-water mark covers the time between samples. They are needed to tell file cache from need.
const MEMORY_INTERVAL: Duration = Duration::from_millis(25);
const THREADS_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Meter {
    cgroup: Cgroup,
    started: Instant,
    cpu_at_start: CpuCounters,
    oom_kills_at_start: Option<u64>,
    oom_killed: bool,
    peak: Peak,
    starvation: Starvation,
    memory_pace: Pace,
    threads_pace: Pace,
    reaping_pace: Pace,
}

impl Meter {
    pub fn start(procfs: &Path) -> Self {
        let cgroup = Cgroup::of_this_process(procfs);
        Self {
            cpu_at_start: cgroup.cpu(),
            oom_kills_at_start: cgroup.oom_kills(),
            oom_killed: false,
            peak: Peak::default(),
            starvation: Starvation::start(procfs, cgroup.threads()),
            memory_pace: Pace::new(MEMORY_INTERVAL),
            threads_pace: Pace::new(THREADS_INTERVAL),
            reaping_pace: Pace::new(THREADS_INTERVAL),
            cgroup,
            started: Instant::now(),
        }
    }

    pub fn time_to_next_sample(&self) -> Duration {
        self.memory_pace.due.saturating_duration_since(Instant::now())
    }

    pub fn sample_when_due(&mut self) {
        self.memory_pace = self.memory_pace.when_due(|| self.sample_memory());
        self.threads_pace = self.threads_pace.when_due(|| self.starvation.sample(self.cgroup.threads()));
    }

    /// Reads the scheduler's counts for a process that has ended, which go when it is reaped.
    pub fn before_reaping(&mut self) {
        self.reaping_pace = self.reaping_pace.when_due(|| self.starvation.sample_known_threads());
    }

    pub fn saw_oom_kill(&self) -> bool {
        self.oom_killed
    }

    pub fn finish(mut self) -> Report {
        let runtime_seconds = self.started.elapsed().as_secs_f64();
        self.sample_memory();
        let cpu = self.cgroup.cpu();
        let growth =
            |counter: fn(&CpuCounters) -> Option<u64>| counter(&cpu)?.checked_sub(counter(&self.cpu_at_start)?);
        Report {
            runtime_seconds,
            peak_memory_bytes: self.peak.bytes(),
            cpu_seconds: growth(|cpu| cpu.nanoseconds)
                .map(|nanoseconds| Duration::from_nanos(nanoseconds).as_secs_f64()),
            throttled_share: growth(|cpu| cpu.throttled_periods)
                .zip(growth(|cpu| cpu.periods))
                .and_then(|(throttled, all)| share(throttled, all)),
            starved_share: self.starvation.share(),
            oom_killed: self.oom_killed,
            ..Report::default()
        }
    }

    fn sample_memory(&mut self) {
        if let Some(memory) = self.cgroup.memory() {
            self.peak.observe(memory);
        }
        self.oom_killed |= self.oom_kills_at_start.zip(self.cgroup.oom_kills()).is_some_and(|(then, now)| now > then);
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| (part as f64 / whole as f64).min(1.0))
}

/// When to take a kind of sample next: at its interval, or later where sampling is dear, as with thousands of threads.
#[derive(Clone, Copy)]
struct Pace {
    interval: Duration,
    due: Instant,
}

impl Pace {
    /// Keeps each kind of sample under 0.4% of a core.
    const REST_TO_WORK: u32 = 250;

    fn new(interval: Duration) -> Self {
        Self { interval, due: Instant::now() }
    }

    fn when_due(self, sample: impl FnOnce()) -> Self {
        if Instant::now() < self.due {
            return self;
        }
        let before = own_cpu_time();
        sample();
        let cost = own_cpu_time().saturating_sub(before);
        Self { due: Instant::now() + self.interval.max(cost * Self::REST_TO_WORK), ..self }
    }
}

fn own_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
