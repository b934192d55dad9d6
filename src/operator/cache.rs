//! Cached watches, which hold only the parts of an object that are read.

use std::time::Duration;

use backon::ExponentialBuilder;
use futures::StreamExt;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Container, Node, Pod, PodSpec};
use kube::runtime::reflector::{Store, store};
use kube::runtime::watcher::ExponentialBackoff;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, ResourceExt};

use super::wake::Watched;
use crate::api::names;

/// The pauses of a watch that fails. With the default of up to a minute, sweeps would stand still for as long after
/// the API server is back.
pub fn retries() -> ExponentialBackoff {
    let pauses =
        ExponentialBuilder::default().with_min_delay(Duration::from_millis(500)).with_max_delay(Duration::from_secs(3));
    pauses.with_jitter().without_max_times().into()
}

/// Caches the objects that have `label` (all, if it is empty), and calls `changed` once the cache shows each change.
pub fn follow<K: Watched>(
    api: Api<K>,
    label: &str,
    slim: fn(&mut K),
    changed: impl Fn(&K) + Send + 'static,
) -> Store<K> {
    let (reader, writer) = store();
    let cache = reader.clone();
    let events = watcher(api, watcher::Config::default().labels(label)).backoff(retries());
    let events = events.modify(move |object: &mut K| {
        object.meta_mut().managed_fields = None;
        slim(object);
    });
    tokio::spawn(events.reflect(writer).for_each(move |event| {
        match event {
            Ok(watcher::Event::Apply(object) | watcher::Event::Delete(object)) => changed(&object),
            Ok(watcher::Event::InitDone) => cache.state().iter().for_each(|object| changed(object)),
            Ok(watcher::Event::Init | watcher::Event::InitApply(_)) => {}
            Err(error) => tracing::warn!("cannot watch {}: {error}", K::plural(&())),
        }
        async {}
    }));
    reader
}

pub fn slim_job(job: &mut Job) {
    job.spec.iter_mut().for_each(|spec| spec.template = Default::default());
}

pub fn slim_pod(pod: &mut Pod) {
    pod.annotations_mut().retain(|key, _| names::is_queue_key(key));
    let Some(spec) = pod.spec.take() else { return };
    let slim = |Container { name, resources, resize_policy, .. }| Container {
        name,
        resources,
        resize_policy,
        ..Container::default()
    };
    pod.spec = Some(PodSpec {
        containers: spec.containers.into_iter().map(slim).collect(),
        os: spec.os,
        ..PodSpec::default()
    });
    // Parsing leaves room for four of everything, and these items are large. A clone has none to spare.
    *pod = pod.clone();
}

pub fn slim_node(node: &mut Node) {
    node.status.iter_mut().for_each(|status| status.images = None);
}
