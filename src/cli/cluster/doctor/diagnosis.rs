//! From facts to findings, each with its fix.

use itertools::Itertools;

use super::Grade::{Failed, Warning};
use super::observe::{Facts, Known, Leader, Unreached, Webhook};
use super::{Finding, Grade};
use crate::usage::NEEDS;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The first with all that sweeps rely on of Jobs, pods' conditions and validation rules.
const OLDEST_MINOR: u32 = 30;
const INSTALL: &str = "install or upgrade the chart, or `kubectl apply -k deploy`";
const SEE_LOGS: &str = "see `kubectl describe` and `kubectl logs` of the operator's pods";

/// A grade, what was found, and the fix unless all is well.
type Verdict = (Grade, String, Option<String>);

fn ok(found: impl Into<String>) -> Verdict {
    (Grade::Ok, found.into(), None)
}

fn bad(grade: Grade, found: impl Into<String>, fix: impl Into<String>) -> Verdict {
    (grade, found.into(), Some(fix.into()))
}

fn judged<T>(fact: &Known<T>, judge: impl FnOnce(&T) -> Verdict) -> Verdict {
    fact.as_ref().map_or_else(|why| unchecked(why), judge)
}

fn unchecked(why: &str) -> Verdict {
    bad(Warning, format!("not checked: {why}"), "run this as a cluster admin, or name the operator's --namespace")
}

pub(super) fn of(facts: &Facts) -> Vec<Finding> {
    let leader = facts.leaders.as_ref().ok().and_then(|leaders| leaders.first());
    let mut verdicts = vec![
        ("Kubernetes", kubernetes(&facts.kubernetes)),
        ("Resizing", judged(&facts.can_resize, |&can| resizing(can))),
        ("CRDs", judged(&facts.outdated_definitions, |kinds| definitions(kinds))),
        (
            "Operator",
            judged(&facts.leaders, |leaders| operator(leaders, facts.replicas.as_deref().unwrap_or_default())),
        ),
    ];
    verdicts.extend(leader.map(|leader| ("Version", version(&leader.health.version))));
    verdicts.extend(facts.missing_rights.iter().map(|missing| ("RBAC", judged(missing, |missing| rights(missing)))));
    let of_leader =
        leader.and_then(|it| it.health.prometheus_fault.clone().map(Err).or(it.health.metrics.clone().map(Ok)));
    match facts.metrics.clone().or(of_leader) {
        Some(Ok(present)) => verdicts.extend(metrics(&present).map(|verdict| ("Metrics", verdict))),
        Some(Err(fault)) => verdicts.push(("Metrics", no_prometheus(&fault))),
        None => {
            let fix = "run this again once the operator has started, or give --prometheus-url";
            verdicts.push(("Metrics", bad(Warning, "not checked: no operator has reported on Prometheus", fix)));
        }
    }
    let fault = leader.and_then(|leader| leader.health.webhook_fault.as_deref());
    verdicts.push(("Webhook", judged(&facts.webhook, |state| webhook(state, fault))));
    verdicts.into_iter().map(|(check, (result, found, fix))| Finding { check, result, found, fix }).collect()
}

fn kubernetes(version: &str) -> Verdict {
    match version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok()) {
        Some(minor) if minor < OLDEST_MINOR => {
            bad(Failed, format!("{version} is too old"), format!("upgrade to 1.{OLDEST_MINOR} or later"))
        }
        _ => ok(version),
    }
}

fn resizing(can_resize: bool) -> Verdict {
    let found = "pods/resize is not served, so a run that outgrows its size is killed and retried";
    if can_resize {
        ok("running pods can be resized")
    } else {
        bad(Warning, found, "upgrade to Kubernetes 1.33 or later")
    }
}

fn definitions(outdated: &[String]) -> Verdict {
    match outdated {
        [] => ok("installed, with every field of this version"),
        _ => {
            bad(Failed, format!("missing or older than {VERSION}: {}", outdated.join(", ")), "`kubectl apply -f crds/`")
        }
    }
}

fn operator(leaders: &[Leader], replicas: &[bool]) -> Verdict {
    let ready =
        format!("{} of {} pods are ready", replicas.iter().filter(|&&is_ready| is_ready).count(), replicas.len());
    match leaders {
        [] if replicas.is_empty() => bad(Failed, "it is not running", INSTALL),
        [] => bad(Failed, format!("no replica leads, and {ready}"), SEE_LOGS),
        [_] if replicas.contains(&false) => bad(Warning, ready, SEE_LOGS),
        [Leader { identity, namespace, .. }] => ok(format!("{namespace}/{identity} leads, and {ready}")),
        _ => {
            let namespaces = leaders.iter().map(|leader| &leader.namespace).join(" and ");
            bad(
                Failed,
                format!("operators lead in {namespaces}"),
                "stop all but one, or give them one --lease-namespace",
            )
        }
    }
}

