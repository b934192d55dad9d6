//! The PromQL that measures runs: many pods a query, aggregated on the server, and bounded in size.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::need::{IO_BYTES, METRICS, MOMENT_METRICS, NETWORK_BYTES, RSS, SAMPLED_AT, WORKING_SET};

/// VictoriaMetrics takes 16 KiB of query, and one may name each pod four times.
pub(super) const PODS_A_QUERY: usize = 50;
const STEPS_A_QUERY: i64 = 600;
/// A run shares a query only while it still spans this many steps.
const STEPS_A_RUN: i64 = 20;
/// Container times are rounded down to seconds, and a last sample can be taken as the container ends.
const END_SLACK_SECONDS: i64 = 2;

/// A finished attempt to measure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// One pod a rank.
    pub pods: Vec<String>,
    /// The container that is sized.
    pub container: String,
    /// When the first of them started.
    pub started_at: Timestamp,
    /// When the last of them ended.
    pub finished_at: Timestamp,
}

/// One range query.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Page<'a> {
    pods: Vec<&'a str>,
    container: &'a str,
    start: i64,
    finish: i64,
    shortest_run: i64,
}

impl<'a> Page<'a> {
    /// Queries that between them cover every pod of the targets.
    pub fn covering(targets: &'a [Target]) -> Vec<Self> {
        let singles = targets.iter().sorted_by_key(|target| target.started_at).flat_map(|target| {
            let (start, finish) = (target.started_at.as_second(), target.finished_at.as_second() + END_SLACK_SECONDS);
            let (container, shortest_run) = (target.container.as_str(), finish - start);
            target.pods.iter().map(move |pod| Self { pods: vec![pod], container, start, finish, shortest_run })
        });
        let mut pages = Vec::new();
        for single in singles {
            match pages.last_mut().and_then(|last: &mut Self| Some((last.joined(&single)?, last))) {
                Some((joined, last)) => *last = joined,
                None => pages.push(single),
            }
        }
        pages
    }

    fn joined(&self, other: &Self) -> Option<Self> {
        let joined = Self {
            pods: [self.pods.as_slice(), &other.pods].concat(),
            container: self.container,
            start: self.start.min(other.start),
            finish: self.finish.max(other.finish),
            shortest_run: self.shortest_run.min(other.shortest_run),
        };
        let is_fine_enough = joined.step() <= (joined.shortest_run / STEPS_A_RUN).max(1);
        (self.container == other.container && joined.pods.len() <= PODS_A_QUERY && is_fine_enough).then_some(joined)
    }

    fn step(&self) -> i64 {
        (self.finish - self.start).max(0) / STEPS_A_QUERY + 1
    }

    /// The start, end and step, in seconds.
    pub fn range(&self) -> (i64, i64, i64) {
        (self.start, self.finish.max(self.start) + self.step(), self.step())
    }

