//! How long the run's threads waited for a core, from the scheduler's counts for each thread.
//!
//! Cgroup v1 has no such count, and v2's `cpu.pressure` is a share of wall-clock time, however many threads wait.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// In nanoseconds.
#[derive(Clone, Copy, Default)]
struct Times {
    running: u64,
    waiting: u64,
}

pub(super) struct Starvation {
    procfs: PathBuf,
    /// The threads that were there before the run, which are the launcher's own.
    earlier: BTreeSet<u32>,
    last_seen: BTreeMap<u32, Times>,
    total: Times,
}

impl Starvation {
    pub fn start(procfs: &Path, earlier: Vec<u32>) -> Self {
        let earlier = earlier.into_iter().collect();
        Self { procfs: procfs.to_owned(), earlier, last_seen: BTreeMap::new(), total: Times::default() }
    }

    pub fn sample(&mut self, threads: Vec<u32>) {
        let seen: BTreeMap<_, _> = threads
            .into_iter()
            .filter(|thread| !self.earlier.contains(thread))
            .filter_map(|thread| Some((thread, self.times(thread)?)))
            .collect();
        for (thread, now) in &seen {
            let before = self.last_seen.get(thread).copied().unwrap_or_default();
            self.total.running = self.total.running.saturating_add(now.running.saturating_sub(before.running));
            self.total.waiting = self.total.waiting.saturating_add(now.waiting.saturating_sub(before.waiting));
        }
        self.last_seen = seen;
    }

    /// A cgroup no longer lists a process that has ended, but procfs has it until it is reaped.
    pub fn sample_known_threads(&mut self) {
        self.sample(self.last_seen.keys().copied().collect());
    }

    /// Waiting, as a share of waiting and running.
    pub fn share(&self) -> Option<f64> {
        super::share(self.total.waiting, self.total.waiting.saturating_add(self.total.running))
    }

    fn times(&self, thread: u32) -> Option<Times> {
        let text = fs::read_to_string(self.procfs.join(format!("{thread}/schedstat"))).ok()?;
        let mut numbers = text.split(' ').map(|number| number.parse().ok());
        Some(Times { running: numbers.next()??, waiting: numbers.next()?? })
    }
}