fn version(operators: &str) -> Verdict {
    let found = format!("the operator is {operators}, and this command {VERSION}");
    if operators == VERSION { ok(found) } else { bad(Warning, found, "upgrade the older of the two") }
}

fn rights(missing: &[String]) -> Verdict {
    match missing {
        [] => ok("the operator has every right that it needs"),
        _ => bad(
            Failed,
            format!("the operator may not {}", missing.join(", ")),
            format!("to restore its roles, {INSTALL}"),
        ),
    }
}

fn no_prometheus(fault: &str) -> Verdict {
    let fix = "check the chart's prometheus.url, credentials and matchers; where kubelets' certificates are \
               self-signed, the bundled one needs prometheus.bundled.insecureKubeletTls=true";
    bad(Failed, format!("Prometheus: {fault}"), fix)
}

fn metrics(present: &[String]) -> impl Iterator<Item = Verdict> {
    NEEDS.iter().map(|need| {
        let missing = need.metrics.iter().filter(|&metric| !present.iter().any(|name| name == metric)).join(", ");
        if missing.is_empty() {
            return ok(need.metrics.join(", "));
        }
        let fix = "scrape the kubelets' /metrics/cadvisor, and keep these with the labels namespace, pod and container";
        bad(if need.is_vital { Failed } else { Warning }, format!("no {missing}: {}", need.otherwise), fix)
    })
}

fn webhook(state: &Webhook, fault: Option<&str>) -> Verdict {
    let Webhook::Served { is_registered, untrusted_pods, reach } = state else {
        return bad(
            Warning,
            "it is off, so mode Apply cannot size new pods",
            "install the chart with webhook.enabled=true",
        );
    };
    match (fault, reach) {
        (Some(fault), _) => bad(Failed, fault, format!("to restore the operator's roles, {INSTALL}")),
        (_, Err(Unreached::Forbidden(why))) => unchecked(why),
        (_, Err(Unreached::Failed(why))) => {
            let fix =
                "let the API server reach the operator's pods on webhook.port, through firewalls and NetworkPolicies";
            bad(Failed, format!("the API server cannot reach it: {why}"), fix)
        }
        _ if !untrusted_pods.is_empty() => {
            bad(Failed, format!("the certificate of {} is not trusted", untrusted_pods.join(", ")), SEE_LOGS)
        }
        _ if *is_registered => ok("it is registered, trusted and within reach"),
        _ => ok("it is within reach, and is registered once a profile or a pool sizes pods"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operator::HealthReport;

    fn leader(namespace: &str) -> Leader {
        let metrics = Some(NEEDS.iter().flat_map(|need| need.metrics).map(|&name| name.into()).collect());
        let health = HealthReport { version: VERSION.into(), metrics, ..HealthReport::default() };
        Leader { namespace: namespace.into(), identity: "simsize-0".into(), health }
    }

    fn served(reach: Result<(), Unreached>) -> Known<Webhook> {
        Ok(Webhook::Served { is_registered: true, untrusted_pods: Vec::new(), reach })
    }

    fn complaints(harm: fn(&mut Facts)) -> String {
        let mut facts = Facts {
            kubernetes: "v1.34.3-gke.1".into(),
            can_resize: Ok(true),
            outdated_definitions: Ok(Vec::new()),
            leaders: Ok(vec![leader("ops")]),
            replicas: Ok(vec![true, true]),
            missing_rights: Some(Ok(Vec::new())),
            metrics: None,
            webhook: served(Ok(())),
        };
        harm(&mut facts);
        let findings = of(&facts);
        assert!(findings.iter().all(|finding| finding.fix.is_none() == (finding.result == Grade::Ok)));
        findings
            .iter()
            .filter(|it| it.result != Grade::Ok)
            .map(|it| format!("{} {:?}", it.check, it.result))
            .dedup()
            .join(", ")
    }

    #[test]
    fn each_fault_is_found_by_its_own_check_and_has_a_fix() {
        assert_eq!(complaints(|_| {}), "");
        assert_eq!(complaints(|it| it.kubernetes = "v1.27.1".into()), "Kubernetes Failed");
        assert_eq!(complaints(|it| it.can_resize = Ok(false)), "Resizing Warning");
        assert_eq!(complaints(|it| it.outdated_definitions = Err("forbidden".into())), "CRDs Warning");
        assert_eq!(complaints(|it| it.leaders = Ok(vec![])), "Operator Failed, Metrics Warning");
        assert_eq!(complaints(|it| it.leaders = Ok(vec![leader("a"), leader("b")])), "Operator Failed");
        assert_eq!(complaints(|it| it.metrics = Some(Ok(vec![]))), "Metrics Failed, Metrics Warning");
        assert_eq!(complaints(|it| it.webhook = served(Err(Unreached::Failed("timeout".into())))), "Webhook Failed");
    }
}
