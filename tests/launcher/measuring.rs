//! What the launcher reads, under both versions of cgroups. The scripts play the kernel.

use std::collections::BTreeMap;

use simsize::launch::Report;

use crate::pod::Pod;

fn pod_with(memberships: &str, mount: &str, files: &[(&str, &str)]) -> Pod {
    let pod = Pod::new();
    pod.write("proc/self/cgroup", memberships);
    pod.write("proc/self/mountinfo", &format!("9 8 0:1 / cgroup ro - {mount}\n"));
    files.iter().for_each(|(name, text)| pod.write(&format!("cgroup/{name}"), text));
    pod
}

fn v1_pod() -> Pod {
    pod_with(
        "1:cpu,cpuacct,memory:/\n0::/\n",
        "cgroup cgroup rw,cpu,cpuacct,memory",
        &[
            ("memory.usage_in_bytes", "340\n"),
            ("memory.max_usage_in_bytes", "340\n"),
            ("memory.stat", "active_file 1\ntotal_shmem 9\ntotal_inactive_file 100\ntotal_active_file 200\n"),
            ("memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n"),
            ("cpuacct.usage", "1000000000\n"),
            ("cpu.stat", "nr_periods 10\nnr_throttled 10\n"),
        ],
    )
}

fn v2_pod() -> Pod {
    pod_with(
        "0::/\n",
        "cgroup2 cgroup2 rw",
        &[
            ("memory.current", "340\n"),
            ("memory.peak", "340\n"),
            ("memory.stat", "anon 31\nfile 309\nshmem 9\ninactive_file 90\nactive_file 200\nslab_reclaimable 10\n"),
            ("memory.events", "max 5\noom 2\noom_kill 1\noom_group_kill 0\n"),
            ("cpu.stat", "usage_usec 1000000\nnr_periods 10\nnr_throttled 10\n"),
        ],
    )
}

#[test]
fn a_spike_at_the_very_end_and_the_cpu_used_since_the_start_are_reported() {
    let v1 = v1_pod().run(
        "cd cgroup; echo 420 >memory.max_usage_in_bytes; echo 3500000000 >cpuacct.usage
         printf 'nr_periods 50\nnr_throttled 20\n' >cpu.stat",
    );
    let v2 = v2_pod().run(
        "cd cgroup; echo 420 >memory.peak; printf 'usage_usec 3500000\nnr_periods 50\nnr_throttled 20\n' >cpu.stat",
    );
    for ended in [v1, v2] {
        let report = ended.report();
        assert_eq!((report.peak_memory_bytes, report.cpu_seconds), (Some(120), Some(2.5)));
        assert_eq!((report.throttled_share, report.oom_killed, ended.code), (Some(0.25), false, 0));
    }
}

#[test]
fn a_kernel_with_no_high_water_mark_is_sampled() {
    let pod = v2_pod();
    std::fs::remove_file(pod.path("cgroup/memory.peak")).unwrap();
    assert_eq!(pod.run("true").report().peak_memory_bytes, Some(40));
}

#[test]
fn an_oom_kill_of_any_process_ends_the_whole_command() {
    for (pod, file) in [(v1_pod(), "memory.oom_control"), (v2_pod(), "memory.events")] {
        let ended = pod.run(&format!("(sleep 20; echo survived) & echo 'oom_kill 2' >cgroup/{file}; wait"));
        assert_eq!((ended.code, ended.report().oom_killed, ended.stdout.as_str()), (137, true, ""), "{file}");
    }
}

#[test]
fn an_oom_kill_is_a_failure_even_when_the_command_exits_with_0() {
    let ended = v1_pod().run("echo 'oom_kill 2' >cgroup/memory.oom_control");
    assert_eq!((ended.code, ended.report().oom_killed), (137, true));
}

#[test]
fn starvation_is_waiting_over_waiting_and_running() {
    let pod = v2_pod();
    pod.write("cgroup/cgroup.threads", "1\n");
    for (thread, counts) in [(1, "9000 0 1\n"), (7, "100 500 3\n"), (8, "100 100 3\n")] {
        pod.write(&format!("proc/{thread}/schedstat"), counts);
    }
    let ended = pod.run("printf '7\n8\n9\n' >>cgroup/cgroup.threads; sleep 2");
    assert_eq!(ended.report().starved_share, Some(0.75));
}

#[test]
fn with_no_cgroup_to_read_the_run_goes_on() {
    let ended = Pod::new().run("sleep 0.1; echo done");
    let report = ended.report();
    assert_eq!((ended.code, ended.stdout.as_str(), ended.stderr.as_str()), (0, "done\n", ""));
    assert!(report.runtime_seconds >= 0.1);
    assert_eq!(report, Report { runtime_seconds: report.runtime_seconds, ..Report::default() });
}

#[test]
fn the_simulators_numbers_are_reported_and_bad_lines_are_counted() {
    let lines = r"rollbacks=1\n\nrollbacks = 12\r\nerror=-1.5e-300\nx=NaN\na b=1\n=2\nwords\n\377=1\n";
    let ended = Pod::new().run(&format!("printf '{lines}' >$SIMSIZE_OBSERVED"));
    assert_eq!(ended.report().observed, BTreeMap::from([("rollbacks".into(), 12.0), ("error".into(), -1.5e-300)]));
    assert!(ended.stderr.contains("ignored 5 of the lines"), "{ended:?}");
}

#[test]
fn the_largest_report_fits_where_the_kubelet_keeps_least() {
    let ended = v2_pod().run("seq -f '%040.0f=-1.2345678901234567e-300' 9000 >$SIMSIZE_OBSERVED");
    assert_eq!(ended.report().observed.len(), 24);
    assert!(ended.message.len() < 2048, "{}", ended.message.len());
}
