//! A job's pod template, which the API server stores unchecked.

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::api::core::v1::{Container, ObjectFieldSelector, PodSpec, PodTemplateSpec};
use kube::api::ObjectMeta;
use serde_json::Value;

use crate::data::quantity;

/// A pod template with a container to size.
#[derive(Debug, Clone, PartialEq)]
pub struct Template {
    pub metadata: ObjectMeta,
    pub pod: PodSpec,
    /// A copy of the container that is sized.
    pub sized: Container,
}

impl Template {
    /// Reads a template. A misspelt field is refused, where dropping it would run something other than was meant.
    pub fn new(template: &Value, container: Option<&str>) -> Result<Self> {
        let parsed: PodTemplateSpec = serde_path_to_error::deserialize(template).map_err(|error| {
            let hint = if error.inner().to_string().ends_with("expected a string") { "; quote it" } else { "" };
            anyhow!("{error}{hint}")
        })?;
        if let Some(path) = first_dropped(template, &serde_json::to_value(&parsed)?) {
            bail!("unknown field {}", path.trim_start_matches('.'));
        }
        let pod = parsed.spec.context("it has no spec")?;
        ensure!(pod.resources.is_none(), "pod-level resources would override each run's size; set the containers'");
        for container in pod.containers.iter().chain(pod.init_containers.iter().flatten()) {
            let quantities = container.resources.iter().flat_map(|both| both.requests.iter().chain(&both.limits));
            for (resource, amount) in quantities.flatten() {
                quantity::parse(&amount.0).with_context(|| format!("{resource} of container {}", container.name))?;
            }
        }
        let sized = match container {
            Some(name) => pod.containers.iter().find(|container| container.name == name),
            None => pod.containers.first(),
        };
        let sized = sized.with_context(|| format!("it has no container {}", container.unwrap_or("to size")))?.clone();
        Ok(Self { metadata: parsed.metadata.unwrap_or_default(), pod, sized })
    }
}

/// The path of a field that did not survive being read and written again.
fn first_dropped(given: &Value, kept: &Value) -> Option<String> {
    match given {
        Value::Object(fields) => fields.iter().filter(|(_, value)| !value.is_null()).find_map(|(name, value)| {
            let rest = kept.get(name).map_or(Some(String::new()), |kept| first_dropped(value, kept))?;
            Some(format!(".{name}{rest}"))
        }),
        Value::Array(items) => {
            let rest = |index, item| first_dropped(item, kept.get(index)?);
            items.iter().enumerate().find_map(|(index, item)| Some(format!("[{index}]{}", rest(index, item)?)))
        }
        _ => None,
    }
}

/// A reference to one of a pod's own annotations, for the downward API.
pub fn annotation_field(name: &str) -> ObjectFieldSelector {
    ObjectFieldSelector { field_path: format!("metadata.annotations['{name}']"), api_version: None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(container: Value, sized: Option<&str>) -> Result<Template> {
        Template::new(&json!({ "spec": { "containers": [{ "name": "first" }, container] } }), sized)
    }

    #[test]
    fn the_named_container_or_else_the_first_is_sized() {
        let sim = json!({ "name": "sim", "args": [], "env": null, "resources": { "requests": { "cpu": 0.5 } } });
        assert_eq!(read(sim.clone(), None).unwrap().sized.name, "first");
        assert_eq!(read(sim, Some("sim")).unwrap().sized.name, "sim");
    }

    #[test]
    fn a_mistake_is_named_with_its_place() {
        for (container, sized, cause) in [
            (json!({ "resources": { "request": {} } }), None, "unknown field spec.containers[1].resources.request"),
            (
                json!({ "args": ["-n", 4] }),
                None,
                "spec.containers[1].args[1]: invalid type: integer `4`, expected a string; quote it",
            ),
            (
                json!({ "name": "sim", "resources": { "limits": { "memory": "2GB" } } }),
                None,
                "memory of container sim: \"2GB\"",
            ),
            (json!({ "name": "sim" }), Some("smi"), "it has no container smi"),
        ] {
            let error = format!("{:#}", read(container, sized).unwrap_err());
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
