//! `simsize replay --report`, as text. See `browser` for how it looks.

use itertools::Itertools;

use crate::support::{Folder, melts};

fn page(history: &str) -> String {
    let folder = Folder::with(&[("runs.csv", history)]);
    folder.run("replay runs.csv --report page.html");
    let page = folder.read("page.html");
    assert!(!page.contains("NaN") && !page.contains("inf%"), "{page}");
    page
}

fn sections(page: &str) -> Vec<&str> {
    page.split("<section id=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

#[test]
fn the_headline_is_the_saving_in_the_summary() {
    let folder = Folder::with(&[("runs.csv", &melts(60))]);
    let summary = folder.json("replay runs.csv --report page.html");
    let held = |sizer: usize| summary["sizers"][sizer]["held_gib_hours"].as_f64().unwrap();
    let saving = (100.0 * (1.0 - held(3) / held(0))).floor();
    let first = folder.read("page.html");
    assert!(first.contains(&format!("<em>{saving}% less</em> memory than was requested")), "{first}");
    assert_eq!(sections(&first), ["held", "peaks", "learning", "runtimes", "speed-up-1", "parameters"]);
    assert_eq!(page(&melts(60)), first);
}

#[test]
fn a_loss_is_reported_as_one() {
    let rows = (0..40).map(|run| format!("{0}Mi,{0}Mi\n", 1000 + run * 37 % 41 * 20)).join("");
    assert!(page(&format!("requested_memory_bytes,peak_memory_bytes\n{rows}")).contains("% more</em> memory"));
}

#[test]
fn a_thin_history_gets_the_parts_that_it_supports() {
    assert_eq!(sections(&page("peak_memory_bytes\n5Mi\n")), ["held", "peaks", "parameters"]);
    assert_eq!(sections(&page(&melts(40).replace("peak_memory", "observed"))), ["runtimes", "speed-up-1"]);
}

#[test]
fn the_page_stays_small_for_many_runs_and_kinds() {
    let small_kinds = (0..3_000).map(|kind| format!("{kind},1,1,1Gi,1Gi,1\n")).join("");
    let page = page(&(melts(1_000) + &small_kinds));
    assert!(page.len() < 250_000 && page.contains("These are 15 of 3,001."), "{}", page.len());
}
