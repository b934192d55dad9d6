//! One try at a run, and what earlier tries have shown.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::operator::resources::Resources;

/// An attempt that has been decided on. With the job's spec, it says all that its Job is made from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The run's number, from 0.
    pub run: u32,
    /// The run's attempts, this one included.
    pub tries: Tries,
    /// What each pod's sized container is given.
    pub resources: Resources,
    /// Cores a pod, as chosen or as in the template. Unlike the request, this is not trimmed to measured use.
    pub cpus: Option<f64>,
    /// Pods a run.
    pub ranks: u32,
    /// The name of the sized container.
    pub container: String,
    /// Its image.
    pub image: Option<String>,
    /// The peak that was expected.
    pub predicted_peak_bytes: Option<u64>,
    /// The runtime that was expected.
    pub predicted_seconds: Option<f64>,
    /// Why it has its size, for people to read.
    pub why: String,
    /// A digest of the parts of the spec that its pods were made from.
    pub blueprint: String,
    /// When it was decided on.
    pub created_at: Timestamp,
}

impl Attempt {
    /// The attempt's number, from 1.
    pub fn number(&self) -> u32 {
        self.tries.attempts
    }

    /// The cores that the simulator is told of.
    pub(super) fn whole_cpus(&self) -> u32 {
        self.cpus.map_or(1, |cpus| cpus.ceil() as u32).max(1)
    }
}

/// A run's attempts so far. Each way to end has a cap of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tries {
    /// All of them.
    pub attempts: u32,
    /// Those that failed by themselves.
    pub failures: u32,
    /// Those killed for memory.
    pub oom_kills: u32,
    /// Those ended from outside.
    pub disruptions: u32,
}

/// A run that waits for another attempt.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    /// Its attempts so far.
    pub tries: Tries,
    /// How to size the next.
    pub resize: Resize,
    /// The cores and ranks to keep, since memory learnt for one shape does not hold for another.
    pub shape: Option<(u32, u32)>,
    /// When it may start.
    pub not_before: Timestamp,
    /// It could not start, so it lets the runs that have not been tried go first.
    pub goes_last: bool,
}

/// How the memory of a run's next attempt follows from its last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resize {
    /// As for a first attempt.
    #[default]
    Afresh,
    /// These bytes again: the last attempt did not end for its size.
    Keep(u64),
    /// More than these bytes, at which it was killed.
    Above(u64),
    /// These bytes, and no less than the template: a failed allocation looks like any other failure.
    Cautious(u64),
}
