//! The simulation cannot tell that the launcher is there.

use std::io::Write;
use std::process::Command;

use rustix::process::Signal;
use simsize::launch::Report;

use crate::pod::{LAUNCHER, Pod};

#[test]
fn arguments_arrive_as_typed() {
    let pod = Pod::new();
    let command = ["printf", "[%s]", "--", "--help", "", "a b", "$(x)\n'\""];
    let ended = pod.start(&mut pod.launcher_of(&[], &command)).wait();
    assert_eq!(ended.stdout, "[--][--help][][a b][$(x)\n'\"]");
}

#[test]
fn input_output_and_exit_code_pass_through() {
    let pod = Pod::new();
    let mut running = pod.start(&mut pod.launcher(&[], "cat; printf wrong >&2; exit 3"));
    running.child.stdin.take().unwrap().write_all(b"typed").unwrap();
    let ended = running.wait();
    assert_eq!((ended.code, ended.stdout.as_str(), ended.stderr.as_str()), (3, "typed", "wrong"));
}

#[test]
fn signals_reach_the_command() {
    let pod = Pod::new();
    let script = "trap 'echo saved' USR1; trap 'exit 7' TERM; echo ready; while :; do sleep 0.02; done";
    let mut running = pod.start(&mut pod.launcher(&[], script));
    assert_eq!(running.read_line(), "ready");
    running.signal(Signal::USR1);
    assert_eq!(running.read_line(), "saved");
    running.signal(Signal::TERM);
    let ended = running.wait();
    assert_eq!((ended.code, ended.report().terminated), (7, true));
}

#[test]
fn death_by_a_signal_gives_the_usual_code_and_is_no_oom_kill() {
    for (signal, code) in [("KILL", 137), ("PIPE", 141), ("40", 168)] {
        let ended = Pod::new().run(&format!("kill -{signal} $$"));
        assert_eq!((ended.code, ended.report().oom_killed), (code, false), "{signal}");
    }
}

#[test]
fn a_command_that_cannot_run_is_named() {
    let pod = Pod::new();
    pod.write("plain-file", "");
    for (program, code) in [("no-such-simulator", 127), ("./plain-file", 126)] {
        let ended = pod.start(&mut pod.launcher_of(&[], &[program])).wait();
        assert_eq!((ended.code, ended.report().start_failed), (code, false));
        assert!(ended.stderr.contains(program) && ended.message.contains(program), "{ended:?}");
    }
}

#[test]
fn orphans_are_adopted_and_reaped() {
    let ended = Pod::new().run(
        "orphan=$(sleep 60 >/dev/null 2>&1 & echo $!)
         grep -q \"^PPid:.$PPID$\" /proc/$orphan/status && echo adopted
         kill $orphan
         for try in $(seq 500); do [ -e /proc/$orphan ] || exit 0; sleep 0.02; done; exit 1",
    );
    assert_eq!((ended.code, ended.stdout.as_str()), (0, "adopted\n"));
}

#[test]
fn what_the_command_leaves_running_ends_with_it() {
    assert_eq!(Pod::new().run("(sleep 20; echo survived) &").stdout, "");
}

#[test]
fn the_simulators_message_follows_the_report() {
    let ended = Pod::new().run("printf 'diverged\nat step 9' >message; exit 1");
    assert_eq!(ended.message, format!("{}\ndiverged\nat step 9", ended.report()));
}

#[test]
fn a_long_message_keeps_its_end_as_the_kubelet_would() {
    let ended = Pod::new().run("seq 5000 >message");
    assert_eq!(ended.message.len(), 4096);
    assert!(ended.message.starts_with(&ended.report().to_string()) && ended.message.ends_with("\n5000\n"));
}

#[test]
fn the_log_still_stands_in_for_a_missing_message() {
    let run = |script| {
        let pod = Pod::new();
        pod.start(&mut pod.launcher(&["--fallback-to-logs"], script)).wait()
    };
    let failed = run("printf 'no newline' >&2; exit 1");
    assert_eq!(failed.message, "");
    assert!(Report::from_termination_message(&format!("{}late output\n", failed.stderr)).is_some(), "{failed:?}");

    let succeeded = run("true");
    assert_eq!((succeeded.report().oom_killed, succeeded.stderr.as_str()), (false, ""));
}

#[test]
fn a_message_that_cannot_be_written_does_not_fail_the_run() {
    let ended = Pod::new().run("mkdir message");
    assert_eq!(ended.code, 0);
    assert!(ended.stderr.contains("cannot write the report"), "{ended:?}");
}

#[test]
fn install_leaves_a_launcher_that_runs() {
    let pod = Pod::new();
    assert!(Command::new(LAUNCHER).arg("install").arg(pod.path("")).status().unwrap().success());
    assert!(Command::new(pod.path("launch")).arg("--version").output().unwrap().status.success());
}
