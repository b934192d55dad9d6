//! A sweep's CSV.

use simsize::data::sweep;

/// Each run as `name=value` pairs between bars.
fn runs(file: &str) -> Vec<String> {
    let rows = sweep::read(file.as_bytes()).unwrap().into_iter();
    rows.map(|row| row.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn values_arrive_as_typed() {
    let file = "a,b\n$(x) $$,\"say \"\"hi\"\", twice\"\n two words ,\"one\ntwo\"\n007,1.50\n'=1,\nNaN,\"1,2\"\na,b\n";
    let typed =
        ["a=$(x) $$|b=say \"hi\", twice", "a= two words |b=one\ntwo", "a=007|b=1.50", "a='=1|b=", "a=NaN|b=1,2"];
    assert_eq!(runs(file), [&typed[..], &["a=a|b=b"]].concat());
}

#[test]
fn one_column_may_hold_other_separators() {
    assert_eq!(runs("command\na; b | c\n"), ["command=a; b | c"]);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for file in [
        "Box,cutoff\n20,2.50\n4000,3\n",
        "\u{feff}Box,cutoff,\r\n20,2.50,\r\n,,\r\n4000,3,",
        "Box, cutoff\n20, 2.50\n4000, 3\n",
        "Box\tcutoff\n20\t2.50\n4000\t3\n",
        "sep=;\nBox;cutoff\n20;2,50\n4.000;3\n",
        "Melts in March,\n,\nBox,cutoff\n20,2.50\n4000,3\n",
    ] {
        assert_eq!(runs(file), ["Box=20|cutoff=2.50", "Box=4000|cutoff=3"], "{file}");
    }
}

#[test]
fn commas_stay_in_a_column_that_is_not_all_numbers() {
    assert_eq!(runs("a;grid\n1;1,2\n2;1,2,4\n"), ["a=1|grid=1,2", "a=2|grid=1,2,4"]);
}

#[test]
fn a_broken_table_is_refused_with_its_line() {
    for (file, start) in [
        ("a,b\n1,2\n3\n", "line 3: the header on line 1 has 2 cells, but this has 1"),
        ("a,b\n1,2\n\n3,4,5\n", "line 4: the header on line 1 has 2 cells, but this has 3"),
        ("a,b\n1,\"2\n3,4\n", "line 2: a quote is opened and never closed"),
        ("a,a\n1,2\n", "line 1, column 2 (a): \"a\" names a second column"),
        (",a,b\n0,1,2\n", "line 2, column 1: \"0\" is in a column that has no name"),
        ("a;b\n1;1,234\n", "line 2, column 2 (b): \"1,234\" could be 1234 or 1.234"),
        ("the solver\ncg\ngmres\n", "found no header"),
    ] {
        let message = sweep::read(file.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
