//! Export then import loses nothing, and no input makes a reader panic.

use jiff::Timestamp;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::{option, sample};
use simsize::data::{Outcome, Run, Setting, Value, history, sweep};

use crate::support::seeded;

const FILES: [&str; 3] = [
    include_str!("fixtures/sacct.txt"),
    include_str!("fixtures/trace.txt"),
    "a,cpus,runtime_seconds,finished_at\n1.5,2,3,2026-01-01\n",
];

/// Pieces that mean something to a spreadsheet or to the reader.
fn text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "", "a", "é", "0", "1", "234", ".", ",", ";", "|", "\t", "\n", "\r", " ", "\u{a0}", "'", "\"", "=", "+", "-",
        "@", "e5", "Gi", "NaN", "n/a", "inf", "Total", "SUM(A1)", "\u{feff}", "\0",
    ];
    vec(sample::select(pieces), 0..4).prop_map(|pieces| pieces.concat())
}

fn name() -> impl Strategy<Value = String> {
    let clashing = vec![
        "kind",
        "ID",
        "Peak Memory Bytes",
        "runtime_seconds",
        "observed_x",
        "parameter:kind",
        "JobID",
        "state",
        "in_bytes",
    ];
    prop_oneof![sample::select(clashing).prop_map(str::to_owned), text().prop_map(|name| name.trim().to_owned())]
}

fn number() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, ZERO};
    prop_oneof![POSITIVE | NEGATIVE | NORMAL | ZERO, (0..9999).prop_map(|thousandths| f64::from(thousandths) / 1e3)]
}

fn value() -> impl Strategy<Value = Value> {
    prop_oneof![number().prop_map(Value::Number), text().prop_map(Value::Text)]
}

prop_compose! {
    fn setting()(
        kind in text(),
        parameters in btree_map(name(), value(), 0..4),
        cpus in option::of(0.0..512.0),
        ranks in option::of(1..1000_u32),
        image in option::of(text()),
    ) -> Setting {
        Setting { kind, parameters: parameters.into_iter().collect(), cpus, ranks, image }
    }
}

prop_compose! {
    fn run()(
        id in option::of(text()),
        setting in setting(),
        [requested_memory_bytes, peak_memory_bytes] in prop::array::uniform(option::of(1..=1_u64 << 50)),
        outcome in sample::select(vec![Outcome::Succeeded, Outcome::Oom, Outcome::Failed, Outcome::Disrupted]),
        runtime_seconds in option::of(0.0..1e9),
        nanoseconds in option::of(0..i64::MAX),
        observed in btree_map(name(), number(), 0..3),
    ) -> Run {
        let finished_at = nanoseconds.map(|since_1970| Timestamp::from_nanosecond(since_1970.into()).unwrap());
        Run { id, setting, requested_memory_bytes, outcome, peak_memory_bytes, runtime_seconds, finished_at, observed }
    }
}

fn export(runs: &[Run]) -> Vec<u8> {
    let mut file = Vec::new();
    history::write(runs, &mut file).unwrap();
    file
}

#[test]
fn an_export_always_has_the_fixed_columns() {
    let header =
        "kind,cpus,ranks,requested_memory_bytes,outcome,peak_memory_bytes,runtime_seconds,finished_at,image,id\n";
    assert_eq!(export(&[]), header.as_bytes());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, ..seeded() })]

    #[test]
    fn an_export_reads_back_the_same(runs in vec(run(), 0..4)) {
        prop_assert_eq!(history::read(&export(&runs))?.runs, runs);
    }

    #[test]
    fn no_exported_cell_is_a_formula(runs in vec(run(), 1..4)) {
        let file = export(&runs);
        for record in csv::ReaderBuilder::new().has_headers(false).from_reader(&file[..]).records() {
            for cell in &record? {
                let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
                prop_assert!(!is_formula && !cell.starts_with(['\t', '\r']), "{cell:?}");
            }
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_in_one_line(
        file in sample::select(&FILES[..]),
        damage in vec((any::<sample::Index>(), 0..4_usize, text()), 1..4),
    ) {
        let mut file = file.as_bytes().to_vec();
        for (at, length, text) in damage {
            let start = at.index(file.len());
            file.splice(start..file.len().min(start + length), text.bytes());
        }
        for error in [history::read(&file).err(), sweep::read(&file).err()].into_iter().flatten() {
            prop_assert!(!error.to_string().contains(char::is_control), "{error}");
        }
    }
}
