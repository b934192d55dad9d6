//! One stored attempt, and the stored form of many.

use serde::{Deserialize, Serialize};

use crate::api::RunHistorySpec;
use crate::data::{Outcome, Run};
use crate::usage::Target;

const FORMAT: u32 = 1;

/// An attempt as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// What was run, and how it went.
    pub run: Run,
    /// Present if a SimulationJob made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Present if it was an adopted pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted: Option<Adopted>,
}

/// An adopted pod, and its memory request as it was and as it could have been.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adopted {
    /// Where its samples are.
    pub target: Target,
    /// The peak that was expected when it appeared.
    pub predicted_peak_bytes: Option<u64>,
    /// What its owner asked for.
    pub asked_bytes: u64,
    /// What it had.
    pub held_bytes: u64,
    /// What mode `Apply` would have given it.
    pub apply_bytes: u64,
    /// What that would have been with limits `Managed`.
    pub managed_bytes: u64,
}

/// The SimulationJob that made an attempt, and what it expected.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The job's `simsize.dev/sweep` label.
    pub sweep: String,
    /// The run's number.
    pub run: u32,
    /// The attempt's number.
    pub attempt: u32,
    /// The peak that was expected before it started.
    pub predicted_peak_bytes: Option<u64>,
    /// The runtime that was expected before it started.
    pub predicted_seconds: Option<f64>,
    /// What went wrong, if anything did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// A record that has been stored, and what it took the place of.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// As it is now.
    pub record: Record,
    /// Absent if the attempt is new.
    pub before: Option<Record>,
}

impl Change {
    /// Whether this is when a success got its peak.
    pub fn is_newly_measured(&self) -> bool {
        self.record.is_measured() && !self.before.as_ref().is_some_and(Record::is_measured)
    }
}

impl From<Run> for Record {
    fn from(run: Run) -> Self {
        Self { run, origin: None, adopted: None }
    }
}

impl Record {
    /// Whether it is a success with a peak.
    pub fn is_measured(&self) -> bool {
        self.run.outcome == Outcome::Succeeded && self.run.peak_memory_bytes.is_some()
    }

    /// The relative error of the peak that was expected of a success.
    pub fn memory_error(&self) -> Option<f64> {
        let adopted = || self.adopted.as_ref()?.predicted_peak_bytes;
        let predicted = self.origin.as_ref().map_or_else(adopted, |origin| origin.predicted_peak_bytes)?;
        self.error(predicted as f64, self.run.peak_memory_bytes? as f64)
    }

    /// The same for its runtime.
    pub fn runtime_error(&self) -> Option<f64> {
        self.error(self.origin.as_ref()?.predicted_seconds?, self.run.runtime_seconds?)
    }

    fn error(&self, predicted: f64, actual: f64) -> Option<f64> {
        (self.run.outcome == Outcome::Succeeded && actual > 0.0).then(|| (predicted / actual - 1.0).abs())
    }

    /// The bytes that it would have held without simsize. One that a cut size killed would not have been needed.
    pub fn without_simsize(&self, held_bytes: u64, asked_bytes: u64) -> u64 {
        if self.run.outcome == Outcome::Oom && held_bytes < asked_bytes { 0 } else { asked_bytes }
    }

    /// The record as a line of a chunk.
    pub(super) fn line(&self) -> String {
        // Only a map with keys that are not strings can fail to serialise, and a record has none.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

pub(super) fn encode(records: &[Record]) -> RunHistorySpec {
    RunHistorySpec { format: FORMAT, records: records.iter().map(Record::line).collect() }
}

pub(super) fn decode(spec: &RunHistorySpec) -> Result<Vec<Record>, String> {
    if spec.format != FORMAT {
        return Err(format!("it has format {}, and this version of simsize reads format {FORMAT}", spec.format));
    }
    let records = serde_json::Deserializer::from_str(&spec.records).into_iter();
    records.collect::<Result<_, _>>().map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Value;

    const FORMAT_1: &str = include_str!("../../../tests/fixtures/history-format-1.jsonl");

    #[test]
    fn format_1_is_read_whole() {
        let stored = RunHistorySpec { format: 1, records: FORMAT_1.into() };
        let records = decode(&stored).unwrap();
        assert_eq!(encode(&records), stored);
        assert_eq!(records[0].run.setting.parameters[&"cutoff".into()], Value::Number(2.5));
        assert_eq!(records[0].run.setting.parameters[&"solver".into()], Value::Text("007".into()));
        assert_eq!((records[1].run.outcome, &records[1].origin), (Outcome::Oom, &None));
    }

    #[test]
    fn a_newer_or_corrupt_chunk_is_refused_with_the_cause() {
        let fault = |format, records: &str| decode(&RunHistorySpec { format, records: records.into() }).unwrap_err();
        assert!(fault(2, "").contains("format 2"));
        assert!(fault(1, "{\"run\":{}}\n{\"run\":").contains("line 2"));
    }
}