    /// Each step has a value only if a sample fell in it, where a plain selector would repeat a dead container's
    /// last one for five minutes. `max` counts a container once, however many series it has.
    pub fn promql(&self, namespace: &str, matchers: &[(String, String)]) -> String {
        let (pods, container) = (selector(namespace, &self.pods, matchers), quoted(self.container));
        let series = format!("{pods},container={container}}}[{}s]", self.step());
        // In a long step, RSS is the one figure whose largest value means something without the others.
        let rss = format!(r#"label_replace(max by (pod) (max_over_time({RSS}{{{series})), "series", "{RSS}", "", "")"#);
        let others = METRICS.iter().filter(|&&metric| metric != RSS).join("|");
        format!(r#"{rss} or max by (__name__, pod) (last_over_time({{__name__=~"{others}",{series}))"#)
    }
}

/// The latest sample of each of some running pods. Each series has its meaning in the label `series`.
pub(super) fn latest(namespace: &str, container: &str, pods: &[String], matchers: &[(String, String)]) -> String {
    let pods = selector(namespace, pods, matchers);
    let own = format!("{pods},container={}", quoted(container));
    let named = |names: &str, of: &str| format!("last_over_time({{__name__=~\"{names}\",{of}}}[2m])");
    let total = |series: String, part| format!("sum by (pod) (max by (__name__, pod, {part}) ({series}))");
    let derived = [
        (SAMPLED_AT, format!("timestamp({WORKING_SET}{{{own}}})")),
        (IO_BYTES, total(named("container_fs_(reads|writes)_bytes_total", &own), "device")),
        // Only a pod's sandbox has these.
        (NETWORK_BYTES, total(named("container_network_(receive|transmit)_bytes_total", &pods), "interface")),
    ];
    let derived = derived.map(|(name, value)| format!(r#"label_replace({value}, "series", "{name}", "", "")"#));
    let plain =
        format!(r#"label_replace({}, "series", "$1", "__name__", "(.+)")"#, named(&MOMENT_METRICS.join("|"), &own));
    format!("max by (series, pod) ({plain} or {})", derived.join(" or "))
}

fn selector(namespace: &str, pods: &[impl AsRef<str>], matchers: &[(String, String)]) -> String {
    let own = [format!("namespace={}", quoted(namespace)), format!("pod=~{}", quoted(&any_of(pods)))];
    own.into_iter().chain(equalities(matchers)).join(",")
}

/// A query that has an answer only if container metrics arrive.
pub(super) fn probe(matchers: &[(String, String)]) -> String {
    format!("count({WORKING_SET}{{{}}})", equalities(matchers).join(","))
}

/// A series for each metric that arrives with the labels that measuring needs.
pub(super) fn survey(matchers: &[(String, String)]) -> String {
    let labelled = ["namespace", "pod", "container"].map(|label| format!("{label}!=\"\""));
    let labels = labelled.into_iter().chain(equalities(matchers)).join(",");
    format!("count by (__name__) ({{__name__=~\"{}\",{labels}}})", METRICS.join("|"))
}

/// A regular expression for just these objects' names, in which only a dot means anything.
pub(super) fn any_of(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| name.as_ref().replace('.', r"\.")).join("|")
}

pub(super) fn is_label_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn equalities(matchers: &[(String, String)]) -> impl Iterator<Item = String> {
    matchers.iter().map(|(name, value)| format!("{name}={}", quoted(value)))
}

/// Every JSON string is a PromQL string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(pod: &str, start: i64, seconds: i64) -> Target {
        let at = |second| Timestamp::from_second(second).unwrap();
        Target {
            pods: vec![pod.into()],
            container: "sim".into(),
            started_at: at(start),
            finished_at: at(start + seconds),
        }
    }

    #[test]
    fn text_cannot_leave_its_quotes() {
        let targets = [target("a.b", 0, 10)];
        let promql = Page::covering(&targets)[0].promql("sims", &[("cluster".into(), "x\"} or {a=\"\n".into())]);
        assert!(promql.ends_with(r#"namespace="sims",pod=~"a\\.b",cluster="x\"} or {a=\"\n",container="sim"}[1s]))"#));
    }

    #[test]
    fn a_full_page_of_the_longest_names_fits_what_victoria_metrics_takes() {
        assert!(latest(&"n".repeat(63), &"c".repeat(63), &vec!["p".repeat(63); PODS_A_QUERY], &[]).len() < 16_384);
    }

    #[test]
    fn eight_days_of_five_thousand_pods_are_paged_and_bounded() {
        let targets = (0..5000).map(|pod| target(&format!("p{pod}"), pod * 138, 3600)).collect_vec();
        let pages = Page::covering(&targets);
        assert_eq!(pages.len(), 100);
        assert_eq!(pages.iter().map(|page| page.pods.len()).sum::<usize>(), 5000);
        assert!(pages.iter().map(Page::range).all(|(start, end, step)| (end - start) / step <= STEPS_A_QUERY + 1));
    }

    #[test]
    fn a_short_run_does_not_share_the_coarse_steps_of_a_long_one() {
        let targets = [target("long", 0, 86_400), target("short", 100, 30)];
        assert_eq!(Page::covering(&targets).iter().map(Page::step).collect_vec(), [145, 1]);
    }
}
