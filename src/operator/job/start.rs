//! Decides which attempts start now.

use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::Timestamp;

use super::ledger::Ledger;
use super::order::Order;
use super::sizer::Sizer;
use crate::operator::fate::Obstacle;

/// The Job controller is slow and shared, and a size goes stale while its pod waits, so few attempts are unstarted.
const UNSTARTED_WHEN_FLOWING: usize = 8;
const UNSTARTED_WHEN_OBSTRUCTED: usize = 2;

/// The attempts in progress.
#[derive(Debug, Clone, Default)]
pub struct Census {
    /// Each running run, and since when.
    pub running: Vec<(u32, Timestamp)>,
    /// What holds up each run that cannot start.
    pub obstacles: Vec<(u32, Obstacle)>,
    /// Runs with a pod that may still be writing, such as one in its grace period.
    pub with_live_pods: BTreeSet<u32>,
}

/// Adds to the ledger the attempts that there is room for: retries first, then untried runs.
pub fn start(ledger: &mut Ledger, order: &Order, census: &Census, parallelism: u32, sizer: Sizer) {
    let (spec, now) = (sizer.frame.spec, sizer.frame.now);
    if spec.is_suspended || ledger.has_too_many_failures(spec.max_failed_runs) {
        return;
    }
    let running = census.running.len();
    let unstarted = match census.obstacles[..] {
        // Two runs that each held some of their pods could wait for each other.
        _ if spec.has_gangs() => 1,
        [] => running.max(UNSTARTED_WHEN_FLOWING),
        _ => running.max(UNSTARTED_WHEN_OBSTRUCTED),
    };
    let openings = (parallelism as usize).min(running + unstarted).saturating_sub(ledger.active.len());

    let due = |goes_last: bool| {
        let retries = ledger.retries.iter().filter(move |(run, retry)| {
            retry.goes_last == goes_last && retry.not_before <= now && !census.with_live_pods.contains(run)
        });
        retries.k_smallest_by_key(openings, |(run, retry)| (retry.not_before, **run)).map(|(run, _)| *run)
    };
    let runs = due(false).chain(order.untried(ledger)).chain(due(true)).take(openings).collect_vec();
    for run in runs {
        ledger.start(sizer.attempt(run, ledger.retries.get(&run), ledger.attempts_started));
    }
}
