//! The objects of one attempt: its Job, and for several ranks a Service and a Secret.

mod files;
mod launcher;
mod ranks;
mod variables;

use std::collections::BTreeMap;

use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec, Volume, VolumeMount};
use kube::Resource;
use kube::api::ObjectMeta;

pub use variables::undefined_variables;

use super::attempt::Attempt;
use super::spec::Spec;
use super::sweep::Sweep;
use crate::api::{SimulationJob, names};
use crate::operator::resources::Room;

/// All that an attempt's objects are made from.
#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    pub spec: &'a Spec,
    pub sweep: &'a Sweep,
    pub attempt: &'a Attempt,
    pub room: &'a Room,
}

/// The labels of an attempt's objects.
pub fn labels(spec: &Spec, attempt: &Attempt) -> BTreeMap<String, String> {
    BTreeMap::from([
        (names::JOB.into(), spec.name.clone()),
        (names::SWEEP.into(), spec.sweep_id.clone()),
        (names::RUN.into(), attempt.run.to_string()),
        (names::ATTEMPT.into(), attempt.number().to_string()),
    ])
}

impl Manifest<'_> {
    pub fn job(self, owner: &SimulationJob) -> Job {
        let mut metadata = self.metadata(self.name(), owner);
        metadata.labels = Some(self.labelled(self.spec.job_metadata.labels.clone()));
        metadata.annotations = Some(self.spec.job_metadata.annotations.clone());
        let pods = i32::try_from(self.attempt.ranks).ok();
        let spec = JobSpec {
            // simsize does the retrying, since the next attempt may need another size.
            backoff_limit: Some(0),
            completion_mode: self.spec.ranks.is_some().then(|| "Indexed".into()),
            completions: pods,
            parallelism: pods,
            template: self.pod(),
            ..JobSpec::default()
        };
        Job { metadata, spec: Some(spec), status: None }
    }

    fn pod(self) -> PodTemplateSpec {
        let template = &self.spec.template;
        let mut annotations = template.metadata.annotations.clone().unwrap_or_default();
        annotations.insert(names::WHY.into(), self.attempt.why.clone());
        if self.spec.job_metadata.labels.keys().any(|key| names::is_queue_key(key)) {
            annotations.insert(names::QUEUED.into(), "true".into());
        }

        let mut pod = template.pod.clone();
        pod.restart_policy = Some("Never".into());
        // On the pod, unlike on the Job, it leaves out the time spent waiting for a node.
        if let Some(timeout) = self.spec.run_timeout {
            pod.active_deadline_seconds = Some(timeout.as_secs_f64().ceil() as i64);
        }
        for container in self.sized(&mut pod) {
            self.attempt.resources.apply_to(container.resources.get_or_insert_default());
        }
        self.add_variables(&mut pod);
        self.add_files(&mut pod, &mut annotations);
        self.add_ranks(&mut pod);
        self.add_launcher(&mut pod);

        let metadata = ObjectMeta {
            labels: Some(self.labelled(template.metadata.labels.clone().unwrap_or_default())),
            annotations: Some(annotations),
            finalizers: Some(
                template.metadata.finalizers.iter().flatten().cloned().chain([names::FINALIZER.into()]).collect(),
            ),
            ..ObjectMeta::default()
        };
        PodTemplateSpec { metadata: Some(metadata), spec: Some(pod) }
    }

    fn name(self) -> String {
        self.spec.job_name(self.attempt.run, self.attempt.number())
    }

    fn metadata(self, name: String, owner: &impl Resource<DynamicType = ()>) -> ObjectMeta {
        ObjectMeta {
            name: Some(name),
            labels: Some(labels(self.spec, self.attempt)),
            owner_references: Some(owner.controller_owner_ref(&()).into_iter().collect()),
            ..ObjectMeta::default()
        }
    }

    fn labelled(self, mut given: BTreeMap<String, String>) -> BTreeMap<String, String> {
        given.extend(labels(self.spec, self.attempt));
        given
    }

    fn sized(self, pod: &mut PodSpec) -> impl Iterator<Item = &mut Container> {
        pod.containers.iter_mut().filter(move |container| container.name == self.spec.template.sized.name)
    }

    /// Adds a volume, and mounts it in the sized container.
    fn add_volume(self, pod: &mut PodSpec, volume: Volume, path: &str) {
        self.sized(pod)
            .for_each(|container| container.volume_mounts.get_or_insert_default().push(mount(&volume, path)));
        pod.volumes.get_or_insert_default().push(volume);
    }
}

fn mount(volume: &Volume, path: &str) -> VolumeMount {
    VolumeMount { name: volume.name.clone(), mount_path: path.into(), ..VolumeMount::default() }
}

fn every_container(pod: &mut PodSpec) -> impl Iterator<Item = &mut Container> {
    pod.init_containers.iter_mut().flatten().chain(&mut pod.containers)
}

#[cfg(test)]
mod tests;
