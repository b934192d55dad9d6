//! The analytic hierarchy process: weights for the indexes from judgements of pairs, merged over a group of experts.

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis, array};

use super::{Criterion, Index};

/// The mean consistency index of random matrices, by their size. One of two is always consistent.
const RANDOM_INDEX: [f64; 7] = [1.0, 1.0, 1.0, 0.58, 0.90, 1.12, 1.24];
const MOST_INCONSISTENCY: f64 = 0.1;

/// One expert's view that one index or criterion matters more than another.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    /// Whose it is.
    pub expert: String,
    /// What matters more.
    pub more: String,
    /// What matters less.
    pub less: String,
    /// From 1, for equally, to 9.
    pub times: f64,
}

/// Judgements that give no weights.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum JudgementError {
    /// The two are not on one level.
    #[error("{0} and {1} cannot be compared: compare Performance with Time, or two indexes under one of them")]
    Incomparable(String, String),
    /// One expert judges a pair twice.
    #[error("{0} judges {1} and {2} twice")]
    Repeated(String, String, String),
    /// One expert's judgements contradict each other.
    #[error(
        "the judgements of {expert} are inconsistent (a ratio of {ratio:.2}, above 0.1): the worst pair is {more} over {less}, \
         at {times:.2} times where the others imply {implied:.2}"
    )]
    #[expect(missing_docs, reason = "the message explains each field")]
    Inconsistent { expert: String, ratio: f64, more: String, less: String, times: f64, implied: f64 },
}

/// The names of the things that are compared, and how many times more each matters than each other.
#[derive(Debug, Clone)]
struct Comparison {
    names: Vec<String>,
    times: Array2<f64>,
}

/// The paper's matrices: the criteria, and the indexes under each.
fn published() -> [Comparison; 3] {
    let under =
        |criterion| Index::ALL.iter().filter(|it| it.criterion() == criterion).map(|it| format!("{it:?}")).collect();
    let performance = array![
        [1.0, 2.0, 3.0, 5.0, 3.0, 5.0],
        [1.0 / 2.0, 1.0, 2.0, 4.0, 2.0, 4.0],
        [1.0 / 3.0, 1.0 / 2.0, 1.0, 3.0, 1.0, 3.0],
        [1.0 / 5.0, 1.0 / 4.0, 1.0 / 3.0, 1.0, 1.0 / 2.0, 1.0],
        [1.0 / 3.0, 1.0 / 2.0, 1.0, 2.0, 1.0, 2.0],
        [1.0 / 5.0, 1.0 / 4.0, 1.0 / 3.0, 1.0, 1.0 / 2.0, 1.0],
    ];
    let time = array![
        [1.0, 1.0 / 3.0, 3.0, 2.0],
        [3.0, 1.0, 6.0, 5.0],
        [1.0 / 3.0, 1.0 / 6.0, 1.0, 1.0 / 2.0],
        [1.0 / 2.0, 1.0 / 5.0, 2.0, 1.0]
    ];
    [
        Comparison {
            names: Criterion::ALL.map(|it| format!("{it:?}")).into(),
            times: array![[1.0, 3.0], [1.0 / 3.0, 1.0]],
        },
        Comparison { names: under(Criterion::Performance), times: performance },
        Comparison { names: under(Criterion::Time), times: time },
    ]
}

impl Comparison {
    fn weights(&self) -> Array1<f64> {
        (&self.times / &self.times.sum_axis(Axis(0))).sum_axis(Axis(1)) / self.names.len() as f64
    }

    fn eigenvalue(&self) -> f64 {
        (self.times.dot(&self.weights()) / self.weights()).sum() / self.names.len() as f64
    }

    /// `stated` are the pairs that the expert gave, one of which is to blame.
    fn check(&self, expert: &str, stated: &[(usize, usize)]) -> Result<(), JudgementError> {
        let (size, weights) = (self.names.len(), self.weights());
        let ratio = (self.eigenvalue() - size as f64) / (size - 1) as f64 / RANDOM_INDEX[size];
        let strain =
            |&(more, less): &(usize, usize)| (self.times[[more, less]] * weights[less] / weights[more]).ln().abs();
        let worst =
            stated.iter().max_by(|a, b| strain(a).total_cmp(&strain(b))).filter(|_| ratio >= MOST_INCONSISTENCY);
        let Some(&(more, less)) = worst else { return Ok(()) };
        let others = (0..size).filter(|other| ![more, less].contains(other));
        let implied = others
            .map(|by| self.times[[more, by]] * self.times[[by, less]])
            .product::<f64>()
            .powf(1.0 / (size - 2) as f64);
        let (times, more, less) = (self.times[[more, less]], self.names[more].clone(), self.names[less].clone());
        Err(JudgementError::Inconsistent { expert: expert.into(), ratio, more, less, times, implied })
    }
}

