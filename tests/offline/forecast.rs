//! `simsize forecast`, and the series that it reads.

use simsize::data::series::{Series, read};

use crate::support::Folder;

/// Five-minute samples, with a burst for three of every twelve.
pub fn bursts(rows: usize) -> String {
    let row = |step: usize| format!("{},{}\n", 300 * step, if step % 12 < 3 { 50 } else { 10 } + step % 5 / 4);
    ["timestamp_seconds,value\n".to_owned()].into_iter().chain((0..rows).map(row)).collect()
}

#[test]
fn the_next_rows_foresee_a_burst() {
    let folder = Folder::with(&[("series.csv", &bursts(238))]);
    folder.run("forecast series.csv --steps 7 --out out.csv");
    let rows = folder.numbers("out.csv");
    let seen: Vec<_> = rows.iter().map(|row| (row["row"], (row["forecast"] / 10.0).round())).collect();
    assert_eq!(seen, [(239., 1.), (240., 1.), (241., 5.), (242., 5.), (243., 5.), (244., 1.), (245., 1.)]);
    assert!(rows.iter().all(|row| row["upper"] >= row["forecast"]));
}

#[test]
fn a_backtest_never_sees_the_rows_that_it_must_not() {
    let changed = bursts(118) + "35400,900\n35700,0\n";
    let folder = Folder::with(&[("series.csv", &bursts(150)), ("changed.csv", &changed)]);
    let rows = |name| {
        folder.json(&format!("forecast {name} --steps 2 --backtest-from 101"))["rows"].as_array().unwrap().clone()
    };
    let (whole, changed) = (rows("series.csv"), rows("changed.csv"));
    assert_eq!((whole.len(), &whole[0]["row"], &whole[..20]), (50, &101.into(), &changed[..]));
}

#[test]
fn the_comparison_has_every_method_and_sets_a_pool_beside_hpa() {
    let folder = Folder::with(&[("series.csv", &bursts(200))]);
    let comparison = folder.json("forecast series.csv --steps 2 --compare")["comparison"].take();
    let error = |name: &str| {
        comparison["methods"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["error"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(comparison["methods"].as_array().unwrap().len(), 11);
    assert!(error("Auto") < 0.05 && error("PeriodicRvlbpnn") < 0.15 && error("Latest") > 0.5, "{comparison}");
    let scaler = |index: usize, field: &str| comparison["scalers"][index][field].as_f64().unwrap();
    assert!(scaler(0, "unmet") < 0.01 && scaler(1, "unmet") > 0.1, "{comparison}");
    assert!(scaler(2, "replica_hours") > 1.3 * scaler(0, "replica_hours"), "{comparison}");
}

#[test]
fn one_row_is_enough_to_react_to_and_bad_input_names_its_cause() {
    let file = |rows: &str| format!("timestamp_seconds,value\n{rows}");
    let folder =
        Folder::with(&[("one.csv", &file("0,7\n")), ("none.csv", &file("0,\n")), ("zero.csv", &file("0,0\n1,0\n"))]);
    let rows = folder.json("forecast one.csv --steps 3")["rows"].take();
    assert_eq!(rows[2], serde_json::json!({ "row": 4, "forecast": 7.0, "upper": 7.0 }));
    folder.refuses("forecast none.csv --steps 1", "no values");
    folder.refuses("forecast zero.csv --steps 1 --compare", "too little demand");
    folder.refuses("forecast one.csv --steps 1 --backtest-from 2", "from 1 to 1");
    folder.refuses("forecast one.csv --steps 0", "--steps");
    folder.refuses("forecast one.csv --steps 1 --out one.csv", "something else");
    for (rows, cause) in [
        ("0,-1\n", "line 2, column 2 (value): \"-1\" is not an amount"),
        ("0,many\n", "is not a number"),
        ("0,1\n5,1\n0,2\n", "line 4, column 1 (timestamp_seconds): \"0\" is the time of an earlier row"),
        ("soon,1\n", "is not a time"),
        ("0,1\n1,1\n2,1\n1e10,1\n", "past the limit"),
    ] {
        let message = read(file(rows).as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_series_as_people_save_it_reads_as_the_clean_one() {
    let clean = Series {
        step_seconds: 60.0,
        values: vec![Some(1.5), None, Some(3.0), None, Some(4.0)],
        steps_of_rows: vec![0, 1, 2, 4],
    };
    for file in [
        "timestamp_seconds,value\n0,1.5\n60,\n120,3\n240,4\n",
        "Queue length\r\n\r\nValue;Timestamp (seconds)\r\n4;240\r\n3;120\r\n\r\nNaN;60\r\n1,5;0\r\n",
        "Time,Value\n1767225600000,1.5\n1767225660000,null\n1767225720000,3\n1767225843000,4\n",
        "date\tdemand\n31/01/2026 12:00\t1.5\n31/01/2026 12:01\tN/A\n31/01/2026 12:02\t3\n31/01/2026 12:04\t4\n",
    ] {
        assert_eq!(read(file.as_bytes()), Ok(clean.clone()), "{file}");
    }
}
