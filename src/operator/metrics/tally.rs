//! What the attempts of one namespace add up to.

use std::collections::BTreeMap;

use crate::data::Outcome;
use crate::operator::history::Change;

/// Sums since the operator started. Memory is in byte-seconds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    pub attempts: BTreeMap<Outcome, u64>,
    pub oom_kills_allowed: f64,
    pub held: f64,
    pub used: f64,
    /// A counter cannot fall, so what was held beyond the amount asked for is kept apart from what was saved.
    pub saved: f64,
    pub added: f64,
}

/// What attempts are measured against.
#[derive(Debug, Clone, Copy)]
pub struct Terms {
    pub oom_risk: f64,
    /// What a SimulationJob's template reserves. An adopted pod's record says what its owner asked for.
    pub template_bytes: u64,
}

impl Tally {
    pub fn add(&mut self, change: &Change, terms: Terms) {
        let (record, run) = (&change.record, &change.record.run);
        if let Some(peak) = run.peak_memory_bytes.filter(|_| record.is_measured()) {
            let counted = change.before.as_ref().and_then(|before| before.run.peak_memory_bytes);
            self.used += peak.saturating_sub(counted.unwrap_or_default()) as f64 * run.pod_seconds();
        }
        if change.before.is_some() {
            return;
        }
        let own = (run.requested_memory_bytes.unwrap_or_default(), terms.template_bytes);
        let (held, asked) = record.adopted.as_ref().map_or(own, |it| (it.held_bytes, it.asked_bytes));
        let asked = record.without_simsize(held, asked);
        *self.attempts.entry(run.outcome).or_default() += 1;
        self.oom_kills_allowed += terms.oom_risk;
        self.held += held as f64 * run.pod_seconds();
        self.saved += asked.saturating_sub(held) as f64 * run.pod_seconds();
        self.added += held.saturating_sub(asked) as f64 * run.pod_seconds();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Run;
    use crate::operator::history::Record;

    #[test]
    fn an_attempt_counts_once_and_a_kill_counts_against_the_saving() {
        let record = |outcome, given, peak_memory_bytes| {
            let (requested_memory_bytes, runtime_seconds) = (Some(given), Some(10.0));
            Record::from(Run { outcome, requested_memory_bytes, peak_memory_bytes, runtime_seconds, ..Run::default() })
        };
        let (unmeasured, measured) = (record(Outcome::Succeeded, 40, None), record(Outcome::Succeeded, 40, Some(30)));
        let mut tally = Tally::default();
        for (record, before) in [
            (record(Outcome::Oom, 20, Some(20)), None),
            (unmeasured.clone(), None),
            (measured.clone(), Some(unmeasured)),
            (measured.clone(), Some(measured)),
        ] {
            tally.add(&Change { record, before }, Terms { oom_risk: 0.25, template_bytes: 100 });
        }
        let attempts = [(Outcome::Succeeded, 1), (Outcome::Oom, 1)].into();
        assert_eq!(
            tally,
            Tally { attempts, oom_kills_allowed: 0.5, held: 600.0, used: 300.0, saved: 600.0, added: 200.0 }
        );
    }
}
