//! The PromQL for each load index: from node-exporter, and else from the root cgroup in cAdvisor.

use itertools::Itertools;

use super::query::equalities;
use crate::balance::Index;

/// In these, `BY` groups by node, `RATE` is the latest rate of a series, and `$` stands for the admin's matchers.
fn templates(index: Index) -> &'static [&'static str] {
    match index {
        Index::Cpu => &[
            r#"1 - avg BY (RATE(node_cpu_seconds_total{mode="idle",$}))"#,
            r#"max BY (RATE(container_cpu_usage_seconds_total{id="/",$})) / max BY (machine_cpu_cores{$})"#,
        ],
        Index::Memory => &[
            "1 - max BY (node_memory_MemAvailable_bytes{$}) / max BY (node_memory_MemTotal_bytes{$})",
            r#"max BY (container_memory_working_set_bytes{id="/",$}) / max BY (machine_memory_bytes{$})"#,
        ],
        Index::Processes => &[r#"max BY (node_procs_running{$}) / count BY (node_cpu_seconds_total{mode="idle",$})"#],
        Index::DiskIo => &[
            "sum BY (RATE(node_disk_read_bytes_total{$}) + RATE(node_disk_written_bytes_total{$}))",
            r#"sum BY (RATE(container_fs_reads_bytes_total{id="/",$}) + RATE(container_fs_writes_bytes_total{id="/",$}))"#,
        ],
        Index::Bandwidth => &["max BY ((RATE(node_network_receive_bytes_total{LINKS,$}) \
            + RATE(node_network_transmit_bytes_total{LINKS,$})) / (2 * node_network_speed_bytes{LINKS,$} > 0))"],
        Index::NetworkIo => &[
            "sum BY (RATE(node_network_receive_bytes_total{LINKS,$}) + RATE(node_network_transmit_bytes_total{LINKS,$}))",
            "max BY (RATE(container_network_receive_bytes_total{id=\"/\",$}) \
                + RATE(container_network_transmit_bytes_total{id=\"/\",$}))",
        ],
        Index::ResponseTime => &["sum BY (RATE(node_schedstat_waiting_seconds_total{$})) \
            / clamp_min(sum BY (RATE(node_schedstat_timeslices_total{$})), 1)"],
        Index::FailureTime => &["max BY (RATE(node_pressure_io_stalled_seconds_total{$}) \
            + RATE(node_pressure_memory_stalled_seconds_total{$}))"],
        Index::LinkFailures => &["sum BY (RATE(node_network_receive_errs_total{LINKS,$}) \
            + RATE(node_network_receive_drop_total{LINKS,$})) \
            / clamp_min(sum BY (RATE(node_network_receive_packets_total{LINKS,$})), 100)"],
        Index::NetworkDelay => &["max BY (RATE(node_netstat_Tcp_RetransSegs{$})) \
            / clamp_min(max BY (RATE(node_netstat_Tcp_OutSegs{$})), 100)"],
    }
}

/// The queries for an index, the better source first. Each answers with the labels `node` and `instance`.
pub(super) fn queries(index: Index, matchers: &[(String, String)]) -> impl Iterator<Item = String> {
    let matchers = equalities(matchers).join(",");
    templates(index).iter().map(move |template| {
        let mut parts = template.split("RATE(");
        let first = parts.next().map(str::to_owned);
        let rates = parts.map(|part| format!("irate({}", part.replacen("})", "}[150s])", 1)));
        let promql = first.into_iter().chain(rates).join("").replace("BY", "by (node, instance)");
        // Traffic on a pod's or a bridge's interface is also on a real one, or never leaves the node.
        promql.replace("LINKS", r#"device=~"(en|eth|ib|wl).*""#).replace('$', &matchers)
    })
}

/// One node's value of one index.
#[derive(Debug, Clone, PartialEq)]
pub struct NodeSample {
    /// What the series calls the node: its name, or an address of it.
    pub host: String,
    /// Which index.
    pub index: Index,
    /// In the index's own unit.
    pub value: f64,
}

/// The host in an `instance` label, without any port or brackets.
pub(super) fn host(instance: &str) -> &str {
    let without_port = instance.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
    without_port.map_or(instance, |(host, _)| host).trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_becomes_promql_with_the_matchers_as_typed() {
        let promql = queries(Index::Cpu, &[("cluster".into(), "BY$".into())]).next().unwrap();
        assert_eq!(
            promql,
            r#"1 - avg by (node, instance) (irate(node_cpu_seconds_total{mode="idle",cluster="BY$"}[150s]))"#
        );
        assert_eq!(
            ["n1", "10.0.0.1:9100", "[fd00::1]:9100", "fd00::1"].map(host),
            ["n1", "10.0.0.1", "fd00::1", "fd00::1"]
        );
    }
}
