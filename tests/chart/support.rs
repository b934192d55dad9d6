//! Rendering the chart, and finding things in the result.

use std::io::Write;
use std::process::{Command, Output};

use serde_json::Value;

pub const CHART: &str = "charts/simsize";

pub fn helm_template(values: &Value) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{values}").unwrap();
    let mut helm = Command::new("helm");
    helm.env("KUBECONFIG", "/dev/null").args(["template", "simsize", CHART, "--namespace", "ops", "--values"]);
    helm.arg(file.path()).output().expect("helm should be on PATH")
}

pub fn objects(output: Output) -> Vec<Value> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_saphyr::from_multiple(&String::from_utf8(output.stdout).unwrap()).unwrap()
}

pub fn render(values: Value) -> Vec<Value> {
    objects(helm_template(&values))
}

pub fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

pub fn named<'a>(objects: &'a [Value], kind: &'a str, name: &str) -> &'a Value {
    let found = of_kind(objects, kind).find(|object| object["metadata"]["name"] == name);
    found.unwrap_or_else(|| panic!("there is no {kind} {name}"))
}

/// The names of the Deployments and Jobs whose pods have all of these labels.
pub fn pods_with<'a>(objects: &'a [Value], labels: &Value) -> Vec<&'a str> {
    names_with(objects.iter(), "/spec/template/metadata/labels", labels)
}

/// The names of the Services that have all of these labels.
pub fn services_with<'a>(objects: &'a [Value], labels: &Value) -> Vec<&'a str> {
    names_with(of_kind(objects, "Service"), "/metadata/labels", labels)
}

fn names_with<'a>(objects: impl Iterator<Item = &'a Value>, pointer: &str, labels: &Value) -> Vec<&'a str> {
    let matches = |own: &Value| labels.as_object().unwrap().iter().all(|(key, value)| own[key] == *value);
    let matching = objects.filter(|object| object.pointer(pointer).is_some_and(matches));
    matching.map(|object| object["metadata"]["name"].as_str().unwrap()).collect()
}

pub fn operator_pod(objects: &[Value]) -> &Value {
    &named(objects, "Deployment", "simsize")["spec"]["template"]["spec"]
}

pub fn arguments_about<'a>(objects: &'a [Value], topic: &str) -> Vec<&'a str> {
    let arguments = operator_pod(objects)["containers"][0]["args"].as_array().unwrap();
    arguments.iter().filter_map(Value::as_str).filter(|argument| argument.contains(topic)).collect()
}

pub fn chart_file(name: &str) -> Value {
    serde_saphyr::from_str(&std::fs::read_to_string(format!("{CHART}/files/{name}")).unwrap()).unwrap()
}
