//! Sound inputs, damaged at random, for every parser that simsize has of its own.
//!
//! `PROPTEST_CASES` sets how many are tried.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use simsize::data::{Run, duration, history, node, quantity, series, sweep, tasks};
use simsize::launch::Report;
use simsize::operator::history::{Methods, Models, Record};

use crate::support::seeded;

const HISTORIES: &[&str] = &[
    "kind,box,cpus,ranks,peak_memory_bytes,runtime_seconds,outcome,finished_at,observed_x\n\
     a,1,500m,2,2Gi,1h2m,oom,2026-01-02T03:04:05Z,7\na,\"2,5\",1,,1.5 GB,01:02:03,,2026-01-02,\n",
    "Title\r\n\r\nbox;Peak_Memory_Bytes;requested_memory_bytes\r\n1,5;1.234,5 MiB;3Gi\r\n",
    "JobID|JobName|State|Elapsed|End|NNodes|NTasks|AllocCPUS|ReqMem|MaxRSS|Timelimit|Comment\n\
     7_1|melt|COMPLETED|1-02:03:04|2026-01-02T03:04:05|2|4|8|4Gc||02:00:00|box=2\n\
     7_1.batch|batch|COMPLETED|00:01:00|2026-01-02T03:04:05|1|1|4||1024K||\n",
    "task_id\tname\tstatus\texit\tsubmit\trealtime\t%cpu\tpeak_rss\tmemory\tcpus\n\
     1\talign (1)\tCOMPLETED\t0\t2026-01-02 03:04:05.678\t1m 5s\t99.5%\t1.2 GB\t2 GB\t2\n",
];
const TABLES: &[&str] = &[
    "timestamp_seconds,value\n0,1\n60,2.5\n120,\n240,4\n",
    "timestamp;value\n2026-01-02 03:04;1,5\n2026-01-02 03:05;2\n",
];
const REPORT: &str = "simsize-report runtime_seconds=1.5 peak_memory_bytes=9 cpu_seconds=2 starved_share=0.5 \
                      oom_killed=1 observed_x=3\nthe simulator's own";
const STORED: &str = include_str!("../fixtures/history-format-1.jsonl");

/// What parsers tend to trip over.
#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "", "0", "9", "-", "+", ".", ",", ";", ":", "|", "=", "\"", "\t", "\n", "\r", " ", "\0", "e", "e308", "e-320", "e999",
    "NaN", "inf", "4294967296", "18446744073709551615", "99999999999999999999", "Ei", "d", "%", "é", "\u{a0}", "\u{feff}", "９",
];

fn damaged(sound: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let splinter =
        prop_oneof![9 => select(SPLINTERS).prop_map(Vec::from), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    let cuts = prop::collection::vec((any::<Index>(), prop_oneof![0..2_usize, 0..12_usize], splinter), 1..4);
    (select(sound), cuts).prop_map(|(text, cuts)| {
        cuts.into_iter().fold(Vec::from(text), |mut bytes, (at, length, splinter)| {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), splinter);
            bytes
        })
    })
}

fn damaged_text(sound: &'static [&'static str]) -> impl Strategy<Value = String> {
    damaged(sound).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn is_amount(number: f64) -> bool {
    (0.0..f64::INFINITY).contains(&number)
}

/// Whatever was read can be learnt from, and gives sizes and runtimes that can be used.
fn assert_usable(runs: &[Run]) {
    let unnamed = runs.iter().map(|run| Run { id: None, ..run.clone() });
    let models = Models::fit("a", unnamed.cycle().take(3 * runs.len()).collect(), Methods::default());
    for run in runs {
        assert!(models.memory.size(&run.setting, 1).bytes > 0);
        assert!(models.runtime.estimate(&run.setting).is_none_or(|estimate| is_amount(estimate.value)));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_quantity_is_refused_or_finite(text in damaged_text(&["1.5Gi", "500m", "12e-1"])) {
        prop_assert!(quantity::parse(&text).ok().is_none_or(f64::is_finite));
    }

    #[test]
    fn a_duration_is_refused_or_reads_back_as_it_is_shown(text in damaged_text(&["1h30m", "2.5d", "250ms"])) {
        if let Some(seconds) = duration::parse(&text).ok().map(|it| it.as_secs_f64()).filter(|&it| it < 1e18) {
            let shown = duration::parse(&duration::format(seconds)).unwrap().as_secs_f64();
            prop_assert!((shown - seconds).abs() <= 0.06 * seconds + 0.001);
        }
    }

    #[test]
    fn a_termination_message_is_ignored_or_holds_amounts(text in damaged_text(&[REPORT])) {
        if let Some(report) = Report::from_termination_message(&text) {
            let amounts = [report.cpu_seconds, report.throttled_share, report.starved_share, Some(report.runtime_seconds)];
            prop_assert!(amounts.into_iter().flatten().all(is_amount) && report.observed.values().all(|it| it.is_finite()));
        }
    }

    #[test]
    fn a_history_is_refused_or_can_be_stored_exported_and_learnt_from(bytes in damaged(HISTORIES)) {
        if let Some(runs) = history::read(&bytes).ok().map(|history| history.runs).filter(|runs| !runs.is_empty()) {
            let mut exported = Vec::new();
            history::write(&runs, &mut exported).unwrap();
            prop_assert_eq!(&history::read(&exported).unwrap().runs, &runs);
            prop_assert_eq!(&serde_json::from_str::<Vec<Run>>(&serde_json::to_string(&runs).unwrap()).unwrap(), &runs);
            assert_usable(&runs);
        }
    }

    #[test]
    fn a_stored_chunk_is_refused_or_can_be_learnt_from(text in damaged_text(&[STORED])) {
        let records = serde_json::Deserializer::from_str(&text).into_iter::<Record>();
        assert_usable(&records.flatten().take(9).map(|record| record.run).collect_vec());
    }

    #[test]
    fn any_other_table_is_read_or_refused_with_a_cause(bytes in prop_oneof![damaged(TABLES), damaged(HISTORIES)]) {
        let errors = [series::read(&bytes).err(), sweep::read(&bytes).err(), tasks::read(&bytes).err(), node::read(&bytes, |_| true).err()];
        prop_assert!(errors.iter().flatten().all(|error| !error.to_string().is_empty()));
    }
}

#[test]
fn the_inputs_are_sound_before_they_are_damaged() {
    HISTORIES.iter().for_each(|text| assert!(!history::read(text.as_bytes()).unwrap().runs.is_empty()));
    TABLES.iter().for_each(|text| drop(series::read(text.as_bytes()).unwrap()));
    assert!(Report::from_termination_message(REPORT).is_some());
}
