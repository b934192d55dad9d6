//! The environment of a run.

use std::collections::BTreeSet;

use itertools::Itertools;
use k8s_openapi::api::core::v1::{EnvVar, EnvVarSource, PodSpec};
use sha2::{Digest, Sha256};

use super::{Manifest, every_container};
use crate::api::names;
use crate::launch::contract::{self, Mode};
use crate::operator::job::spec::Spec;
use crate::operator::job::sweep::Sweep;
use crate::operator::job::template::annotation_field;
use crate::operator::variables::{expand, known_values};

const RUN: &str = "SIMSIZE_RUN";
const ATTEMPT: &str = "SIMSIZE_ATTEMPT";
const REPEAT: &str = "SIMSIZE_REPEAT";
const SEED: &str = "SIMSIZE_SEED";
const MEMORY_BYTES: &str = "SIMSIZE_MEMORY_BYTES";
const THREADS: &str = "OMP_NUM_THREADS";
/// A prime, and below the 900,000,000 at which LAMMPS and other users of Marsaglia's generator stop.
const SEEDS: u64 = 899_999_963;
/// Keeps the seeds of neighbouring runs far apart, as weak generators need.
const SEED_STRIDE: u64 = 556_230_567;

impl Manifest<'_> {
    /// The parameters and simsize's own variables, as they should arrive.
    pub(super) fn variables(self) -> Vec<(String, String)> {
        let (run, cpus) = (self.attempt.run, self.attempt.whole_cpus());
        let mut own = vec![
            (RUN, run.to_string()),
            (ATTEMPT, self.attempt.number().to_string()),
            (REPEAT, (run % self.sweep.repeats()).to_string()),
            (SEED, seed(&self.spec.name, run).to_string()),
            (contract::CPUS, cpus.to_string()),
            (MEMORY_BYTES, self.attempt.resources.memory_bytes.to_string()),
        ];
        if self.spec.ranks.is_some() {
            own.extend([
                (contract::RANKS, self.attempt.ranks.to_string()),
                (contract::HOSTS, self.hosts().iter().join(",")),
            ]);
        }
        let parameters = self.sweep.values(run).map(|(name, value)| (name, value.to_owned()));
        parameters.chain(own).map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// They go first, since `$(name)` sees only the variables before it.
    pub(super) fn add_variables(self, pod: &mut PodSpec) {
        let literal = |name: &str, value: &str| EnvVar {
            name: name.into(),
            value: Some(value.replace('$', "$$")),
            value_from: None,
        };
        let mut shared = self.variables().iter().map(|(name, value)| literal(name, value)).collect_vec();
        if self.spec.ranks.is_some() {
            let index =
                EnvVarSource { field_ref: Some(annotation_field(names::COMPLETION_INDEX)), ..EnvVarSource::default() };
            shared.push(EnvVar { name: contract::RANK.into(), value: None, value_from: Some(index) });
        }
        // `mpirun` starts a process for each core, so threads would only crowd them.
        let threads = if matches!(self.spec.ranks, Some((_, Mode::Launcher))) { 1 } else { self.attempt.whole_cpus() };

        for container in every_container(pod) {
            let mut own = container.env.take().unwrap_or_default();
            own.retain(|variable| shared.iter().all(|shared| shared.name != variable.name));
            // What `envFrom` holds cannot be seen, and a variable here would override it.
            let may_set_threads = container.env_from.iter().flatten().next().is_some()
                || shared.iter().chain(&own).any(|variable| variable.name == THREADS);
            let is_sized = container.name == self.spec.template.sized.name;
            let threads = (is_sized && !may_set_threads).then(|| literal(THREADS, &threads.to_string()));
            container.env = Some(shared.iter().cloned().chain(threads).chain(own).collect());
        }
    }
}

/// Distinct for every run of a sweep, and the same whenever a job of this name is run.
fn seed(job: &str, run: u32) -> u64 {
    let start = Sha256::digest(job).iter().take(4).fold(0, |number, &byte| number << 8 | u64::from(byte));
    (start + u64::from(run) * SEED_STRIDE) % SEEDS + 1
}

/// The names that the template or a file refers to as `$(name)` and that nothing defines.
pub fn undefined_variables(spec: &Spec, sweep: &Sweep) -> Vec<String> {
    let mut everywhere = vec![RUN, ATTEMPT, REPEAT, SEED, contract::CPUS, MEMORY_BYTES, THREADS];
    everywhere.extend(spec.ranks.iter().flat_map(|_| [contract::RANKS, contract::HOSTS]));
    everywhere.extend(sweep.names().iter().map(String::as_str));

    let mut undefined = BTreeSet::new();
    let mut check = |text: &str, defined: &[&str]| {
        expand(text, |name| {
            // Anything else, such as `$(ls -l)` or `$((1 + 2))`, is meant for a shell.
            let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
            undefined
                .extend((is_name && !everywhere.contains(&name) && !defined.contains(&name)).then(|| name.to_owned()));
            None
        });
    };
    let pod = &spec.template.pod;
    let containers = pod.containers.iter().chain(pod.init_containers.iter().flatten());
    for container in containers.filter(|container| container.env_from.is_none()) {
        let mut defined = spec.ranks.iter().map(|_| contract::RANK).collect_vec();
        for variable in container.env.iter().flatten() {
            check(variable.value.as_deref().unwrap_or_default(), &defined);
            defined.push(&variable.name);
        }
        container.command.iter().chain(&container.args).flatten().for_each(|word| check(word, &defined));
    }
    let for_files = known_values(&spec.template.sized).into_keys().collect_vec();
    spec.files.iter().for_each(|file| check(&file.content, &for_files));
    undefined.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_are_positive_and_distinct() {
        let seeds = (0..100_000).map(|run| seed("melt", run)).collect_vec();
        assert!(seeds.iter().all_unique() && seeds.iter().all(|seed| (1..900_000_000).contains(seed)));
    }
}
