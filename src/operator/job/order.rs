//! The order in which a sweep's runs get their first attempt: a pilot that teaches, then the longest first.

use itertools::Itertools;

use super::ledger::Ledger;
use super::sizer::Sizer;
use crate::sizing::pilot;

/// A profile with fewer successes than this is still in its pilot.
const PILOT_SUCCESSES: usize = 8;
/// Far more than the pilot needs, as many runs may start before the first ends.
const PILOT_RUNS: usize = 200;
const PILOT_CANDIDATES: usize = 2000;
/// A larger sweep is ranked in batches that each spread over all of it. Only the last decides when the sweep ends.
const RUNS_RANKED: usize = 1000;
/// Ranking predicts every run, so it is done again only when the evidence has grown by this factor.
const GROWTH_BETWEEN_ORDERINGS: f64 = 1.5;
/// Steps of this share of a sweep spread over it, and never fall into step with the period of a grid's axis.
const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;

/// The runs that had not been tried when it was made.
#[derive(Debug, Clone)]
pub struct Order {
    /// The next is last.
    reversed: Vec<u32>,
    /// How many at the start of that have yet to be ranked.
    unranked: usize,
    successes: usize,
}

impl Order {
    /// The work of making one, which may take a second and can be done on another thread.
    pub fn draft(ledger: &Ledger, sizer: Sizer) -> impl FnOnce() -> Self + Send + use<> {
        let successes = sizer.models.successes;
        let mut runs = (0..ledger.total).filter(|&run| ledger.is_untried(run)).collect_vec();
        runs.sort_by_cached_key(|&run| spread(run));
        let ranked = if successes < PILOT_SUCCESSES {
            let pilot = pilot_runs(sizer).into_iter().filter(|&run| ledger.is_untried(run));
            runs = pilot.chain(runs).unique().collect();
            None
        } else {
            let batch = runs.iter().take(RUNS_RANKED).sorted().map(|&run| (run, sizer.smallest(run)));
            Some((batch.collect_vec(), sizer.models.runtime.clone()))
        };
        move || {
            let mut unranked = 0;
            if let Some((batch, model)) = ranked {
                let timed = batch.iter().map(|(run, it)| (model.estimate(it).map_or(0.0, |it| it.value), *run));
                runs.splice(..batch.len(), timed.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, run)| run));
                unranked = runs.len() - batch.len();
            }
            runs.reverse();
            Self { reversed: runs, unranked, successes }
        }
    }

    /// Whether ranked runs are left, and the models have learnt too little since to change it much.
    pub fn is_current(&self, successes: usize) -> bool {
        let has_ranked = self.unranked == 0 || self.reversed.len() > self.unranked;
        match self.successes {
            0..PILOT_SUCCESSES => successes < PILOT_SUCCESSES,
            then => {
                has_ranked && (PILOT_SUCCESSES..(then as f64 * GROWTH_BETWEEN_ORDERINGS) as usize).contains(&successes)
            }
        }
    }

    /// Drops the runs that have had their turn. Only a stored ledger may say so, or a failed write would lose them.
    pub fn advance(&mut self, stored: &Ledger) {
        while self.reversed.pop_if(|run| !stored.is_untried(*run)).is_some() {}
    }

    /// The untried runs, next first.
    pub fn untried(&self, ledger: &Ledger) -> impl Iterator<Item = u32> {
        self.reversed.iter().rev().copied().filter(|&run| ledger.is_untried(run))
    }

    /// About `count` untried runs, evenly from the next to the last.
    pub fn sample(&self, ledger: &Ledger, count: usize) -> impl Iterator<Item = u32> {
        let step = self.reversed.len().div_ceil(count).max(1);
        self.reversed.iter().skip(step / 2).step_by(step).copied().filter(|&run| ledger.is_untried(run))
    }
}

fn pilot_runs(sizer: Sizer) -> Vec<u32> {
    let sweep = sizer.frame.sweep;
    let points = sweep.total() / sweep.repeats();
    // A grid's first and last runs are usually two of its corners.
    let sampled = (0..points).k_smallest_by_key(PILOT_CANDIDATES, |&point| spread(point)).chain([points - 1]);
    let candidates = sampled.sorted().map(|point| point * sweep.repeats()).collect_vec();
    let parameters = candidates.iter().map(|&run| sweep.parameters(run)).collect_vec();
    pilot::order(&parameters, PILOT_RUNS).into_iter().map(|index| candidates[index]).collect()
}

fn spread(index: u32) -> u32 {
    ((f64::from(index) * GOLDEN_SECTION).fract() * f64::from(u32::MAX)) as u32
}
