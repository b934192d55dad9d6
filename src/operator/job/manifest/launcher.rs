//! Puts the launcher in front of the sized container's command.

use k8s_openapi::api::core::v1::{
    Capabilities, Container, EmptyDirVolumeSource, PodSpec, ResourceRequirements, SeccompProfile, SecurityContext,
    Volume,
};

use super::{Manifest, mount};
use crate::launch::contract::{self, Gang};
use crate::operator::resources::{CpuWish, MemoryWish, fit};

const NAME: &str = "simsize-launcher";
const DEFAULT_TERMINATION_LOG: &str = "/dev/termination-log";

impl Manifest<'_> {
    pub(super) fn add_launcher(self, pod: &mut PodSpec) {
        let Some(image) = &self.spec.launcher else { return };
        let gang = self.spec.ranks.as_ref().map(|&(_, mode)| Gang { mode, start_timeout: self.spec.start_timeout });
        for container in self.sized(pod) {
            let log = container.termination_message_path.as_deref().unwrap_or(DEFAULT_TERMINATION_LOG);
            let falls_back = container.termination_message_policy.as_deref() == Some("FallbackToLogsOnError");
            container.command.get_or_insert_default().splice(0..0, contract::run_prefix(log, falls_back, gang));
        }

        // With no more than the sized container, it changes neither the pod's total nor its QoS class. A pod is
        // charged for its largest container even after it has ended, so with as much CPU, trimming would free none.
        let memory = MemoryWish::Exactly(self.attempt.resources.memory_bytes);
        let least = fit(memory, CpuWish::Measured(0.0), self.room.template, &self.room.bounds(self.attempt.ranks));
        let mut resources = ResourceRequirements::default();
        let has_cpu = self.attempt.resources.cpu_request_millis.is_some();
        let is_chosen_or_whole = self.spec.cpus.is_some() || self.room.template.is_guaranteed();
        if has_cpu && !is_chosen_or_whole { least } else { self.attempt.resources }.apply_to(&mut resources);
        let volume =
            Volume { name: NAME.into(), empty_dir: Some(EmptyDirVolumeSource::default()), ..Volume::default() };
        let installer = Container {
            name: NAME.into(),
            image: Some(image.name.clone()),
            image_pull_policy: Some(image.pull_policy.clone()),
            command: Some(contract::install_command()),
            resources: Some(resources),
            security_context: Some(restricted(pod)),
            volume_mounts: Some(vec![mount(&volume, contract::DIRECTORY)]),
            ..Container::default()
        };
        pod.init_containers.get_or_insert_default().insert(0, installer);
        self.add_volume(pod, volume, contract::DIRECTORY);
    }
}

/// What Pod Security `restricted` asks for. The user is the pod's, if it names one, and else the image's.
fn restricted(pod: &PodSpec) -> SecurityContext {
    let user = pod.security_context.as_ref().and_then(|context| context.run_as_user);
    SecurityContext {
        allow_privilege_escalation: Some(false),
        capabilities: Some(Capabilities { add: None, drop: Some(vec!["ALL".into()]) }),
        read_only_root_filesystem: Some(true),
        run_as_non_root: Some(user != Some(0)),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        ..SecurityContext::default()
    }
}
