//! What sizing adopted pods has saved, or would have.

use crate::api::AdoptedTotals;
use crate::data::Outcome;
use crate::operator::history::{Adopted, Record};
use crate::operator::totals::{gib_hours, percent_saved};

/// Sums over adopted pods that asked for memory, in byte-seconds.
#[derive(Default)]
pub struct Savings {
    attempts: u32,
    asked: f64,
    used: f64,
    held: f64,
    with_apply: f64,
    with_managed: f64,
}

impl Savings {
    pub fn add(&mut self, record: &Record) {
        let Some(adopted) = record.adopted.as_ref().filter(|it| it.asked_bytes > 0) else { return };
        let over_time = |bytes: u64| bytes as f64 * record.run.pod_seconds();
        self.attempts += 1;
        self.asked += over_time(record.without_simsize(adopted.held_bytes, adopted.asked_bytes));
        self.used += over_time(peak(record));
        self.held += over_time(adopted.held_bytes);
        self.with_apply += over_time(adopted.apply_bytes);
        self.with_managed += over_time(with_retry(record, adopted));
    }

    /// None until such a pod has ended.
    pub fn totals(&self) -> Option<AdoptedTotals> {
        (self.asked > 0.0).then(|| AdoptedTotals {
            attempts: self.attempts,
            requested_gib_hours: gib_hours(self.asked),
            used_gib_hours: gib_hours(self.used),
            saved_percent: percent_saved(self.held, self.asked),
            apply_saved_percent: percent_saved(self.with_apply, self.asked),
            managed_saved_percent: percent_saved(self.with_managed, self.asked),
        })
    }
}

fn peak(Record { run, .. }: &Record) -> u64 {
    run.peak_memory_bytes.filter(|_| run.outcome == Outcome::Succeeded).unwrap_or_default()
}

/// A pod that outgrew a limit of this size would have been killed, and run again with no less than was asked.
fn with_retry(record: &Record, adopted: &Adopted) -> u64 {
    let was_cut_short = peak(record) > adopted.managed_bytes && adopted.managed_bytes != adopted.asked_bytes;
    adopted.managed_bytes.saturating_add(if was_cut_short { adopted.asked_bytes.max(peak(record)) } else { 0 })
}
