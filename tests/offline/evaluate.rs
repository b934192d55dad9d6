//! `simsize evaluate`.

use serde_json::Value;

use crate::support::{Folder, melts};

/// The comparison as JSON, once its table is seen to have the same methods and these headings.
fn evaluate(target: &str, headings: &[&str]) -> Value {
    let folder = Folder::with(&[("runs.csv", &melts(30))]);
    let command = format!("evaluate runs.csv --target {target}");
    let ((table, _), json) = (folder.run(&command), folder.json(&command));
    let methods = json["methods"].as_array().unwrap().iter().map(|row| row["method"].as_str().unwrap());
    for start in methods.chain(headings.iter().copied()) {
        assert!(table.lines().any(|line| line.starts_with(&format!("{start} "))), "{start}: {table}");
    }
    json
}

#[test]
fn memory_has_the_papers_three_tables() {
    let json = evaluate("memory", &["METHOD", "KERNEL", "MEMBERS"]);
    let auto = &json["methods"][6];
    assert!(auto["method"] == "Auto" && auto["mre"]["mean"].as_f64().unwrap() < 0.05, "{json}");
    assert_eq!(json["kernels"].as_array().unwrap().len(), 4);
}

#[test]
fn runtime_has_the_papers_table_and_ranking() {
    let json = evaluate("runtime", &["METHOD", "INPUT"]);
    let auto = &json["methods"][12];
    assert!(auto["method"] == "Auto" && auto["accuracy"].as_f64().unwrap() > 0.9, "{json}");
    assert_eq!(json["ranking"].as_array().unwrap().len(), 2);
}

#[test]
fn too_few_runs_are_refused_with_the_number_needed() {
    let folder = Folder::with(&[("runs.csv", &melts(3))]);
    for target in ["memory", "runtime"] {
        folder.refuses(&format!("evaluate runs.csv --target {target}"), "at least");
    }
}
