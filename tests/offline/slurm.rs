//! The output of `sacct -P`.

use crate::support::{is_refused, reads_as};

const SACCT: &str = include_str!("fixtures/sacct.txt");

#[test]
fn a_job_and_its_steps_become_one_run_with_a_pod_for_each_node() {
    let runs = "\
id,kind,box,cpus,ranks,requested_memory_bytes,outcome,peak_memory_bytes,runtime_seconds,finished_at,observed_cpu_seconds
slurm-101-1772359200,melt,20,2,1,8Gi,succeeded,2Gi,600,2026-03-01T10:00:00Z,1170.5
slurm-102_7-1772445600,melt,60,4,2,16Gi,succeeded,6Gi,93630,2026-03-02T10:00:00Z,691200
slurm-103-1772532000,melt,,4,1,4000Mi,oom,4000Mi,60,2026-03-03T10:00:00Z,
slurm-104,mesh,,,1,4Gi,disrupted,,0,,
slurm-105-1772618400,mesh,,1,1,,failed,,3600,2026-03-04T10:00:00Z,
";
    let warning = "line 12, column 3 (State): \"RUNNING\" is left out, as the job has not ended";
    assert_eq!(reads_as(SACCT, runs), [warning]);
    // With -p in place of -P, every line ends in a bar.
    assert_eq!(reads_as(&SACCT.replace('\n', "|\n"), runs), [warning]);
}

#[test]
fn the_list_of_resources_stands_in_for_missing_columns() {
    let sacct = "JobIDRaw|State|ElapsedRaw|Partition|Timelimit|AllocTRES|MaxRSS\n\
                 7|COMPLETED|90|gpu|30:00|billing=9,cpu=8,gres/gpu=2,mem=64G,node=2|\n\
                 7.batch|COMPLETED|90|||cpu=4,mem=32G,node=1|3145728\n";
    let runs = "id,partition,time_limit_seconds,gpus,cpus,ranks,requested_memory_bytes,\
                peak_memory_bytes,runtime_seconds\n\
                slurm-7,gpu,1800,2,4,2,32Gi,3Mi,90\n";
    assert_eq!(reads_as(sacct, runs), [""; 0]);
}

#[test]
fn a_job_queued_again_is_two_runs() {
    let sacct = "JobID|State|MaxRSS\n7|REQUEUED|\n7.batch|CANCELLED|1G\n7|COMPLETED|\n7.batch|COMPLETED|2G\n";
    reads_as(sacct, "id,outcome,peak_memory_bytes\nslurm-7,disrupted,1Gi\nslurm-7,succeeded,2Gi\n");
}

#[test]
fn a_format_that_hides_memory_gets_advice() {
    let warnings = reads_as("JobID|State|Elapsed|MaxRSS\n7|COMPLETED|00:00:09|\n", "id,runtime_seconds\nslurm-7,9\n");
    assert!(warnings[0].contains("leave out -X"), "{warnings:?}");
    let warnings =
        reads_as("JobID|State|MaxRSS\n7|COMPLETED|\n7.0|COMPLETED|1G\n", "id,peak_memory_bytes\nslurm-7,1Gi\n");
    assert!(warnings[0].contains("add NTasks"), "{warnings:?}");
}

#[test]
fn what_cannot_be_read_names_the_fix() {
    is_refused("JobID|MaxRSS\n", "line 1: there is no State column; use sacct -P --format=");
    is_refused("JobID   State  MaxRSS\n------ ------ -------\n", "found no header");
    is_refused("JobID|State|MaxRSS\n7|DONE|\n", "line 2, column 2 (State): \"DONE\" is not a Slurm job state");
    is_refused("JobID|State|MaxRSS|ReqMem\n7|FAILED||1Gc\n", "line 2, column 4 (ReqMem): \"1Gc\" is for each core");
}
