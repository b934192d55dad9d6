//! One stored attempt, and the stored form of many.

use serde::{Deserialize, Serialize};

use crate::api::RunHistorySpec;
use crate::data::Run;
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

impl Record {
    /// The peak that was expected before the attempt ended.
    pub fn predicted_peak_bytes(&self) -> Option<u64> {
        let adopted = || self.adopted.as_ref()?.predicted_peak_bytes;
        self.origin.as_ref().map_or_else(adopted, |origin| origin.predicted_peak_bytes)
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
    use crate::data::{Outcome, Value};

    const FORMAT_1: &str = include_str!("../../../tests/fixtures/history-format-1.jsonl");

    #[test]
    fn format_1_is_read_whole() {
        let stored = RunHistorySpec { format: 1, records: FORMAT_1.into() };
        let records = decode(&stored).unwrap();
        assert_eq!(encode(&records), stored);
        assert_eq!(records[0].run.setting.parameters["cutoff"], Value::Number(2.5));
        assert_eq!(records[0].run.setting.parameters["solver"], Value::Text("007".into()));
        assert_eq!((records[1].run.outcome, &records[1].origin), (Outcome::Oom, &None));
    }

    #[test]
    fn a_newer_or_corrupt_chunk_is_refused_with_the_cause() {
        let fault = |format, records: &str| decode(&RunHistorySpec { format, records: records.into() }).unwrap_err();
        assert!(fault(2, "").contains("format 2"));
        assert!(fault(1, "{\"run\":{}}\n{\"run\":").contains("line 2"));
    }
}
