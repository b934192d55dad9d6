//! What one run has used so far.

use std::collections::BTreeMap;

/// The most samples kept. Past it, every second one of the older half goes.
const CAPACITY: usize = 128;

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
    samples: Vec<Sample>,
}

impl Trace {
    /// Adds a sample, unless it is no newer than the last, or its time or memory is no amount.
    pub fn push(&mut self, sample: Sample) {
        let is_amount = |number: f64| number.is_finite() && number >= 0.0;
        let last = self.samples.last();
        if !is_amount(sample.seconds)
            || !is_amount(sample.memory_bytes)
            || last.is_some_and(|last| sample.seconds <= last.seconds)
        {
            return;
        }
        let memory_bytes = sample.memory_bytes.max(last.map_or(0.0, |last| last.memory_bytes));
        self.samples.push(Sample { memory_bytes, ..sample });
        if self.samples.len() > CAPACITY {
            let kept = self.samples.iter().enumerate().filter(|(index, _)| index % 2 == 0 || *index > CAPACITY / 2);
            self.samples = kept.map(|(_, sample)| *sample).collect();
        }
    }

    /// A few numbers to add to the finished run's `observed`, from which a [`super::MidRunModel`] learns.
    pub fn landmarks(&self) -> BTreeMap<String, f64> {
        self.samples.first().map(|first| (super::model::FIRST.to_owned(), first.memory_bytes)).into_iter().collect()
    }

    pub(super) fn samples(&self) -> &[Sample] {
        &self.samples
    }
}
