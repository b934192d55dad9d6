//! `RUNS.csv` as people and spreadsheets save it.

use simsize::data::{MAX_FILE_BYTES, Outcome, Run, Setting, Value, history};

use crate::support::{is_refused, reads_as};

const CLEAN: &str = "\
kind,nx,density,solver,cpus,peak_memory_bytes,runtime_seconds,outcome
melt,40,0.73,cg,1,146821120,2.287,succeeded
melt,4400,0.8,gmres,2,107237376,1234.5,oom
";

fn one_cell(column: &str, cell: &str) -> String {
    let outcome = if column == "runtime_seconds" { "peak_memory_bytes" } else { "runtime_seconds" };
    format!("{outcome},{column}\n2000000,\"{cell}\"\n")
}

#[test]
fn every_column_reaches_its_field() {
    let file = "id,kind,image,cpus,ranks,requested_memory_bytes,outcome,peak_memory_bytes,runtime_seconds,\
                finished_at,observed_rollbacks,Box,solver,unset\n\
                007,melt,lmp:1,0.5,4,4000000,disrupted,3000000,2.5,2026-03-01T10:00:00Z,7,20,cg,\n";
    let parameters =
        [("Box".into(), Value::Number(20.0)), ("solver".into(), Value::Text("cg".into()))].into_iter().collect();
    let run = Run {
        id: Some("007".into()),
        setting: Setting {
            kind: "melt".into(),
            parameters,
            cpus: Some(0.5),
            ranks: Some(4),
            image: Some("lmp:1".into()),
        },
        requested_memory_bytes: Some(4_000_000),
        outcome: Outcome::Disrupted,
        peak_memory_bytes: Some(3_000_000),
        runtime_seconds: Some(2.5),
        finished_at: "2026-03-01T10:00:00Z".parse().ok(),
        observed: [("rollbacks".into(), 7.0)].into(),
    };
    assert_eq!(history::read(file.as_bytes()), Ok(history::History { runs: vec![run], warnings: vec![] }));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let german = CLEAN.replace(',', ";").replace('.', ",");
    for saved in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace("146821120", "\"146,821,120\"").replace("4400", "4.4E+03"),
        CLEAN
            .replace("peak_memory_bytes,runtime_seconds", "Peak Memory Bytes,Runtime (seconds)")
            .replace("oom", "OOMKilled"),
        format!("\u{feff}{CLEAN}"),
        format!("sep=;\n{german}"),
        format!("Melts; March, 2026\nKind,melt\n\n{CLEAN}"),
        format!("{CLEAN}{}", CLEAN.lines().next().unwrap()),
        german.replace("4400", "4.400").replace("1234", "1.234").replace("146821120", "146.821.120"),
        german.replace("1234", "1\u{a0}234"),
        german,
    ] {
        assert_eq!(reads_as(&saved, CLEAN), [""; 0]);
    }
    let utf_16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(history::read(&utf_16), history::read(CLEAN.as_bytes()));
}

#[test]
fn amounts_and_times_have_many_spellings() {
    let time = "2026-03-14T15:30:00Z";
    for (column, plain, spellings) in [
        ("peak_memory_bytes", "2147483648", &["2Gi", "2 GiB", "2048mi", "2.147483648e9", "2147483648 bytes"][..]),
        ("requested_memory_bytes", "1500000000", &["1.5 GB", "1,5 GB", "1500M", "1500000 kB"]),
        ("requested_memory_bytes", "", &["0"]),
        ("input_bytes", "1024", &["1Ki"]),
        ("cpus", "0.7", &["700m"]),
        ("ranks", "2", &["2.0"]),
        ("runtime_seconds", "5400", &["1h30m", "1.5 h", "90 min", "01:30:00", "0-01:30:00", "5400s"]),
        ("finished_at", time, &["2026-03-14 21:00:00+05:30", "2026-03-14T16:30:00+0100", "2026-03-14 15:30 UTC"]),
        ("finished_at", time, &["14.03.2026 15:30", "14/03/2026 15:30:00", "3/14/26 3:30 PM", "2026/03/14 15:30"]),
        ("finished_at", time, &["14 Mar 2026 15:30", "March 14, 2026 15:30", "1773502200", "1773502200000"]),
    ] {
        for spelling in spellings {
            reads_as(&one_cell(column, spelling), &one_cell(column, plain));
        }
    }
}

#[test]
fn one_date_shows_the_order_of_all() {
    let file = |one, other| format!("runtime_seconds,finished_at\n1,{one}\n1,{other}\n");
    reads_as(&file("01/02/2026", "13/02/2026"), &file("2026-02-01", "2026-02-13"));
    reads_as(&file("01/02/2026", "01/13/2026"), &file("2026-01-02", "2026-01-13"));
    is_refused(file("01/02/2026", "01/03/2026"), "line 2, column 2 (finished_at): \"01/02/2026\" could have the day");
}

#[test]
fn a_number_with_two_readings_is_refused() {
    is_refused("nx;runtime_seconds\n1;1.234\n", "line 2, column 2 (runtime_seconds): \"1.234\" could be 1.234 or 1234");
    is_refused("nx,runtime_seconds\n\"1,234\",5\n", "line 2, column 1 (nx): \"1,234\" could be 1234 or 1.234");
}

