//! Ranks meeting over loopback. Rank 0 has an address to itself in each test, so that tests can run at once.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use rustix::process::Signal;
use simsize::launch::keys;

use crate::pod::{LAUNCHER, Pod, Running};

struct Gang {
    mode: &'static str,
    hosts: String,
    start_timeout: u32,
}

impl Gang {
    fn new(mode: &'static str, test: u8, ranks: usize) -> Self {
        let [.., high, low] = std::process::id().to_be_bytes();
        Self {
            mode,
            hosts: format!("127.{test}.{high}.{low}:2{}", ",localhost:3".repeat(ranks - 1)),
            start_timeout: 20,
        }
    }

    fn launcher(&self, pod: &Pod, rank: usize, script: &str) -> Command {
        let options = [format!("--mode={}", self.mode), format!("--start-timeout={}", self.start_timeout)];
        let mut launcher = pod.launcher(&[&options[0], &options[1]], script);
        launcher.env("SIMSIZE_RANK", rank.to_string()).env("SIMSIZE_HOSTS", &self.hosts);
        launcher.env("PATH", format!("{}:/usr/bin:/bin", pod.path("bin").display()));
        launcher
    }

    fn start(&self, pod: &Pod, rank: usize, script: &str) -> Running {
        pod.start(&mut self.launcher(pod, rank, script))
    }
}

/// A pod with keys, whose `sshd` is a script.
fn pod_with_sshd(script: &str) -> Pod {
    let pod = Pod::new();
    keys::generate().unwrap().iter().for_each(|(name, key)| pod.write(&format!("keys/{name}"), key));
    // A link, because a new file cannot be run while another test's fork still holds it open for writing.
    pod.write("sshd-script", script);
    fs::create_dir(pod.path("bin")).unwrap();
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/launcher/sshd"), pod.path("bin/sshd")).unwrap();
    pod
}

const LISTENS: &str = "echo listening; touch sshd.pid; exec sleep 60";

#[test]
fn peers_all_run_the_command_with_a_hostfile() {
    let gang = Gang::new("peers", 1, 3);
    let pods = [Pod::new(), Pod::new(), Pod::new()];
    let ranks = [2, 0, 1].map(|rank| gang.start(&pods[rank], rank, "cat $SIMSIZE_HOSTFILE"));
    for ended in ranks.map(Running::wait) {
        assert_eq!(ended.code, 0, "{ended:?}");
        assert!(ended.stdout.ends_with(" slots=2\nlocalhost slots=3\nlocalhost slots=3\n"), "{ended:?}");
    }
}

#[test]
fn a_peer_outlives_rank_0() {
    let gang = Gang::new("peers", 2, 2);
    let pods = [Pod::new(), Pod::new()];
    let mut second = gang.start(&pods[1], 1, "read word; echo $word");
    assert_eq!(gang.start(&pods[0], 0, "true").wait().code, 0);
    second.child.stdin.take().unwrap().write_all(b"finished\n").unwrap();
    assert_eq!(second.wait().stdout, "finished\n");
}

#[test]
fn nobody_starts_while_a_rank_is_missing() {
    let gang = Gang { start_timeout: 1, ..Gang::new("peers", 3, 3) };
    let pods = [Pod::new(), Pod::new()];
    let ranks = [0, 1].map(|rank| gang.start(&pods[rank], rank, "echo ran")).map(Running::wait);
    for ended in &ranks {
        assert_eq!((ended.code, ended.report().start_failed, ended.stdout.as_str()), (75, true, ""));
    }
    assert!(ranks[0].stderr.contains("localhost did not come"), "{:?}", ranks[0]);
}

#[test]
fn workers_succeed_and_report_when_rank_0_ends_however_it_ends() {
    let gang = Gang::new("launcher", 4, 2);
    let pods = [pod_with_sshd(""), pod_with_sshd(LISTENS)];
    let worker = gang.start(&pods[1], 1, "echo ran");
    let leader = gang.start(&pods[0], 0, "cat ${OMPI_MCA_plm_rsh_args#-F}; exit 3").wait();
    assert_eq!(leader.code, 3);
    assert!(leader.stdout.contains("StrictHostKeyChecking yes"), "{leader:?}");
    assert_eq!(fs::metadata(pods[0].path("id_ed25519")).unwrap().permissions().mode() & 0o777, 0o600);

    let worker = worker.wait();
    assert_eq!((worker.code, worker.report().start_failed, worker.stdout.as_str()), (0, false, "listening\n"));
}

#[test]
fn a_worker_whose_sshd_ends_fails_and_is_not_counted_as_ready() {
    let gang = Gang { start_timeout: 2, ..Gang::new("launcher", 5, 2) };
    let pods = [pod_with_sshd(""), pod_with_sshd("exit 0")];
    let [leader, worker] = [0, 1].map(|rank| gang.start(&pods[rank], rank, "true")).map(Running::wait);
    assert_eq!((worker.code, worker.report().start_failed), (125, false));
    assert!(leader.report().start_failed);
}

#[test]
fn a_waiting_rank_ends_on_sigterm() {
    let pod = pod_with_sshd(LISTENS);
    let mut worker = Gang::new("launcher", 6, 2).start(&pod, 1, "true");
    assert_eq!(worker.read_line(), "listening");
    worker.signal(Signal::TERM);
    let ended = worker.wait();
    assert_eq!((ended.code, ended.report().start_failed), (143, false));
}

#[test]
fn a_lone_rank_needs_no_keys_or_name_and_the_templates_settings_win() {
    let pod = Pod::new();
    let gang = Gang { hosts: "no-such-name:4".to_owned(), ..Gang::new("launcher", 7, 1) };
    let mut launcher = gang.launcher(&pod, 0, "cat $OMPI_MCA_orte_default_hostfile; echo $OMPI_ALLOW_RUN_AS_ROOT");
    let ended = pod.start(launcher.env("OMPI_ALLOW_RUN_AS_ROOT", "0")).wait();
    assert_eq!(ended.stdout, "localhost slots=4\n0\n");
}

#[test]
fn a_rank_beyond_the_hosts_is_refused() {
    let ended = Gang::new("peers", 8, 2).start(&Pod::new(), 2, "true").wait();
    assert_eq!((ended.code, ended.stderr.as_str()), (125, "simsize-launch: there is no rank 2 among 2 hosts\n"));
}

#[test]
fn an_ssh_session_gets_the_containers_environment_and_directory() {
    let pod = Pod::new();
    pod.write("input", "melt");
    let mut container = pod.start(pod.launcher(&[], "echo ready; cat").env("box", "a=b\n'c'"));
    assert_eq!(container.read_line(), "ready");
    let session = Command::new(LAUNCHER)
        .args(["enter", &container.child.id().to_string()])
        .env_clear()
        .envs([("SHELL", "/bin/sh"), ("SSH_ORIGINAL_COMMAND", "echo \"$box\"; cat input")])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8(session.stdout).unwrap(), "a=b\n'c'\nmelt");
    assert_eq!(container.wait().code, 0);
}
