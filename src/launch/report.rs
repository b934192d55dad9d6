//! What the launcher measured, as one line of a container's termination message.
//!
//! ```text
//! simsize-report runtime_seconds=2.5 peak_memory_bytes=126353408 oom_killed=1 observed_rollbacks=12
//! ```

use std::collections::BTreeMap;
use std::fmt;

const PREFIX: &str = "simsize-report ";
const OBSERVED: &str = "observed_";

/// What one pod used. A measurement is absent where the kernel does not offer it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// The most memory held at once, without the file cache that the kernel could have taken back.
    pub peak_memory_bytes: Option<u64>,
    /// Processor time, over all cores.
    pub cpu_seconds: Option<f64>,
    /// Wall-clock time, without the wait for other ranks.
    pub runtime_seconds: f64,
    /// The share of scheduling periods in which the CPU limit was reached.
    pub throttled_share: Option<f64>,
    /// The share of its runnable time that the run spent waiting for a core.
    pub starved_share: Option<f64>,
    /// The kernel killed a process in the container for memory, whatever the exit code says.
    pub oom_killed: bool,
    /// The ranks never all met, so the command did not run.
    pub start_failed: bool,
    /// It was told to stop before it had ended, so even an exit code of 0 may not mean that its work was done.
    pub terminated: bool,
    /// The simulator's own numbers, all finite.
    pub observed: BTreeMap<String, f64>,
}

impl Report {
    /// The report in a termination message, if it holds a well-formed one.
    ///
    /// It is the first line, or near the end when the kubelet made the message from the container's log.
    pub fn from_termination_message(message: &str) -> Option<Self> {
        let mut lines = message.lines();
        lines.next().into_iter().chain(lines.rev()).find_map(Self::from_line)
    }

    fn from_line(line: &str) -> Option<Self> {
        let fields = line.strip_prefix(PREFIX)?.split(' ').map(name_and_number).collect::<Option<BTreeMap<_, _>>>()?;
        let amount = |name| fields.get(name).copied().filter(|amount| *amount >= 0.0);
        let share = |name| amount(name).filter(|share| *share <= 1.0);
        Some(Self {
            peak_memory_bytes: amount("peak_memory_bytes").map(|bytes| bytes as u64),
            cpu_seconds: amount("cpu_seconds"),
            runtime_seconds: amount("runtime_seconds")?,
            throttled_share: share("throttled_share"),
            starved_share: share("starved_share"),
            oom_killed: fields.contains_key("oom_killed"),
            start_failed: fields.contains_key("start_failed"),
            terminated: fields.contains_key("terminated"),
            observed: fields
                .iter()
                .filter_map(|(name, number)| Some((name.strip_prefix(OBSERVED)?.to_owned(), *number)))
                .collect(),
        })
    }
}

/// Splits `name=number`, where the number is finite.
pub(super) fn name_and_number(field: &str) -> Option<(&str, f64)> {
    let (name, number) = field.split_once('=')?;
    Some((name.trim(), number.trim().parse().ok().filter(|number: &f64| number.is_finite())?))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}runtime_seconds={:.3}", self.runtime_seconds)?;
        if let Some(bytes) = self.peak_memory_bytes {
            write!(f, " peak_memory_bytes={bytes}")?;
        }
        for (name, amount) in [
            ("cpu_seconds", self.cpu_seconds),
            ("throttled_share", self.throttled_share),
            ("starved_share", self.starved_share),
        ] {
            if let Some(amount) = amount {
                write!(f, " {name}={amount:.3}")?;
            }
        }
        let flags =
            [("oom_killed", self.oom_killed), ("start_failed", self.start_failed), ("terminated", self.terminated)];
        for (name, is_set) in flags {
            if is_set {
                write!(f, " {name}=1")?;
            }
        }
        // Unlike `Display`, `Debug` gives a huge or tiny number an exponent, which keeps the line short.
        self.observed.iter().try_for_each(|(name, number)| write!(f, " {OBSERVED}{name}={number:?}"))
    }
}
