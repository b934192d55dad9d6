//! The answer to a scrape. A scrape sets `namespace` to the operator's, so other namespaces go by other names.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use kube::core::DeserializeGuard;
use kube::core::object::HasStatus;
use kube::runtime::reflector::Store;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::tally::Tally;
use super::{Labels, kind};
use crate::api::SimulationPoolStatus;
use crate::data::Outcome;
use crate::operator::Context;
use crate::operator::cluster::{Cluster, readable};
use crate::operator::conditions::{Topic, holds};
use crate::operator::wake::Watched;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A name, its help, and how to read its value.
type Reading<Of, Value> = (&'static str, &'static str, fn(&Of) -> Value);

const TALLIES: [Reading<Tally, f64>; 5] = [
    ("oom_kills_allowed", "The OOM risk that profiles asked for, summed over attempts", |it| it.oom_kills_allowed),
    ("memory_held_byte_seconds", "Memory that attempts held", |it| it.held),
    ("memory_used_byte_seconds", "Memory that measured successes needed at their peak", |it| it.used),
    ("memory_saved_byte_seconds", "Memory that was asked for and not held", |it| it.saved),
    ("memory_added_byte_seconds", "Memory that was held beyond what was asked for", |it| it.added),
];

const POOLS: [Reading<SimulationPoolStatus, Option<f64>>; 4] = [
    ("pool_demand", "The demand now", |it| it.demand),
    ("pool_forecast", "The demand expected once a new replica would be ready", |it| it.forecast),
    ("pool_forecast_upper", "The most demand to provide for until then", |it| it.upper),
    ("pool_desired_replicas", "The replicas that this calls for", |it| it.desired_replicas.map(f64::from)),
];

pub fn text(context: &Context) -> String {
    let (mut registry, mut text) = (Registry::with_prefix("simsize"), String::new());
    add_operator(&mut registry, context);
    add_runs(&mut registry, context);
    add_resources(&mut registry, &context.cluster);
    add_pools(&mut registry, &context.cluster);
    // Writing to a string cannot fail.
    encode(&mut text, &registry).ok();
    text
}

fn add_operator(registry: &mut Registry, Context { metrics, leadership, health, prometheus, .. }: &Context) {
    let flag = |holds: bool| ConstGauge::new(i64::from(holds));
    registry.register("leader", "Whether this replica may write", flag(leadership.is_held()));
    registry.register("prometheus_up", "Whether Prometheus answers", flag(health.report().prometheus_fault.is_none()));
    registry.register("prometheus_queries", "Queries sent to Prometheus", ConstCounter::new(prometheus.queries_sent()));
    let requests = Family::<Labels, Counter>::default();
    for (access, counter) in [("read", &metrics.api_reads), ("write", &metrics.api_writes)] {
        requests.get_or_create(&vec![("access", access.into())]).inc_by(counter.get());
    }
    registry.register("api_requests", "Requests to the API server, but for those of the election", requests);
    registry.register("reconcile_duration_seconds", "Time for one reconcile", metrics.reconcile_seconds.clone());
    registry.register("reconcile_errors", "Reconciles that a request failed", metrics.reconcile_errors.clone());
    registry.register("admission_duration_seconds", "Time to answer a review", metrics.admission_seconds.clone());
}

fn add_runs(registry: &mut Registry, Context { metrics, cluster, .. }: &Context) {
    // `rate` misses a series' first step unless it starts at zero, so a namespace has its series while it has a profile.
    let mut tallies = metrics.tallies.lock();
    let namespaces: BTreeMap<_, _> =
        cluster.profiles.state().iter().filter_map(|it| it.namespace()).map(|it| (it, Tally::default())).collect();
    *tallies = namespaces.into_iter().map(|(at, zero)| (at.clone(), tallies.remove(&at).unwrap_or(zero))).collect();

    let attempts = Family::<Labels, Counter>::default();
    for ((namespace, tally), outcome) in itertools::iproduct!(tallies.iter(), Outcome::ALL) {
        let labels = vec![("run_namespace", namespace.clone()), ("outcome", format!("{outcome:?}").to_lowercase())];
        attempts.get_or_create(&labels).inc_by(tally.attempts.get(&outcome).copied().unwrap_or_default());
    }
    registry.register("attempts", "Attempts that have ended", attempts);
    for (name, help, value) in TALLIES {
        let family = Family::<Labels, Counter<f64>>::default();
        for (namespace, tally) in tallies.iter() {
            family.get_or_create(&vec![("run_namespace", namespace.clone())]).inc_by(value(tally));
        }
        registry.register(name, help, family);
    }
    let errors = metrics.prediction_errors.clone();
    registry.register("prediction_error_ratio", "The relative error of what was predicted before a run", errors);
}

fn add_resources(registry: &mut Registry, cluster: &Cluster) {
    let family = Family::default();
    count_states(&family, &cluster.simulation_jobs, |status| &status.conditions);
    count_states(&family, &cluster.profiles, |status| &status.conditions);
    count_states(&family, &cluster.pools, |status| &status.conditions);
    count_states(&family, &cluster.plans, |status| &status.conditions);
    count_states(&family, &cluster.policies, |status| &status.conditions);
    registry.register("resources", "Resources by the state of their conditions", family);
}

fn count_states<K: Watched + HasStatus>(
    family: &Family<Labels, Gauge>,
    store: &Store<DeserializeGuard<K>>,
    conditions: fn(&K::Status) -> &[Condition],
) {
    let state = |object: &DeserializeGuard<K>| match object.0.as_ref().ok().and_then(K::status).map(conditions) {
        Some(all) if holds(all, Topic::Ready) && holds(all, Topic::Blocked) => "blocked",
        Some(all) if holds(all, Topic::Ready) => "ready",
        _ => "not_ready",
    };
    let objects = store.state();
    for name in ["ready", "not_ready", "blocked"] {
        let labels = [kind::<K>(), vec![("state", name.into())]].concat();
        family.get_or_create(&labels).set(objects.iter().filter(|object| state(object) == name).count() as i64);
    }
}

fn add_pools(registry: &mut Registry, cluster: &Cluster) {
    let pools = cluster.pools.state();
    for (name, help, value) in POOLS {
        let family = Family::<Labels, Gauge<f64, AtomicU64>>::default();
        for (pool, value) in readable(&pools).filter_map(|pool| Some((pool, value(pool.status.as_ref()?)?))) {
            let labels = vec![("pool_namespace", pool.namespace().unwrap_or_default()), ("pool", pool.name_any())];
            family.get_or_create(&labels).set(value);
        }
        registry.register(name, help, family);
    }
}