/// Each index's share of the score, in the order of [`Index::ALL`]. What an expert leaves unsaid is as in the paper.
pub fn weights(judgements: &[Judgement]) -> Result<Array1<f64>, JudgementError> {
    let experts = judgements.iter().map(|it| &it.expert).unique();
    let views: Vec<_> = experts.map(|expert| view_of(expert, judgements)).try_collect()?;
    let mut merged = published();
    for (level, comparison) in merged.iter_mut().enumerate() {
        let shares = views.iter().map(|view| view[level].times.powf(1.0 / views.len() as f64));
        comparison.times = shares.reduce(|product, share| product * share).unwrap_or(comparison.times.clone());
    }
    let [criteria, performance, time] = merged.map(|comparison| comparison.weights());
    Ok((criteria[0] * performance).into_iter().chain(criteria[1] * time).collect())
}

fn view_of(expert: &str, judgements: &[Judgement]) -> Result<[Comparison; 3], JudgementError> {
    let (mut view, mut stated) = (published(), [const { Vec::new() }; 3]);
    for Judgement { more, less, times, .. } in judgements.iter().filter(|it| it.expert == expert) {
        let found = view.iter().enumerate().find_map(|(level, comparison)| {
            let [a, b] = [more, less].map(|name| comparison.names.iter().position(|known| known == name));
            Some((level, a?, b.filter(|_| a != b)?))
        });
        let (level, a, b) = found.ok_or_else(|| JudgementError::Incomparable(more.clone(), less.clone()))?;
        if stated[level].contains(&(a, b)) || stated[level].contains(&(b, a)) {
            return Err(JudgementError::Repeated(expert.into(), more.clone(), less.clone()));
        }
        stated[level].push((a, b));
        (view[level].times[[a, b]], view[level].times[[b, a]]) = (*times, times.recip());
    }
    view.iter().zip(&stated).try_for_each(|(comparison, stated)| comparison.check(expert, stated))?;
    Ok(view)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(judgements: &[(&str, &str, &str, f64)]) -> Result<Array1<f64>, JudgementError> {
        let each = judgements.iter().map(|&(expert, more, less, times)| Judgement {
            expert: expert.into(),
            more: more.into(),
            less: less.into(),
            times,
        });
        weights(&each.collect_vec())
    }

    #[test]
    fn the_papers_matrices_give_its_weights_to_four_places() {
        let found = published().map(|it| format!("{:.4} {:.4}", it.weights(), it.eigenvalue()));
        let expected = [
            "[0.7500, 0.2500] 2.0000",
            "[0.3709, 0.2380, 0.1452, 0.0607, 0.1244, 0.0607] 6.0567",
            "[0.2221, 0.5743, 0.0773, 0.1264] 4.0341",
        ];
        assert_eq!(found, expected);
        assert!((judged(&[]).unwrap().sum() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn experts_are_merged_by_the_geometric_mean() {
        let apart = judged(&[("a", "Performance", "Time", 9.0), ("b", "Performance", "Time", 1.0)]).unwrap();
        assert!((apart - judged(&[]).unwrap()).abs().sum() < 1e-12);
        let memory_first = judged(&[("ops", "Memory", "Cpu", 2.0)]).unwrap();
        assert!(memory_first[1] > memory_first[0]);
    }

    #[test]
    fn bad_judgements_are_refused_by_name() {
        let refusal = |judgements: &[_]| judged(judgements).unwrap_err().to_string();
        let contrary = refusal(&[("ops", "Cpu", "Memory", 2.0), ("ops", "NetworkIo", "Cpu", 9.0)]);
        assert!(
            contrary.contains("the worst pair is NetworkIo over Cpu, at 9.00 times where the others imply 0.1"),
            "{contrary}"
        );
        assert!(refusal(&[("ops", "Cpu", "ResponseTime", 2.0)]).contains("cannot be compared"));
        assert!(refusal(&[("ops", "Cpu", "Memory", 2.0), ("ops", "Memory", "Cpu", 2.0)]).contains("twice"));
    }
}
