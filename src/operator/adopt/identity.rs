//! What an adopted pod is a run of: its kind and its parameters.

use std::collections::BTreeMap;

use itertools::Itertools;
use k8s_openapi::api::core::v1::{Container, PodSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::api::ObjectMeta;

use crate::api::{Adopt, ParameterSource, names};
use crate::data::{Parameters, Setting, Value};
use crate::operator::history::{kind_name, may_be_credential, storable};
use crate::operator::variables::{expand, known_values};

const MOST_DISCOVERED: usize = 50;
const MOST_WORDS: usize = 1000;
const LONGEST_NAME_BYTES: usize = 60;
/// Argo's pods have helpers before the user's container, which has this name.
const USUAL_CONTAINER: &str = "main";

/// The index of the container to size.
pub fn container_index(adopt: &Adopt, pod: &PodSpec) -> Option<usize> {
    let named = |name: &str| pod.containers.iter().position(|container| container.name == name);
    match &adopt.container {
        Some(name) => named(name),
        None => named(USUAL_CONTAINER).or((!pod.containers.is_empty()).then_some(0)),
    }
}

/// All that is known of a pod before it runs, but its cores.
pub fn setting(adopt: &Adopt, metadata: &ObjectMeta, container: &Container) -> Setting {
    let pod = Visible::new(metadata, container);
    let groups = adopt.group_by.iter().map(|key| pod.metadata_value(&key.label, &key.annotation).unwrap_or_default());
    let named = |source: &ParameterSource| Some((source.name.clone(), storable(&source.name, &pod.value(source)?)?));
    Setting {
        kind: kind_name(&groups.collect_vec().join("_")),
        parameters: adopt
            .parameters
            .as_ref()
            .map_or_else(|| pod.numbers(), |all| all.iter().filter_map(named).collect()),
        cpus: None,
        ranks: Some(1),
        image: container.image.clone(),
    }
}

/// What a pod shows in plain sight. Nothing behind `valueFrom` or `envFrom` is ever looked up.
struct Visible<'a> {
    metadata: &'a ObjectMeta,
    container: &'a Container,
    variables: BTreeMap<&'a str, String>,
}

impl<'a> Visible<'a> {
    fn new(metadata: &'a ObjectMeta, container: &'a Container) -> Self {
        Self { metadata, container, variables: known_values(container) }
    }

