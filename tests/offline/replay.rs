//! `simsize replay`, and what all commands share: files, pipes and errors.

use std::fs::File;
use std::process::Stdio;

use crate::support::{Folder, MIB, melts};

#[test]
fn simsize_wastes_far_less_than_its_peers_where_parameters_decide_memory() {
    let summary = Folder::with(&[("runs.csv", &melts(120))]).json("replay runs.csv");
    let sizers = summary["sizers"].as_array().unwrap();
    assert_eq!(sizers.iter().map(|cost| &cost["sizer"]).collect::<Vec<_>>(), ["requested", "VPA", "KRR", "simsize"]);
    let waste = |sizer: usize| sizers[sizer]["waste_after_warm_up"].as_f64().unwrap();
    assert!((0..3).all(|peer| 2.0 * waste(3) < waste(peer)), "{summary}");
}

#[test]
fn the_plan_has_a_line_an_attempt_until_one_fits() {
    let folder =
        Folder::with(&[("runs.csv", "kind,requested_memory_bytes,peak_memory_bytes\na,100Mi,900Mi\nb,,5Mi\n")]);
    folder.run("replay runs.csv --out plan.csv");
    assert!(folder.read("plan.csv").starts_with("row,attempt,memory_bytes\n1,1,104857600\n1,2,"));
    let plan = folder.numbers("plan.csv");
    let [killed @ .., fitted, second] = &plan[..] else { panic!("{plan:?}") };
    let peak = (900 * MIB) as f64;
    assert!(killed.iter().all(|attempt| attempt["memory_bytes"] < peak) && fitted["memory_bytes"] >= peak);
    assert_eq!([second["row"], second["attempt"], second["memory_bytes"]], [2.0, 1.0, (1024 * MIB) as f64]);
}

#[test]
fn a_run_in_flight_does_not_size_the_next() {
    let history = |peak: &str| format!("{}melt,20,1,8Gi,{peak},500\nmelt,20,1,8Gi,1000Mi,500\n", melts(30));
    let last_size = |peak, in_flight| {
        let folder = Folder::with(&[("runs.csv", &history(peak))]);
        folder.run(&format!("replay runs.csv --out plan.csv --in-flight {in_flight}"));
        folder.numbers("plan.csv").last().unwrap()["memory_bytes"]
    };
    assert_eq!(last_size("1000Mi", 2), last_size("7Gi", 2));
    assert!(last_size("1000Mi", 1) < last_size("7Gi", 1));
}

#[test]
fn the_same_input_gives_the_same_output_and_options_change_it() {
    let folder = Folder::with(&[("runs.csv", &melts(60))]);
    let table = |options| folder.run(&format!("replay runs.csv{options}"));
    let usual = table("");
    assert!(usual.0.starts_with("SIZED BY") && usual.1.is_empty(), "{usual:?}");
    assert_eq!(table(" --oom-risk-percent 2 --memory-method auto"), usual);
    assert_ne!(table(" --oom-risk-percent 0.1"), usual);
    assert_ne!(table(" --memory-method RandomForest"), usual);
}

#[test]
fn constant_and_extreme_values_get_a_finite_answer() {
    for row in ["1,1Gi,10\n", "1e300,1Pi,1e9\n", "-1e300,1,1e-9\n"] {
        let folder = Folder::with(&[("runs.csv", &format!("a,peak_memory_bytes,runtime_seconds\n{}", row.repeat(30)))]);
        let summary = folder.json("replay runs.csv");
        assert!(summary["sizers"][2]["waste"].as_f64().unwrap() >= 0.0, "{summary}");
    }
}

#[test]
fn a_mistake_is_refused_with_its_cause_and_loses_nothing() {
    let history = melts(3);
    let folder = Folder::with(&[
        ("runs.csv", &history),
        ("none.csv", "peak_memory_bytes\n"),
        ("timed.csv", "runtime_seconds\n1\n"),
        ("bad.csv", "peak_memory_bytes\n-1\n"),
    ]);
    for (arguments, cause) in [
        ("absent.csv", "cannot read absent.csv: No such file"),
        ("none.csv", "none.csv has a header but no runs"),
        ("timed.csv", "timed.csv has no succeeded run"),
        ("bad.csv --out runs.csv", "cannot read bad.csv: line 2, column 1 (peak_memory_bytes)"),
        ("runs.csv --out ./runs.csv", "uses that file for something else"),
        ("runs.csv --out same --report same", "uses that file for something else"),
        ("runs.csv --report absent/page.html", "its folder does not exist"),
        ("runs.csv --out /dev/full", "cannot write /dev/full: No space left"),
        ("runs.csv --in-flight 0", "--in-flight"),
        ("runs.csv --oom-risk-percent NaN", "a percentage from"),
        ("runs.csv --memory-method magic", "choose one of"),
    ] {
        folder.refuses(&format!("replay {arguments}"), cause);
    }
    assert_eq!(folder.read("runs.csv"), history);
}

#[test]
fn a_dash_reads_standard_input_and_warnings_stay_off_standard_output() {
    let folder = Folder::with(&[("sacct.txt", include_str!("fixtures/sacct.txt"))]);
    let piped = folder.command("convert -").stdin(File::open(folder.path("sacct.txt")).unwrap()).output().unwrap();
    let (stdout, stderr) = folder.run("convert sacct.txt");
    assert_eq!((piped.stdout, stdout.lines().count()), (stdout.clone().into_bytes(), 6));
    assert!(stderr.starts_with("warning: sacct.txt: line 12"), "{stderr}");
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let folder = Folder::with(&[("runs.csv", &melts(5_000))]);
    let mut child = folder.command("convert runs.csv").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
