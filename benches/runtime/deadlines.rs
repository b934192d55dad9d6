//! Sweeps with deadlines, played out against a model that learns as they go.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use simsize::data::{Run, Setting, Value};
use simsize::learn::seeded;
use simsize::sizing::runtime::{Method, RuntimeModel};
use simsize::sizing::schedule::{Work, plan};

const MAX_PARALLELISM: u32 = 40;
const OVERHEAD_SECONDS: f64 = 5.0;

/// How one sweep went, beside the least fixed parallelism that meets its deadline when every runtime is known.
pub struct Played {
    pub met_deadline: bool,
    /// The runs at once, averaged over the time that others waited, as a multiple of hindsight's.
    pub mean_ratio: f64,
    /// The most runs at once, as a multiple of hindsight's.
    pub peak_ratio: f64,
    /// Whether the first plan's interval held the real end, had its parallelism been kept.
    pub first_range_held: bool,
}

/// Plays a sweep of `runs` after `known` runs of the same program. The seed picks the program, its noise (5% to 25%),
/// how much faster or slower the cluster has become (10%), and a deadline that 4 to 16 runs at once can meet.
pub fn play(runs: usize, known: usize, seed: u64) -> Option<Played> {
    let mut random = seeded(seed);
    let (power, noise) = (random.random_range(0.5..2.0), random.random_range(0.05..0.25));
    let (drift, slots, slack) =
        (random.random_range(0.9..1.1), random.random_range(4..=16), random.random_range(1.0..1.2));
    let mut draw = |speed: f64| {
        let (size, steps): (f64, f64) = (random.random_range(1.0..4.0), random.random_range(10.0..30.0));
        let parameters =
            [("size".into(), Value::Number(size)), ("steps".into(), Value::Number(steps))].into_iter().collect();
        let luck = (noise * random.sample::<f64, _>(StandardNormal)).exp();
        let runtime_seconds = Some((20.0 + size.powf(power) * steps) * speed * luck);
        Run { setting: Setting { parameters, ..Setting::default() }, runtime_seconds, ..Run::default() }
    };
    let model = RuntimeModel::fit(&(0..known).map(|_| draw(1.0)).collect_vec(), Method::Auto);
    let waiting = (0..runs).map(|_| draw(drift)).collect_vec();

    let longest_first = waiting.iter().map(seconds).sorted_by(|a, b| b.total_cmp(a)).collect_vec();
    let deadline = slack * end(&longest_first, slots);
    let hindsight = (1..=slots).find(|&slots| end(&longest_first, slots) <= deadline)?;
    Sweep { model, waiting, running: Vec::new(), now: 0.0 }.finish(deadline, f64::from(hindsight))
}

fn seconds(run: &Run) -> f64 {
    OVERHEAD_SECONDS + run.runtime_seconds.unwrap_or_default()
}

/// When the last of these ends, if each starts as soon as a slot is free.
fn end(durations: &[f64], slots: u32) -> f64 {
    let mut free_at = vec![0.0; slots as usize];
    for duration in durations {
        free_at.sort_by(f64::total_cmp);
        free_at[0] += duration;
    }
    free_at.into_iter().fold(0.0, f64::max)
}

struct Sweep {
    model: RuntimeModel,
    /// The next to start is last.
    waiting: Vec<Run>,
    /// With the time that each started.
    running: Vec<(Run, f64)>,
    now: f64,
}

impl Sweep {
    fn finish(mut self, deadline: f64, hindsight: f64) -> Option<Played> {
        let (mut slot_seconds, mut full_seconds, mut peak, mut first_range_held) = (0.0, 0.0, 0, None);
        while !(self.waiting.is_empty() && self.running.is_empty()) {
            let plan = plan(&self.work()?, 1..=MAX_PARALLELISM, OVERHEAD_SECONDS, Some(deadline - self.now));
            first_range_held.get_or_insert_with(|| {
                let real = end(&self.waiting.iter().rev().map(seconds).collect_vec(), plan.parallelism);
                (plan.seconds_left.low..=plan.seconds_left.high).contains(&real)
            });
            while self.running.len() < plan.parallelism as usize
                && let Some(run) = self.waiting.pop()
            {
                self.running.push((run, self.now));
            }
            peak = peak.max(self.running.len());
            let (slots, passed) = (self.running.len() as f64, self.finish_one()?);
            if !self.waiting.is_empty() || full_seconds == 0.0 {
                (slot_seconds, full_seconds) = (slot_seconds + slots * passed, full_seconds + passed);
            }
        }
        Some(Played {
            met_deadline: self.now <= deadline,
            mean_ratio: slot_seconds / full_seconds / hindsight,
            peak_ratio: peak as f64 / hindsight,
            first_range_held: first_range_held?,
        })
    }

    /// Also puts the waiting runs in the order that the model now expects.
    fn work(&mut self) -> Option<Work> {
        let estimate = |run: &Run| self.model.estimate(&run.setting);
        let mut waiting: Vec<_> =
            self.waiting.drain(..).map(|run| Some((estimate(&run)?, run))).collect::<Option<_>>()?;
        waiting.sort_by(|a, b| a.0.value.total_cmp(&b.0.value));
        let waiting_sample;
        (waiting_sample, self.waiting) = waiting.into_iter().unzip();
        let elapsed = |started: f64| self.now - started - OVERHEAD_SECONDS;
        let running = self.running.iter().map(|(run, started)| Some((estimate(run)?, elapsed(*started))));
        Some(Work { running: running.collect::<Option<_>>()?, waiting_sample, waiting: self.waiting.len() as u64 })
    }

    /// Moves on to the end of the next run to finish, and gives the seconds that passed.
    fn finish_one(&mut self) -> Option<f64> {
        let next = self.running.iter().map(|(run, started)| started + seconds(run)).position_min_by(f64::total_cmp)?;
        let (run, started) = self.running.swap_remove(next);
        self.model.observe(&run);
        let before = std::mem::replace(&mut self.now, started + seconds(&run));
        Some(self.now - before)
    }
}
