//! Which records a full history keeps.

use std::collections::BTreeMap;

use crate::data::{Outcome, Run, Value};

/// The most attempts that a profile keeps.
pub const MOST_RECORDS: usize = 10_000;
/// Trimming well below the limit makes the refit that follows it rare.
pub(super) const NEWEST_KEPT: usize = 9_000;
const MOST_EXTREMES: usize = 500;

/// Whether each run stays, of runs that are oldest first.
///
/// Besides the newest, the least and greatest of each parameter and outcome stay: they keep predictions within
/// the range seen, and keep the rare large run from being forgotten.
pub fn survivors(runs: &[&Run]) -> Vec<bool> {
    if runs.len() <= MOST_RECORDS {
        return vec![true; runs.len()];
    }
    let mut extremes = BTreeMap::new();
    for (index, run) in runs.iter().enumerate() {
        for (measure, value) in measures(run) {
            let [least, greatest] = extremes.entry((measure, &run.setting.kind)).or_insert([(value, index); 2]);
            if value <= least.0 {
                *least = (value, index);
            }
            if value >= greatest.0 {
                *greatest = (value, index);
            }
        }
    }
    let mut stays: Vec<bool> = (0..runs.len()).map(|index| index >= runs.len() - NEWEST_KEPT).collect();
    extremes.into_values().flatten().take(MOST_EXTREMES).for_each(|(_, index)| stays[index] = true);
    stays
}

/// In order of importance.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Measure<'a> {
    Peak,
    KilledAt,
    Runtime,
    Cpus,
    Ranks,
    Parameter(&'a str),
}

fn measures(run: &Run) -> Vec<(Measure<'_>, f64)> {
    let fixed = match run.outcome {
        Outcome::Succeeded => vec![
            (Measure::Peak, run.peak_memory_bytes.map(|bytes| bytes as f64)),
            (Measure::Runtime, run.runtime_seconds),
            (Measure::Cpus, run.setting.cpus),
            (Measure::Ranks, run.setting.ranks.map(f64::from)),
        ],
        Outcome::Oom => vec![(Measure::KilledAt, run.requested_memory_bytes.map(|bytes| bytes as f64))],
        Outcome::Failed | Outcome::Disrupted => return Vec::new(),
    };
    let parameters = run.setting.parameters.iter().map(|(name, value)| {
        (Measure::Parameter(name), if let Value::Number(number) = value { Some(*number) } else { None })
    });
    fixed.into_iter().chain(parameters).filter_map(|(measure, value)| Some((measure, value?))).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn the_newest_and_the_extremes_stay() {
        let mut runs = vec![Run { peak_memory_bytes: Some(100), ..Run::default() }; MOST_RECORDS + 1];
        runs[3].peak_memory_bytes = Some(900);
        runs[5].setting.parameters.insert("box".into(), Value::Number(80.0));
        let stays = survivors(&runs.iter().collect_vec());
        assert_eq!(stays.iter().positions(|&stays| stays).take(3).collect_vec(), [3, 5, 1001]);
        assert!(survivors(&runs.iter().skip(1).collect_vec()).iter().all(|&stays| stays));
    }
}
