//! The adopted runs whose retry is still to come. Its pod is a new one, and only its setting shows what it is.

use crate::data::{Outcome, Run, Setting};

const RUNS_LOOKED_AT: usize = 2000;
const MOST_REMEMBERED: usize = 200;

/// Recent attempts that went wrong and have not been made good.
#[derive(Debug, Clone, Default)]
pub struct Kills(Vec<(Setting, Option<u64>)>);

impl Kills {
    /// From a history, oldest first.
    pub fn of(runs: impl DoubleEndedIterator<Item = Run>) -> Self {
        let newest_first: Vec<_> = runs.rev().take(RUNS_LOOKED_AT).collect();
        let mut open: Vec<(&Setting, Option<u64>)> = Vec::new();
        for run in newest_first.iter().rev() {
            match run.outcome {
                Outcome::Oom => open.push((&run.setting, run.requested_memory_bytes)),
                Outcome::Failed => open.push((&run.setting, None)),
                // Several pods can share a setting, so one success makes good only one of them.
                Outcome::Succeeded => {
                    let made_good = open.iter().rposition(|(setting, killed_at)| {
                        is_same(setting, &run.setting)
                            && (killed_at.is_none() || run.requested_memory_bytes > *killed_at)
                    });
                    if let Some((setting, killed_at)) = made_good.map(|index| open.remove(index)) {
                        open.retain(|(other, at)| !is_same(other, setting) || at.is_none() || *at >= killed_at);
                    }
                }
                Outcome::Disrupted => {}
            }
            open.drain(..open.len().saturating_sub(MOST_REMEMBERED));
        }
        Self(open.into_iter().map(|(setting, killed_at)| (setting.clone(), killed_at)).collect())
    }

    /// The largest limit at which a run of this setting was killed for memory.
    pub fn limit_for(&self, setting: &Setting) -> Option<u64> {
        self.0.iter().filter(|(other, _)| is_same(other, setting)).filter_map(|&(_, killed_at)| killed_at).max()
    }

    /// Whether one failed in any way. A failed allocation looks like any other failure.
    pub fn has_failed(&self, setting: &Setting) -> bool {
        self.0.iter().any(|(other, _)| is_same(other, setting))
    }
}

/// A retry may come with more cores.
fn is_same(a: &Setting, b: &Setting) -> bool {
    a.kind == b.kind && a.parameters == b.parameters
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_after(attempts: &[(Outcome, u64)]) -> Option<u64> {
        let run = |&(outcome, given)| Run { outcome, requested_memory_bytes: Some(given), ..Run::default() };
        Kills::of(attempts.iter().map(run)).limit_for(&Setting::default())
    }

    #[test]
    fn a_kill_is_remembered_until_a_larger_attempt_succeeds() {
        use Outcome::{Oom, Succeeded};
        assert_eq!(limit_after(&[(Oom, 100), (Oom, 200), (Succeeded, 100)]), Some(200));
        assert_eq!(limit_after(&[(Oom, 100), (Oom, 200), (Succeeded, 400)]), None);
        assert_eq!(limit_after(&[(Oom, 100), (Oom, 100), (Succeeded, 200)]), Some(100));
    }
}
