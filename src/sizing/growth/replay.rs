//! Plays a recorded memory profile against a rule of growth, showing it only what a cluster's samples would.

use std::ops::RangeInclusive;

use rand::{Rng, RngExt};

use super::curve::{Curve, Point};
use super::{Sample, Trace};
use crate::data::{Run, Setting};

/// From a sample to the new limit's being in force.
const RESIZE_SECONDS: f64 = 3.0;

/// The time between samples.
#[derive(Debug, Clone)]
pub struct Sampling(RangeInclusive<f64>);

impl Sampling {
    /// A kubelet as it comes.
    pub const STOCK: Self = Self(10.0..=30.0);
    /// A kubelet whose housekeeping interval is a second.
    pub const FAST: Self = Self(1.0..=2.0);
}

/// A whole run's memory, and the moments at which it is sampled.
#[derive(Debug, Clone)]
pub struct Profile {
    /// What was known before it started.
    pub setting: Setting,
    memory: Curve,
    end: Point,
    samples: Vec<Sample>,
}

/// What became of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fate {
    /// Whether it stayed within its limit to its end.
    pub finished: bool,
    /// How often its limit was grown.
    pub resizes: usize,
    /// The last limit.
    pub limit_bytes: u64,
}

impl Profile {
    /// Joins `(seconds, bytes)` readings by straight lines. The first sample comes after a whole gap.
    pub fn new(setting: Setting, readings: &[(f64, f64)], sampling: &Sampling, random: &mut impl Rng) -> Option<Self> {
        let memory: Curve = readings.iter().map(|&(seconds, bytes)| Point { seconds, bytes }).collect();
        let end = memory.last()?;
        let moments =
            std::iter::successors(Some(0.0), |seconds| Some(seconds + random.random_range(sampling.0.clone())));
        let sample = |seconds| Sample { seconds, memory_bytes: memory.at(seconds), ..Sample::default() };
        let samples = moments.skip(1).take_while(|&seconds| seconds <= end.seconds).map(sample).collect();
        Some(Self { setting, memory, end, samples })
    }

    /// The most that it needs.
    pub fn peak_bytes(&self) -> f64 {
        self.end.bytes
    }

    /// Runs it from a first limit, asking `rule` for a larger one after each sample.
    pub fn play(&self, limit_bytes: u64, mut rule: impl FnMut(&Trace, u64) -> Option<u64>) -> Fate {
        let mut fate = Fate { finished: false, resizes: 0, limit_bytes };
        let mut trace = Trace::default();
        for &sample in &self.samples {
            if self.memory.at(sample.seconds + RESIZE_SECONDS) > fate.limit_bytes as f64 {
                return fate;
            }
            trace.push(sample);
            if let Some(limit_bytes) = rule(&trace, fate.limit_bytes) {
                fate = Fate { resizes: fate.resizes + 1, limit_bytes, ..fate };
            }
        }
        Fate { finished: self.end.bytes <= fate.limit_bytes as f64, ..fate }
    }

    /// Its record once it has succeeded. The peak is the true one, which the kernel's high-water mark gives.
    pub fn record(&self) -> Run {
        let mut trace = Trace::default();
        self.samples.iter().for_each(|&sample| trace.push(sample));
        Run {
            setting: self.setting.clone(),
            peak_memory_bytes: Some(self.end.bytes as u64),
            runtime_seconds: Some(self.end.seconds),
            observed: trace.landmarks(),
            ..Run::default()
        }
    }
}
