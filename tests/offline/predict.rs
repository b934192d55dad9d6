//! `simsize predict`.

use crate::support::{Folder, melts, peak_bytes, runtime_seconds};

const PREDICT: &str = "predict queries.csv --history runs.csv";

fn folder(queries: &str) -> Folder {
    Folder::with(&[("runs.csv", &melts(60)), ("queries.csv", queries)])
}

#[test]
fn each_query_gets_both_outcomes_with_intervals_and_a_size() {
    let folder = folder("kind,side,cpus\nmelt,45,2\nmelt,15,8\n");
    assert_eq!(folder.run(&format!("{PREDICT} --out out.csv")), Default::default());
    let rows = folder.numbers("out.csv");
    assert_eq!(rows.len(), 2);
    for (row, (side, cpus)) in rows.iter().zip([(45, 2), (15, 8)]) {
        let peak = peak_bytes(side) as f64;
        for (name, truth) in [("peak_memory_bytes", peak), ("runtime_seconds", runtime_seconds(side, cpus))] {
            assert!((row[name] / truth - 1.0).abs() < 0.1, "{row:?}");
            assert!((row[&format!("{name}_low")]..row[&format!("{name}_high")]).contains(&row[name]), "{row:?}");
        }
        assert!((peak..1.5 * peak).contains(&row["memory_bytes"]), "{row:?}");
    }
    assert_eq!(folder.json(PREDICT)[1]["runtime_seconds"], rows[1]["runtime_seconds"]);
    assert!(folder.run(PREDICT).0.lines().nth(2).unwrap().ends_with("melt side=15 cpus=8"));
}

#[test]
fn a_query_is_matched_to_the_history_and_its_own_outcome_is_ignored() {
    let expected = folder("kind,side,cpus\nmelt,45,2\n").run(PREDICT);
    for queries in
        ["Kind;SIDE;CPUs\nMelt;45;2\n", "Next week\n\nside,cpus\n45,2\n", "side,cpus,runtime_seconds\n45,2,1\n"]
    {
        assert_eq!(folder(queries).run(PREDICT), expected, "{queries}");
    }
}

#[test]
fn only_the_outcomes_that_the_history_has_are_given() {
    for (outcome, header) in [
        ("runtime_seconds", "row,runtime_seconds,runtime_seconds_low,runtime_seconds_high"),
        ("peak_memory_bytes", "row,peak_memory_bytes,peak_memory_bytes_low,peak_memory_bytes_high,memory_bytes"),
    ] {
        let folder = Folder::with(&[("runs.csv", &format!("a,{outcome}\n1,2000000\n")), ("queries.csv", "a\n1\n")]);
        folder.run(&format!("{PREDICT} --out out.csv"));
        assert_eq!(folder.read("out.csv").lines().next(), Some(header));
    }
}

#[test]
fn an_unknown_kind_keeps_its_line_and_its_request() {
    let folder = folder("kind,side,requested_memory_bytes\nflow,45,3000000\n");
    let (_, stderr) = folder.run(&format!("{PREDICT} --out out.csv"));
    assert!(stderr.contains("too few measured runs of the kind \"flow\" to predict query 1"), "{stderr}");
    assert_eq!(folder.read("out.csv").lines().nth(1), Some("1,,,,3000000,,,"));
}

#[test]
fn a_misspelt_parameter_is_told() {
    let (_, stderr) = folder("sied,cpus\n45,2\n").run(PREDICT);
    assert!(stderr.contains("no parameter \"sied\"") && stderr.contains("gives the parameter \"side\""), "{stderr}");
}

#[test]
fn a_mistake_is_refused_with_its_cause() {
    folder("side\n").refuses(PREDICT, "queries.csv has a header but no queries");
    folder("box\n1\n").refuses(PREDICT, "cannot read queries.csv: found no header");
    folder("side\n1\n").refuses(&format!("{PREDICT} --out queries.csv"), "uses that file for something else");
    let failed = Folder::with(&[("runs.csv", "outcome,runtime_seconds\nfailed,1\n")]);
    failed.refuses(PREDICT, "runs.csv has no succeeded run");
}
