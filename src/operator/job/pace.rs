//! How many runs should go at once, and when the sweep will end.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::ledger::Ledger;
use super::order::Order;
use super::record;
use super::sizer::Sizer;
use super::spec::Spec;
use super::start::Census;
use crate::api::Finish;
use crate::operator::conditions::to_the_second;
use crate::sizing::schedule::{self, Work};

const RUNS_SAMPLED: usize = 64;
/// What a Job costs on a stock cluster, until this sweep's own cost has been seen.
const USUAL_OVERHEAD_SECONDS: f64 = 4.0;
/// With nothing new to go on, a plan stands for this share of the time that it has left.
const SHELF_LIFE_SHARE: f64 = 0.05;
const SHORTEST_SHELF_LIFE_SECONDS: f64 = 10.0;
/// However fast runs end, a plan stands this long.
const REST_SECONDS: f64 = 1.0;

/// A plan for the rest of a sweep.
#[derive(Debug, Clone, PartialEq)]
pub struct Pace {
    pub parallelism: u32,
    /// Absent until runtimes can be predicted.
    pub outlook: Option<Outlook>,
    premise: Premise,
    stale_at: Timestamp,
    rests_until: Timestamp,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outlook {
    pub finish: Finish,
    pub meets_deadline: bool,
}

/// A plan is made again when any of this changes.
#[derive(Debug, Clone, PartialEq)]
struct Premise {
    last_ended_at: Option<Timestamp>,
    deadline: Option<Timestamp>,
    parallelism: std::ops::RangeInclusive<u32>,
    successes: usize,
}

impl Premise {
    fn of(ledger: &Ledger, sizer: Sizer) -> Self {
        let spec = sizer.frame.spec;
        Self {
            last_ended_at: ledger.last_ended_at,
            deadline: spec.deadline,
            parallelism: spec.parallelism.clone(),
            successes: sizer.models.successes,
        }
    }
}

impl Pace {
    pub fn new(ledger: &Ledger, order: &Order, census: &Census, sizer: Sizer) -> Self {
        let (spec, now) = (sizer.frame.spec, sizer.frame.now);
        let (least, most) = (*spec.parallelism.start(), *spec.parallelism.end());
        let after = |seconds: f64| {
            let delay = SignedDuration::try_from_secs_f64(seconds.min(1e10)).unwrap_or_default();
            now.saturating_add(delay).unwrap_or(now)
        };
        let (premise, rests_until) = (Premise::of(ledger, sizer), after(REST_SECONDS));
        let Some(work) = work(ledger, order, census, sizer) else {
            return Self {
                parallelism: most,
                outlook: None,
                premise,
                rests_until,
                stale_at: after(SHORTEST_SHELF_LIFE_SECONDS),
            };
        };

        // When runs wait for room, the cluster sets the pace. Its room is that of the runs that are not waiting.
        let room = (ledger.active.len() - census.obstacles.len()).max(1) as u32;
        let reachable = if census.obstacles.is_empty() { most } else { most.min(room + 1) };
        let overhead = ledger.overhead_seconds.unwrap_or(USUAL_OVERHEAD_SECONDS);
        let seconds_allowed = spec.deadline.map(|deadline| deadline.duration_since(now).as_secs_f64());
        let plan = schedule::plan(&work, least.min(reachable)..=reachable, overhead, seconds_allowed);

        let left = plan.seconds_left;
        let [expected, earliest, latest] =
            [left.value, left.low, left.high].map(|seconds| to_the_second(after(seconds)));
        Self {
            parallelism: if plan.parallelism == reachable { most } else { plan.parallelism.max(least) },
            outlook: Some(Outlook {
                finish: Finish { expected, earliest, latest },
                meets_deadline: plan.meets_deadline,
            }),
            premise,
            rests_until,
            stale_at: after((left.value * SHELF_LIFE_SHARE).max(SHORTEST_SHELF_LIFE_SECONDS)),
        }
    }

    /// Whether it was made for this deadline and these bounds.
    pub fn suits(&self, spec: &Spec) -> bool {
        (self.premise.deadline, &self.premise.parallelism) == (spec.deadline, &spec.parallelism)
    }

    /// When it should be made again.
    pub fn due_at(&self, ledger: &Ledger, sizer: Sizer) -> Timestamp {
        if self.premise == Premise::of(ledger, sizer) { self.stale_at } else { self.rests_until }
    }
}

fn work(ledger: &Ledger, order: &Order, census: &Census, sizer: Sizer) -> Option<Work> {
    let runtime = &sizer.models.runtime;
    let elapsed = |run| {
        let since = census.running.iter().find(|running| running.0 == run);
        since.map_or(0.0, |&(_, since)| sizer.frame.now.duration_since(since).as_secs_f64())
    };
    let running = ledger
        .active
        .values()
        .map(|attempt| Some((runtime.estimate(&record::setting(attempt, sizer.frame.sweep))?, elapsed(attempt.run))));
    let waiting = order.sample(ledger, RUNS_SAMPLED).chain(ledger.retries.keys().copied()).take(RUNS_SAMPLED);
    let waiting = waiting.collect_vec();
    let waiting = if waiting.is_empty() { order.untried(ledger).take(1).collect() } else { waiting };
    let estimate = |(run, turn)| runtime.estimate(&sizer.shaped(run, ledger.retries.get(&run), turn).0);
    Some(Work {
        running: running.collect::<Option<_>>()?,
        waiting_sample: waiting.into_iter().zip(ledger.attempts_started..).map(estimate).collect::<Option<_>>()?,
        waiting: ledger.waiting(),
    })
}
