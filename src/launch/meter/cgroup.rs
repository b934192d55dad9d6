//! Reads the container's cgroup, of either version.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::mounts::Mounts;
use super::peak::Memory;
use crate::usage::with_records;

/// Where a number is: in a file of its own, or after one of the keys of a file, summed over the keys.
struct Counter {
    /// It stays open, to keep samples cheap.
    file: Option<File>,
    keys: &'static [&'static str],
}

impl Counter {
    fn open(folder: Option<&Path>, name: &str, keys: &'static [&'static str]) -> Self {
        Self { file: folder.and_then(|folder| File::open(folder.join(name)).ok()), keys }
    }

    fn read(&self) -> Option<u64> {
        let mut buffer = [0; 8192];
        let length = self.file.as_ref()?.read_at(&mut buffer, 0).ok()?;
        let text = str::from_utf8(buffer.get(..length)?).ok()?;
        if self.keys.is_empty() {
            return text.trim().parse().ok();
        }
        self.keys.iter().try_fold(0u64, |sum, key| {
            let number = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '))?;
            sum.checked_add(number.parse().ok()?)
        })
    }
}

pub(super) struct CpuCounters {
    pub nanoseconds: Option<u64>,
    pub periods: Option<u64>,
    pub throttled_periods: Option<u64>,
}

pub(super) struct Cgroup {
    usage: Counter,
    high_water: Counter,
    /// The kernel's lists of file pages, which leave out shared memory and tmpfs.
    /// Version 2 adds the kernel's records of those files.
    file_cache: Counter,
    /// Version 1 tells only all of the kernel's memory.
    kernel: Counter,
    oom_kills: Counter,
    cpu_time: Counter,
    nanoseconds_a_unit: u64,
    periods: Counter,
    throttled_periods: Counter,
    threads: Option<PathBuf>,
}

impl Cgroup {
    pub fn of_this_process(procfs: &Path) -> Self {
        let read = |name| String::from_utf8_lossy(&fs::read(procfs.join(name)).unwrap_or_default()).into_owned();
        let mounts = Mounts { memberships: read("self/cgroup"), mountinfo: read("self/mountinfo") };
        match mounts.v1("memory") {
            Some(memory) => Self::v1(&memory, mounts.v1("cpu").as_deref(), mounts.v1("cpuacct").as_deref()),
            None => Self::v2(mounts.v2().as_deref()),
        }
    }

    fn v1(memory: &Path, cpu: Option<&Path>, cpuacct: Option<&Path>) -> Self {
        Self {
            usage: Counter::open(Some(memory), "memory.usage_in_bytes", &[]),
            high_water: Counter::open(Some(memory), "memory.max_usage_in_bytes", &[]),
            file_cache: Counter::open(Some(memory), "memory.stat", &["total_active_file", "total_inactive_file"]),
            kernel: Counter::open(Some(memory), "memory.kmem.usage_in_bytes", &[]),
            oom_kills: Counter::open(Some(memory), "memory.oom_control", &["oom_kill"]),
            cpu_time: Counter::open(cpuacct, "cpuacct.usage", &[]),
            nanoseconds_a_unit: 1,
            periods: Counter::open(cpu, "cpu.stat", &["nr_periods"]),
            throttled_periods: Counter::open(cpu, "cpu.stat", &["nr_throttled"]),
            threads: Some(memory.join("tasks")),
        }
    }

    fn v2(folder: Option<&Path>) -> Self {
        Self {
            usage: Counter::open(folder, "memory.current", &[]),
            high_water: Counter::open(folder, "memory.peak", &[]),
            file_cache: Counter::open(folder, "memory.stat", &["active_file", "inactive_file", "slab_reclaimable"]),
            kernel: Counter::open(None, "", &[]),
            oom_kills: Counter::open(folder, "memory.events", &["oom_kill"]),
            cpu_time: Counter::open(folder, "cpu.stat", &["usage_usec"]),
            nanoseconds_a_unit: 1000,
            periods: Counter::open(folder, "cpu.stat", &["nr_periods"]),
            throttled_periods: Counter::open(folder, "cpu.stat", &["nr_throttled"]),
            threads: folder.map(|folder| folder.join("cgroup.threads")),
        }
    }

    /// The files cannot be read at one instant, and this order keeps cache that comes or goes meanwhile from looking
    /// like need.
    pub fn memory(&self) -> Option<Memory> {
        let high_water = self.high_water.read();
        let usage_before = self.usage.read()?;
        let [files, kernel] = [&self.file_cache, &self.kernel].map(|counter| counter.read().unwrap_or(0) as f64);
        let file_cache = with_records(files, kernel) as u64;
        Some(Memory { usage: usage_before.min(self.usage.read()?), high_water, file_cache })
    }

    pub fn oom_kills(&self) -> Option<u64> {
        self.oom_kills.read()
    }

    pub fn cpu(&self) -> CpuCounters {
        CpuCounters {
            nanoseconds: self.cpu_time.read().and_then(|time| time.checked_mul(self.nanoseconds_a_unit)),
            periods: self.periods.read(),
            throttled_periods: self.throttled_periods.read(),
        }
    }

    /// The ids of the threads in the container.
    pub fn threads(&self) -> Vec<u32> {
        let text = self.threads.as_ref().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        text.lines().filter_map(|line| line.parse().ok()).collect()
    }
}
