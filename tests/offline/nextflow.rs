//! Nextflow's trace file.

use crate::support::{is_refused, reads_as};

const TRACE: &str = include_str!("fixtures/trace.txt");
const RUNS: &str = "\
id,kind,outcome,peak_memory_bytes,runtime_seconds,finished_at,observed_read_bytes,observed_written_bytes
\"nextflow-45/ab752a-QC:FASTQC (liver, day (2))\",QC:FASTQC,succeeded,1.5Gi,58.5,2026-03-01T10:01:05.25Z,2Mi,512
nextflow-72/db873d-ALIGN (1),ALIGN,oom,,0.9,2026-03-01T10:00:10Z,,
nextflow-53/d13188-ALIGN (1),ALIGN,succeeded,12Gi,91800,2026-03-02T13:00:00Z,1Gi,0
nextflow-26/f65116-INDEX,INDEX,disrupted,,,2026-03-01T12:00:00Z,,
";

#[test]
fn the_default_trace_gives_a_run_for_each_task() {
    assert_eq!(reads_as(TRACE, RUNS), [""; 0]);
}

#[test]
fn a_raw_trace_is_in_bytes_and_milliseconds() {
    let trace = "process,status,container,cpus,memory,complete,realtime,peak_rss\n\
                 ALIGN,COMPLETED,bwa:0.7,4,8589934592,1772359200500,1500,3145728\n";
    let runs = "kind,image,cpus,requested_memory_bytes,finished_at,runtime_seconds,peak_memory_bytes\n\
                ALIGN,bwa:0.7,4,8Gi,2026-03-01T10:00:00.5Z,1.5,3Mi\n";
    assert_eq!(reads_as(trace, runs), [""; 0]);
}

#[test]
fn joined_traces_count_each_task_once() {
    let warnings = reads_as(&TRACE.repeat(2), RUNS);
    assert!(warnings[0].ends_with("the same task stands above (3 more like it)"), "{warnings:?}");
}

#[test]
fn what_cannot_be_read_names_the_fix() {
    is_refused("status\trealtime\n", "line 1: there is no process or name column; add it to trace.fields");
    is_refused(TRACE.replace("12 GB", "lots"), "line 4, column 11 (peak_rss): \"lots\" is not a size");
}
