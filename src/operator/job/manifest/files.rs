//! `spec.files`, carried in the pod's own annotations, so that they need no object that could outlive or miss it.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{DownwardAPIVolumeFile, DownwardAPIVolumeSource, PodSpec, Volume, VolumeMount};

use super::{Manifest, every_container, mount};
use crate::api::names;
use crate::operator::job::template::annotation_field;
use crate::operator::variables::{expand, known_values};

/// A file may be a script.
const MODE: i32 = 0o555;

impl Manifest<'_> {
    /// The variables must have been added.
    pub(super) fn add_files(self, pod: &mut PodSpec, annotations: &mut BTreeMap<String, String>) {
        let Some(sized) = self.sized(pod).next().filter(|_| !self.spec.files.is_empty()).cloned() else { return };
        let values = known_values(&sized);
        let mut volume = Volume { name: "simsize-files".into(), ..Volume::default() };
        let mut items = Vec::new();
        for (index, file) in self.spec.files.iter().enumerate() {
            let annotation = format!("{}{index}", names::FILE_PREFIX);
            let field_ref = Some(annotation_field(&annotation));
            items.push(DownwardAPIVolumeFile {
                path: index.to_string(),
                field_ref,
                ..DownwardAPIVolumeFile::default()
            });
            annotations.insert(annotation, expand(&file.content, |name| values.get(name).cloned()));

            // Mounting one file leaves the rest of its directory as the image has it.
            let mount =
                VolumeMount { sub_path: Some(index.to_string()), read_only: Some(true), ..mount(&volume, &file.path) };
            every_container(pod)
                .for_each(|container| container.volume_mounts.get_or_insert_default().push(mount.clone()));
        }
        volume.downward_api =
            Some(DownwardAPIVolumeSource { default_mode: Some(MODE), items: Some(items), ..Default::default() });
        pod.volumes.get_or_insert_default().push(volume);
    }
}
