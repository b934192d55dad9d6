//! What one run has used so far, and the landmarks that keep its outline once it has ended.

use std::collections::BTreeMap;

use super::cores::CpuUse;
use super::curve::{Curve, Point, is_amount};

const POINTS_KEPT: usize = 64;
/// The newest points are kept as they came, since they show how often samples arrive.
pub(super) const NEWEST_KEPT: usize = 8;
/// Enough for a ramp, a plateau and a late jump.
const LANDMARK_POINTS: usize = 5;

/// Rates are taken at this age in every run, so that a running one compares with those that have ended.
const RATES_AT_SECONDS: f64 = 30.0;
const RATE_NAMES: [&str; 3] = ["early_cpu_cores", "early_io_bytes_per_second", "early_network_bytes_per_second"];

/// CPU, I/O and network use a second, early in a run.
pub(super) type Rates = [Option<f64>; 3];

/// One reading of a running container.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sample {
    /// Time since the container started.
    pub seconds: f64,
    /// Its need so far, without file cache.
    pub memory_bytes: f64,
    /// CPU time since it started.
    pub cpu_seconds: Option<f64>,
    /// Bytes read and written since it started.
    pub io_bytes: Option<f64>,
    /// Bytes sent and received since it started.
    pub network_bytes: Option<f64>,
}

/// One run's samples, in bounded memory however long it runs.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub(super) memory: Curve,
    pub(super) rates: Rates,
    pub(super) cpu: CpuUse,
}

impl Trace {
    /// Adds a sample, unless it is no newer than the last, or its time or memory is negative or not finite.
    pub fn push(&mut self, sample: Sample) {
        let is_early = self.memory.last().is_none_or(|last| last.seconds < RATES_AT_SECONDS);
        if !self.memory.push(Point { seconds: sample.seconds, bytes: sample.memory_bytes }) {
            return;
        }
        self.memory.simplify(POINTS_KEPT, NEWEST_KEPT);
        let totals @ [cpu_seconds, ..] = [sample.cpu_seconds, sample.io_bytes, sample.network_bytes]
            .map(|total| total.filter(|&total| is_amount(total)));
        if is_early && sample.seconds >= RATES_AT_SECONDS {
            self.rates = totals.map(|total| Some(total? / sample.seconds));
        }
        if let Some(cpu_seconds) = cpu_seconds {
            self.cpu.push(sample.seconds, cpu_seconds);
        }
    }

    /// The most memory in any sample so far.
    pub fn peak_bytes(&self) -> Option<f64> {
        self.memory.last().map(|last| last.bytes)
    }

    /// At most 13 numbers for the finished run's `observed`.
    pub fn landmarks(&self) -> BTreeMap<String, f64> {
        let mut outline = self.memory.clone();
        outline.simplify(LANDMARK_POINTS, 1);
        let points = outline.points().iter().zip(point_names());
        let points = points.flat_map(|(point, names)| names.into_iter().zip([point.seconds, point.bytes]));
        let rates = RATE_NAMES.iter().zip(self.rates).filter_map(|(name, rate)| Some((name.to_string(), rate?)));
        // Further digits would only fill the history.
        points.chain(rates).map(|(name, number)| (name, (number * 1000.0).round() / 1000.0)).collect()
    }

    /// The outline that [`Self::landmarks`] kept.
    pub(super) fn from_landmarks(observed: &BTreeMap<String, f64>) -> Self {
        let number = |name: &str| observed.get(name).copied().filter(|&number| is_amount(number));
        let point = |[seconds, bytes]: [String; 2]| Some(Point { seconds: number(&seconds)?, bytes: number(&bytes)? });
        Self { memory: point_names().filter_map(point).collect(), rates: RATE_NAMES.map(number), ..Self::default() }
    }
}

fn point_names() -> impl Iterator<Item = [String; 2]> {
    (1..=LANDMARK_POINTS).map(|number| ["seconds", "bytes"].map(|unit| format!("landmark_{number}_{unit}")))
}
