//! What the pods of one run need to find and reach each other.

use std::collections::BTreeMap;

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{
    EmptyDirVolumeSource, PodSpec, Secret, SecretVolumeSource, Service, ServiceSpec, Volume,
};

use super::{Manifest, labels};
use crate::launch::contract::{self, Host, Mode};

const SHARED_MEMORY: &str = "/dev/shm";

impl Manifest<'_> {
    /// Whether rank 0 reaches others over ssh.
    pub fn needs_keys(self) -> bool {
        self.attempt.ranks > 1 && matches!(self.spec.ranks, Some((_, Mode::Launcher)))
    }

    /// The attempt's own ssh keys, which go when its Job does.
    pub fn secret(self, job: &Job, keys: BTreeMap<String, String>) -> Secret {
        Secret {
            metadata: self.metadata(self.name(), job),
            string_data: Some(keys),
            immutable: Some(true),
            ..Secret::default()
        }
    }

    /// The headless Service that gives each of several ranks a name.
    pub fn service(self, job: &Job) -> Option<Service> {
        let spec = ServiceSpec {
            cluster_ip: Some("None".into()),
            // Ranks wait for each other before any of them is ready.
            publish_not_ready_addresses: Some(true),
            selector: Some(labels(self.spec, self.attempt)),
            ..ServiceSpec::default()
        };
        Some(Service { metadata: self.metadata(self.subdomain()?, job), spec: Some(spec), status: None })
    }

    pub(super) fn hosts(self) -> Vec<Host> {
        let domain = self.subdomain().map(|subdomain| format!(".{subdomain}")).unwrap_or_default();
        let host = |rank| Host { name: format!("{}-{rank}{domain}", self.name()), slots: self.attempt.whole_cpus() };
        (0..self.attempt.ranks).map(host).collect()
    }

    pub(super) fn add_ranks(self, pod: &mut PodSpec) {
        if self.spec.ranks.is_none() {
            return;
        }
        pod.subdomain = self.subdomain();
        // MPI passes messages within a pod through shared memory, of which a container has only 64 MiB.
        if self.spec.template.sized.volume_mounts.iter().flatten().all(|mount| mount.mount_path != SHARED_MEMORY) {
            let in_memory = EmptyDirVolumeSource { medium: Some("Memory".into()), ..EmptyDirVolumeSource::default() };
            let volume = Volume { name: "simsize-shm".into(), empty_dir: Some(in_memory), ..Volume::default() };
            self.add_volume(pod, volume, SHARED_MEMORY);
        }
        if self.needs_keys() {
            let secret = SecretVolumeSource { secret_name: Some(self.name()), ..SecretVolumeSource::default() };
            let volume = Volume { name: "simsize-keys".into(), secret: Some(secret), ..Volume::default() };
            self.add_volume(pod, volume, contract::KEYS_DIRECTORY);
        }
    }

    /// It starts with a letter, as a Service's name must, and is short, as Open MPI wants host names to be.
    fn subdomain(self) -> Option<String> {
        (self.attempt.ranks > 1)
            .then(|| format!("s{}-{}-{}", self.spec.sweep_id, self.attempt.run, self.attempt.number()))
    }
}
