//! Gives a run its shape and size, and says why.

use super::attempt::{Attempt, Resize, Retry, Tries};
use super::settle::Frame;
use crate::data::quantity::format_bytes;
use crate::data::{Setting, duration};
use crate::operator::history::Models;
use crate::operator::resources::{CpuWish, MemoryWish, fit};
use crate::operator::why;
use crate::sizing::memory::Basis;
use crate::sizing::shape::{self, Allowed, Shape};

/// Sizes the runs of one job.
#[derive(Clone, Copy)]
pub struct Sizer<'a> {
    pub frame: Frame<'a>,
    pub models: &'a Models,
}

impl Sizer<'_> {
    /// The next attempt at a run. `turn` counts the attempts that the sweep has started.
    pub fn attempt(self, run: u32, retry: Option<&Retry>, turn: u64) -> Attempt {
        let Frame { spec, room, now, .. } = self.frame;
        let (setting, why_shape) = self.shaped(run, retry, turn);
        let Shape { cpus, ranks } = Shape::of(&setting);
        let resize = retry.map_or(Resize::Afresh, |retry| retry.resize);
        let tries = retry.map(|retry| retry.tries).unwrap_or_default();
        let (wanted_bytes, why_memory) = self.memory(&setting, resize, tries);

        // After a failure or a wait in vain, the template is the safer bet.
        let is_wary = matches!(resize, Resize::Cautious(_)) || retry.is_some_and(|retry| retry.goes_last);
        let (cpu, why_cpu) = match self.models.cpu.request(&setting) {
            _ if spec.cpus.is_some() => (CpuWish::Chosen(cpus), why_shape.as_str()),
            Some(cores) if !is_wary => (CpuWish::Measured(cores), why::FOLLOWS_USE),
            _ => (CpuWish::Template, "as in the template"),
        };
        let bounds = room.bounds(ranks);
        let resources = fit(MemoryWish::Exactly(wanted_bytes), cpu, room.template, &bounds);
        let (peak, runtime) = (self.models.memory.estimate(&setting), self.models.runtime.estimate(&setting));

        let mut why = why::memory(resources, wanted_bytes, &why_memory, &bounds, peak) + &why::cpu(resources, why_cpu);
        why.extend(spec.ranks.iter().map(|_| format!("; ranks {ranks}: {why_shape}")));
        why.extend(runtime.map(|runtime| format!("; expected runtime {}", duration::format(runtime.value))));
        Attempt {
            run,
            tries: Tries { attempts: tries.attempts + 1, ..tries },
            resources,
            cpus: setting.cpus,
            ranks,
            container: spec.template.sized.name.clone(),
            image: setting.image,
            predicted_peak_bytes: peak.map(|peak| peak.value as u64),
            predicted_seconds: runtime.map(|runtime| runtime.value),
            why,
            blueprint: spec.blueprint.clone(),
            created_at: now,
        }
    }

    /// The run's setting in the shape that it should have, and why that shape.
    pub fn shaped(self, run: u32, retry: Option<&Retry>, turn: u64) -> (Setting, String) {
        let (allowed, setting) = (self.allowed(), self.smallest(run));
        let is_allowed = |&(cpus, ranks): &(u32, u32)| allowed.cpus.contains(&cpus) && allowed.ranks.contains(&ranks);
        let (shape, why) = match retry.map(|retry| (retry.shape.filter(is_allowed), retry.goes_last)) {
            Some((Some((cpus, ranks)), _)) => (Shape { cpus, ranks }, "as in the last attempt".into()),
            Some((None, true)) => return (setting, "the smallest shape, as the last attempt could not start".into()),
            _ => {
                let choice = shape::choose(&self.models.runtime, &setting, &allowed, self.frame.spec.goal, turn);
                (choice.shape, choice.reason.to_string())
            }
        };
        (self.in_shape(setting, shape), why)
    }

    /// The run's setting in the smallest shape allowed.
    pub fn smallest(self, run: u32) -> Setting {
        let Frame { spec, sweep, .. } = self.frame;
        let setting = Setting {
            parameters: sweep.parameters(run),
            image: spec.template.sized.image.clone(),
            ..Setting::default()
        };
        let allowed = self.allowed();
        self.in_shape(setting, Shape { cpus: *allowed.cpus.start(), ranks: *allowed.ranks.start() })
    }

    /// Unless cores are chosen, the template's stay as they are, whether a fraction or none.
    fn in_shape(self, setting: Setting, shape: Shape) -> Setting {
        let cpus =
            if self.frame.spec.cpus.is_some() { Some(shape.cpus.into()) } else { self.frame.room.template.cpu.most() };
        Setting { cpus, ranks: Some(shape.ranks), ..setting }
    }

    fn allowed(self) -> Allowed {
        let Frame { spec, room, .. } = self.frame;
        let ranks = spec.ranks.as_ref().map_or(1..=1, |(ranks, _)| ranks.clone());
        let bounds = room.bounds(*ranks.start()).cpu;
        let within = |cores: u32| (cores.max(bounds.min.ceil() as u32).min(bounds.max as u32)).max(1);
        let of_template = room.template.cpu.most().map_or(1, |cores| cores.ceil() as u32);
        let cpus =
            spec.cpus.as_ref().map_or(of_template..=of_template, |cpus| within(*cpus.start())..=within(*cpus.end()));
        Allowed { cpus, ranks }
    }

    fn memory(self, setting: &Setting, resize: Resize, tries: Tries) -> (u64, String) {
        let first_guess = self.frame.room.template.first_guess_bytes();
        match resize {
            Resize::Afresh => match self.models.memory.size(setting, first_guess) {
                size if size.basis == Basis::FirstGuess => {
                    (size.bytes, "the template's, until enough runs are measured".into())
                }
                size => (why::with_slack(size.bytes), size.basis.to_string()),
            },
            Resize::Keep(bytes) => (bytes, "as in the last attempt, which did not end for its size".into()),
            Resize::Cautious(bytes) => (bytes.max(first_guess), "at least the template's, after a failure".into()),
            Resize::Above(killed_at) => {
                // However sure the model is, a run that keeps being killed must soon reach its need or the maximum.
                let least = killed_at.saturating_mul(1 << (tries.oom_kills / 2).min(3));
                let bytes = why::with_slack(self.models.memory.size_after_oom(setting, killed_at)).max(least);
                (bytes, format!("raised after an OOM kill at {}", format_bytes(killed_at)))
            }
        }
    }
}