    fn metadata_value(&self, label: &Option<String>, annotation: &Option<String>) -> Option<&'a str> {
        let look_up =
            |map: &'a Option<BTreeMap<String, String>>, key: &Option<String>| map.as_ref()?.get(key.as_ref()?);
        look_up(&self.metadata.labels, label).or(look_up(&self.metadata.annotations, annotation)).map(String::as_str)
    }

    fn completion_index(&self) -> Option<&'a str> {
        self.metadata_value(&None, &Some(names::COMPLETION_INDEX.into()))
    }

    fn variable(&self, name: &str) -> Option<String> {
        let index = self.completion_index().filter(|_| name == "JOB_COMPLETION_INDEX");
        self.variables.get(name).cloned().or(index.map(String::from))
    }

    fn value(&self, source: &ParameterSource) -> Option<String> {
        match (&source.env, &source.arg) {
            (Some(name), _) => self.variable(name),
            (_, Some(IntOrString::Int(index))) => {
                let word = self.container.args.as_ref()?.get(usize::try_from(*index).ok()?)?;
                Some(expand(word, |name| self.variable(name)))
            }
            (_, Some(IntOrString::String(flag))) => {
                self.words().into_iter().tuple_windows().find(|(word, _)| word == flag).map(|(_, value)| value)
            }
            _ => self.metadata_value(&source.label, &source.annotation).map(String::from),
        }
    }

    /// The command line as a shell would roughly split it, with `--flag=value` as two words.
    fn words(&self) -> Vec<String> {
        let line = self.container.command.iter().chain(&self.container.args).flatten();
        let split = |text: String| {
            let words = text.split(|c: char| c.is_whitespace() || "=;".contains(c)).filter(|word| !word.is_empty());
            words.map(|word| word.trim_matches(['"', '\'']).to_owned()).take(MOST_WORDS).collect_vec()
        };
        line.take(MOST_WORDS)
            .flat_map(|word| split(expand(word, |name| self.variable(name))))
            .take(MOST_WORDS)
            .collect()
    }

    /// Every numeric literal. One on the command line is named after the word before it.
    fn numbers(&self) -> Parameters {
        let (suspect, plain): (Vec<_>, Vec<_>) = self.variables.iter().partition(|(name, _)| may_be_credential(name));
        let mut found = plain.into_iter().map(|(name, text)| ((*name).to_owned(), text.clone())).collect_vec();
        found.extend(self.completion_index().map(|index| ("index".into(), index.into())));
        let (mut name, mut is_suspect) = ("arg".to_owned(), false);
        for word in self.words() {
            if let Value::Text(_) = Value::infer(&word) {
                is_suspect = may_be_credential(&word);
                // Any other word may be an input's name that differs from pod to pod, or something private.
                let flag = word.trim_start_matches('-');
                let is_name = flag.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c)) && !flag.is_empty();
                name = if is_name { flag.into() } else { "arg".into() };
            } else if !is_suspect && suspect.iter().all(|(_, text)| **text != word) {
                found.push((name.clone(), word));
            }
        }

        let mut numbers = Parameters::new();
        let numeric = found.into_iter().map(|(name, text)| (name, Value::infer(&text)));
        let numeric =
            numeric.filter(|(name, value)| matches!(value, Value::Number(_)) && name.len() <= LONGEST_NAME_BYTES);
        for (name, value) in numeric.take(MOST_DISCOVERED) {
            let candidates = [name.clone()].into_iter().chain((2..).map(|count| format!("{name}_{count}")));
            let unused = candidates.into_iter().find(|candidate| !numbers.contains_key(candidate));
            numbers.extend(unused.map(|name| (name, value)));
        }
        numbers
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn identify(mut adopt: serde_json::Value) -> (String, String) {
        adopt["selector"] = json!({});
        let metadata = json!({
            "labels": { "process": "NFCORE_ALIGN", "reads": "900" },
            "annotations": { names::COMPLETION_INDEX: "7" },
        });
        let container = json!({
            "name": "sim",
            "command": ["sh", "-c", "lmp -in run7.in 3 -v box $(BOX) --grid 64 32 --steps='500' --pin 4711 -p $(DB_PASSWORD)"],
            "args": ["cg", "--shift", "-0.5"],
            "env": [
                { "name": "BOX", "value": "20" },
                { "name": "MODE", "value": "fast" },
                { "name": "DB_PASSWORD", "value": "123456" },
                { "name": "HIDDEN", "valueFrom": { "secretKeyRef": { "name": "s", "key": "k" } } },
            ],
        });
        let setting =
            setting(&from_value(adopt).unwrap(), &from_value(metadata).unwrap(), &from_value(container).unwrap());
        (setting.kind, setting.parameters.iter().map(|(name, value)| format!("{name}={value}")).join(" "))
    }

    #[test]
    fn discovery_finds_numbers_but_never_what_may_be_a_credential() {
        let expected = "BOX=20 arg=3 box=20 grid=64 grid_2=32 index=7 shift=-0.5 steps=500";
        assert_eq!(identify(json!({})), (String::new(), expected.into()));
    }

    #[test]
    fn named_parameters_come_from_where_they_are_said_to_be() {
        let parameters = json!([
            { "name": "a", "env": "MODE" },
            { "name": "b", "arg": "--steps" },
            { "name": "c", "arg": 0 },
            { "name": "d", "label": "reads" },
            { "name": "e", "env": "JOB_COMPLETION_INDEX" },
            { "name": "f", "env": "HIDDEN" },
            { "name": "g", "annotation": "absent" },
        ]);
        let (kind, found) = identify(json!({ "parameters": parameters, "groupBy": [{ "label": "process" }] }));
        assert_eq!((kind.as_str(), found.as_str()), ("NFCORE_ALIGN", "a=fast b=500 c=cg d=900 e=7"));
    }
}
