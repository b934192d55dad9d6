//! The API reference, written from the same definitions that the API server enforces.

use itertools::Itertools;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Value, json};

use crate::api;

pub fn markdown() -> String {
    let kinds = api::definitions().iter().map(section).join("\n");
    format!(
        "<!-- Generated from src/api by `./dev generate`. -->\n# API reference\n\n\
         Every kind is in `simsize.dev/v1alpha1` and in the category `simsize`. `kubectl explain` gives the same text.\n\
         A field in **bold** is required once its parent is given.\n\n{kinds}"
    )
}

fn section(definition: &CustomResourceDefinition) -> String {
    let spec = json!(definition.spec);
    let (schema, names) = (&spec["versions"][0]["schema"]["openAPIV3Schema"], &definition.spec.names);
    let short_names = names.short_names.iter().flatten().map(|name| format!(" Short name: `{name}`.")).join("");
    let (kind, scope, about, rows) =
        (&names.kind, &definition.spec.scope, text(&schema["description"]), rows("", schema));
    format!("## {kind}\n\n{about} Scope: {scope}.{short_names}\n\n| Field | Type | Meaning |\n|---|---|---|\n{rows}")
}

/// A row for each field below `schema`, depth first.
fn rows(path: &str, schema: &Value) -> String {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let row = |(name, field): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let (path, bold) = (format!("{path}{name}"), if is_required { "**" } else { "" });
        let below = match field.get("items") {
            // Kubernetes' own type needs no telling.
            _ if name == "conditions" => String::new(),
            Some(item) => rows(&format!("{path}[]."), item),
            None => rows(&format!("{path}."), field),
        };
        format!("| {bold}`{path}`{bold} | {} | {} |\n{below}", type_of(field), text(&field["description"]))
    };
    fields.map(row).collect()
}

fn type_of(field: &Value) -> String {
    let choices = field["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).join("`, `");
    let bounds = [("from", "minimum"), ("to", "maximum")].into_iter();
    let bounds = bounds.filter_map(|(word, key)| Some(format!(" {word} {}", field[key].as_f64()?))).join("");
    match field["type"].as_str() {
        _ if !choices.is_empty() => format!("`{choices}`"),
        Some("array") => format!("list of {}", type_of(&field["items"])),
        Some("object") if field["additionalProperties"].is_object() => "map".into(),
        Some(name) => format!("{name}{bounds}"),
        None => "number or string".into(),
    }
}

fn text(description: &Value) -> String {
    description.as_str().unwrap_or_default().split_whitespace().join(" ").replace('|', "\\|")
}
