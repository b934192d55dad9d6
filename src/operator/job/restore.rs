//! Takes up a sweep that was restored from a backup, under a new UID.
//!
//! Its ledger may be older than its history, or missing: the garbage collector deletes one that comes back with its
//! old owner. So whatever the history knows beyond the ledger counts too.

use jiff::SignedDuration;

use super::attempt::{Resize, Retry, Tries};
use super::ledger::Ledger;
use super::settle::Frame;
use crate::data::Outcome;
use crate::operator::history::Record;

/// A restore creates objects in any order, so the job waits this long for its ledger, history and profile.
pub const WAIT_FOR_THE_REST: SignedDuration = SignedDuration::from_secs(10);

/// Brings a ledger up to date with a profile's records. Attempts that were in progress are made anew.
pub fn resume(ledger: &mut Ledger, records: impl Iterator<Item = Record>, frame: Frame) {
    let retry = |tries| Retry { tries, resize: Resize::Afresh, shape: None, not_before: frame.now, goes_last: false };
    for Record { run: attempt, origin, .. } in records {
        let Some(origin) = origin.filter(|it| it.sweep == frame.spec.sweep_id && it.run < ledger.total) else {
            continue;
        };
        if ledger.succeeded.contains(origin.run) || origin.attempt <= settled_attempts(ledger, origin.run) {
            continue;
        }
        ledger.totals.add(&attempt, frame.room.template.reserved_bytes());
        ledger.active.remove(&origin.run);
        ledger.failed.remove(&origin.run);
        if attempt.outcome == Outcome::Succeeded {
            ledger.retries.remove(&origin.run);
            ledger.succeeded.insert(origin.run);
        } else {
            ledger.retries.insert(origin.run, retry(Tries { attempts: origin.attempt, ..Tries::default() }));
        }
    }
    let interrupted = std::mem::take(&mut ledger.active);
    ledger.retries.extend(interrupted.into_iter().map(|(run, attempt)| (run, retry(attempt.tries))));
}

fn settled_attempts(ledger: &Ledger, run: u32) -> u32 {
    let active = ledger.active.get(&run).map(|attempt| attempt.number().saturating_sub(1));
    let retrying = ledger.retries.get(&run).map(|retry| retry.tries.attempts);
    active.or(retrying).or(ledger.failed.get(&run).copied()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use serde_json::json;

    use super::*;
    use crate::data::Run;
    use crate::operator::history::Origin;
    use crate::operator::job::fixtures::Fixture;

    #[test]
    fn a_missing_or_older_ledger_catches_up_with_the_history_and_counts_nothing_twice() {
        let fixture = Fixture::new(json!({ "sweep": { "repeats": 4 } }));
        let sizer = fixture.sizer(0);
        let record = |(sweep, run, attempt, outcome): (&str, _, _, _)| Record {
            origin: Some(Origin { sweep: sweep.into(), run, attempt, ..Origin::default() }),
            ..Run { outcome, ..Run::default() }.into()
        };
        let history = [
            ("0123abcd", 0, 1, Outcome::Oom),
            ("0123abcd", 1, 1, Outcome::Oom),
            ("0123abcd", 0, 2, Outcome::Succeeded),
            ("another", 3, 1, Outcome::Succeeded),
        ];
        let mut older = Ledger::new(4);
        (0..3).for_each(|run| older.start(sizer.attempt(run, None, 0)));
        for (mut ledger, retries) in [(Ledger::new(4), vec![1]), (older, vec![1, 2])] {
            for _ in 0..2 {
                resume(&mut ledger, history.into_iter().map(record), sizer.frame);
                assert_eq!(ledger.succeeded.iter().collect_vec(), [0]);
                assert_eq!(ledger.retries.keys().copied().collect_vec(), retries);
                assert_eq!((ledger.active.len(), ledger.totals.oom_kills), (0, 2));
            }
        }
    }
}
