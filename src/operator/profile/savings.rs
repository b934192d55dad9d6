//! What sizing adopted pods has saved, or would have.

use crate::api::AdoptedTotals;
use crate::data::Outcome;
use crate::operator::history::{Adopted, Record};
use crate::operator::totals::{gib_hours, percent_saved};

/// None until a pod that asked for memory has ended.
pub fn of<'a>(records: impl Iterator<Item = &'a Record> + Clone) -> Option<AdoptedTotals> {
    let pods = records.filter_map(|record| Some((record, record.adopted.as_ref().filter(|it| it.asked_bytes > 0)?)));
    let total = |bytes: fn(&Record, &Adopted) -> u64| {
        let byte_seconds = |(record, adopted): (&Record, _)| {
            bytes(record, adopted) as f64 * record.run.runtime_seconds.unwrap_or_default()
        };
        pods.clone().map(byte_seconds).sum::<f64>()
    };
    // An attempt that simsize's limit killed would not have been needed without simsize.
    let asked =
        total(
            |record, it| {
                if record.run.outcome == Outcome::Oom && it.held_bytes < it.asked_bytes { 0 } else { it.asked_bytes }
            },
        );
    (asked > 0.0).then(|| AdoptedTotals {
        attempts: pods.clone().count() as u32,
        requested_gib_hours: gib_hours(asked),
        used_gib_hours: gib_hours(total(|record, _| peak(record))),
        saved_percent: percent_saved(total(|_, it| it.held_bytes), asked),
        apply_saved_percent: percent_saved(total(|_, it| it.apply_bytes), asked),
        managed_saved_percent: percent_saved(total(with_retry), asked),
    })
}

fn peak(Record { run, .. }: &Record) -> u64 {
    run.peak_memory_bytes.filter(|_| run.outcome == Outcome::Succeeded).unwrap_or_default()
}

/// A pod that outgrew a limit of this size would have been killed, and run again with no less than was asked.
fn with_retry(record: &Record, adopted: &Adopted) -> u64 {
    let was_cut_short = peak(record) > adopted.managed_bytes && adopted.managed_bytes != adopted.asked_bytes;
    adopted.managed_bytes + if was_cut_short { adopted.asked_bytes.max(peak(record)) } else { 0 }
}
