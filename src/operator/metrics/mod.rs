//! What the operator counts about itself. No label names a run, a pod or an error, so the series stay few.

mod exposition;
mod tally;

use std::collections::BTreeMap;

use kube::{Resource, ResourceExt};
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

pub(super) use exposition::{CONTENT_TYPE, text};
use tally::Tally;
pub use tally::Terms;

use super::history::Change;

type Labels = Vec<(&'static str, String)>;

/// Shared by everything that counts.
pub struct Metrics {
    pub admission_seconds: Histogram,
    pub api_reads: Counter,
    pub api_writes: Counter,
    reconcile_seconds: Family<Labels, Histogram>,
    reconcile_errors: Family<Labels, Counter>,
    prediction_errors: Family<Labels, Histogram>,
    /// By namespace.
    tallies: Mutex<BTreeMap<String, Tally>>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            admission_seconds: Histogram::new(exponential_buckets(0.000_25, 2.0, 13)),
            api_reads: Counter::default(),
            api_writes: Counter::default(),
            reconcile_seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8))),
            reconcile_errors: Family::default(),
            prediction_errors: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.005, 2.0, 10))),
            tallies: Mutex::default(),
        }
    }
}

impl Metrics {
    pub fn reconcile_seconds<K: Resource<DynamicType = ()>>(&self) -> Histogram {
        self.reconcile_seconds.get_or_create(&kind::<K>()).clone()
    }

    pub fn reconcile_errors<K: Resource<DynamicType = ()>>(&self) -> Counter {
        self.reconcile_errors.get_or_create(&kind::<K>()).clone()
    }

    /// Counts what has just been stored in the namespace of `beside`.
    pub fn count(&self, beside: &impl Resource, changes: &[Change], terms: Terms) {
        for change in changes {
            self.tallies.lock().entry(beside.namespace().unwrap_or_default()).or_default().add(change, terms);
            for (target, error) in [
                ("memory", change.record.memory_error().filter(|_| change.is_newly_measured())),
                ("runtime", change.record.runtime_error().filter(|_| change.before.is_none())),
            ] {
                let histogram = self.prediction_errors.get_or_create(&vec![("target", target.into())]);
                error.inspect(|&error| histogram.observe(error));
            }
        }
    }
}

fn kind<K: Resource<DynamicType = ()>>() -> Labels {
    vec![("kind", K::kind(&()).into())]
}