#[test]
fn an_impossible_value_is_refused_with_its_place() {
    for (column, cell, problem) in [
        ("peak_memory_bytes", "-5", "is negative"),
        ("peak_memory_bytes", "1e300", "is above 1 PiB"),
        ("peak_memory_bytes", "inf", "is not a size"),
        ("peak_memory_bytes", "2 gallons", "is not a size"),
        ("runtime_seconds", "12:30", "is not a length of time"),
        ("runtime_seconds", "1e10", "is above a billion seconds"),
        ("cpus", "many", "is not a number of cores"),
        ("ranks", "1.5", "is not a whole number"),
        ("ranks", "0", "is too few"),
        ("outcome", "fine", "is not succeeded, oom"),
        ("finished_at", "2026-02-30", "is not a time"),
    ] {
        is_refused(one_cell(column, cell), &format!("line 2, column 2 ({column}): \"{cell}\" {problem}"));
    }
}

#[test]
fn a_broken_table_is_refused_with_its_line() {
    for (file, message) in [
        ("", "the file is empty"),
        ("nx,memory\n1,2\n", "found no header: expected a line that names peak_memory_bytes"),
        ("a,runtime_seconds\r\n\r\n\"x\r\ny\",1\r\n2\r\n", "line 5: the header on line 1 has 2 cells, but this has 1"),
        ("a,runtime_seconds\r1,2,5\r", "line 2: the header on line 1 has 2 cells, but this has 3"),
        ("runtime_seconds,a\n1,\"x\n2,y\n", "line 2: a quote is opened and never closed"),
        ("runtime_seconds, a\n1, \"x\"\n", "line 2, column 2 (a): \"\\\"x\\\"\" has a space before its opening quote"),
        ("runtime_seconds,,a\n1,2,3\n", "line 2, column 2: \"2\" is in a column that has no name on line 1"),
        ("cpus,runtime_seconds,CPUs\n", "line 1, column 3 (CPUs): \"CPUs\" names a second column"),
    ] {
        is_refused(file, message);
    }
    is_refused(b"runtime_seconds,a\n1,\xb5m\n", "line 2 is not UTF-8 text");
}

#[test]
fn a_file_past_a_limit_is_refused() {
    is_refused(vec![0; MAX_FILE_BYTES + 1], "the file is past the limit of 256 MiB");
    is_refused(vec![b','; 2 << 20], "the file is past the limit of 1 MiB in a line");
    is_refused(format!("runtime_seconds{}\n", ",a".repeat(1_000)), "the file is past the limit of 1000 columns");
    is_refused(format!("runtime_seconds\n{}", "1\n".repeat(2_000_001)), "the file is past the limit of 2000000 rows");
}

#[test]
fn what_is_left_out_is_told() {
    for (file, same, warning) in [
        (
            "a,runtime_seconds\n1,NaN\n2,NaN\n",
            "a,runtime_seconds\n1,\n2,\n",
            "\"NaN\" is read as missing (1 more like it)",
        ),
        (
            "a,runtime_seconds\n#DIV/0!,1\n",
            "runtime_seconds\n1\n",
            "line 2, column 1 (a): \"#DIV/0!\" is read as missing",
        ),
        (",a,runtime_seconds\n0,5,1\n", "a,runtime_seconds\n5,1\n", "is left out, as its column has no name"),
        (
            "kind,runtime_seconds\na,1\nTotal,1\n",
            "kind,runtime_seconds\na,1\n",
            "line 3, column 1 (kind): \"Total\" starts",
        ),
        ("a,runtime_seconds\n-,---\n1,2\n", "a,runtime_seconds\n1,2\n", "starts a row of nothing but dashes"),
        ("observed_a,runtime_seconds\nx,1\n", "runtime_seconds\n1\n", "is left out, as it is not a number"),
    ] {
        std::assert_matches!(&reads_as(file, same)[..], [only] if only.contains(warning), "{file}");
    }
}

#[test]
fn what_looks_mistaken_is_told() {
    for (file, warning) in [
        ("a,runtime_seconds\n1,1\nabout 2,1\n", "line 3, column 1 (a): \"about 2\" is read as a category"),
        ("a,runtime_seconds\n\"1,5\",2.5\n", "line 2, column 1 (a): \"1,5\" is read as a category, as the file's"),
        ("peak_memory_bytes\n512\n", "the largest peak is only 512 bytes"),
        ("kind,runtime_seconds\nmelt,1\nMelt,1\n", "the kinds \"Melt\" and \"melt\" are spelt differently"),
        ("id,runtime_seconds\n1,1\n1,2\n", "more than one row has the id \"1\""),
        ("MaxRSS,runtime_seconds\n1,1\n", "\"MaxRSS\" is learnt from as a parameter"),
    ] {
        let warnings = history::read(file.as_bytes()).unwrap().warnings;
        std::assert_matches!(&warnings[..], [only] if only.starts_with(warning));
    }
}

#[test]
fn a_category_named_total_is_no_row_of_totals() {
    let history = history::read(b"mode,runtime_seconds\ntotal,1\npartial,2\ntotal,3\n").unwrap();
    assert_eq!((history.runs.len(), history.warnings.len()), (3, 0));
}
