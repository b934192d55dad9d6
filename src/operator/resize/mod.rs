//! Follows running pods, and resizes them in place. The other controllers say which pods, and within what bounds.

mod plan;
mod running;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{Pod, ResourceRequirements};
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::Context;
use super::conditions::Notice;
use super::resources::{Bounds, Requirements};
use crate::data::Setting;
use crate::sizing::growth::{MidRunModel, Sample, Trace, grown_limit, trimmed_cores};
use crate::usage::Moment;
pub use plan::Step;
use plan::{Wish, plan};
pub use running::{Pending, Running, obstacle};

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// With many pods the pause grows, so that neither the operator nor Prometheus spends much of its time on this.
const PAUSE_A_POD: Duration = Duration::from_millis(3);
const PAUSE_OVER_WORK: u32 = 10;
/// Owners offer their pods far more often than this, and record them within it once they end.
const FORGET_AFTER: SignedDuration = SignedDuration::from_secs(90);
const PAUSE_AFTER_REFUSAL: SignedDuration = SignedDuration::from_secs(30);
/// For this long after a restart, the dead container's larger CPU counter hides the new one's.
const OLD_SERIES_LINGER_SECONDS: f64 = 150.0;

/// A running pod to follow.
#[derive(Clone)]
pub struct Resizable {
    pub pod: Arc<Running>,
    pub setting: Setting,
    pub model: Arc<MidRunModel>,
    /// Absent if it is only to be learnt from.
    pub bounds: Option<Bounds>,
    pub may_trim_cpu: bool,
    /// The peak that its limit was set from, if it was.
    pub predicted_peak_bytes: Option<u64>,
}

/// The pods being followed, by UID.
#[derive(Default)]
pub struct Resizer(Mutex<HashMap<String, Followed>>);

struct Followed {
    offer: Arc<Resizable>,
    offered_at: Timestamp,
    trace: Trace,
    sampled_at: f64,
    highest_bytes: f64,
    /// A sample has come that has not been acted on.
    has_news: bool,
    /// No new resize is asked for before this.
    quiet_until: Timestamp,
    /// It is not tried again, though a pending resize would still be taken back.
    is_given_up: bool,
}

impl Resizer {
    /// Follows these pods, or brings what is known of them up to date.
    pub fn offer(&self, pods: impl IntoIterator<Item = Arc<Resizable>>) {
        let (mut all, now) = (self.0.lock(), Timestamp::now());
        for offer in pods {
            let Some(uid) = offer.pod.metadata.uid.clone() else { continue };
            let followed = match all.remove(&uid).filter(|known| known.offer.pod.started_at == offer.pod.started_at) {
                // Of two profiles that select a pod, the one that may change it counts.
                Some(known) if offer.bounds.is_none() && known.offer.bounds.is_some() && known.is_fresh(now) => known,
                Some(known) => Followed { offer, offered_at: now, ..known },
                None => Followed {
                    offer,
                    offered_at: now,
                    trace: Trace::default(),
                    sampled_at: 0.0,
                    highest_bytes: 0.0,
                    has_news: false,
                    quiet_until: now,
                    is_given_up: false,
                },
            };
            all.insert(uid, followed);
        }
    }

    /// How a run went along, for its record: for several pods, the most of each number.
    pub fn landmarks<'a>(&self, uids: impl IntoIterator<Item = &'a String>) -> BTreeMap<String, f64> {
        let all = self.0.lock();
        let each = uids.into_iter().filter_map(|uid| all.get(uid)).flat_map(|pod| pod.trace.landmarks());
        each.into_grouping_map().reduce(|a, _, b| a.max(b)).into_iter().collect()
    }

    /// The names of the pods to sample, by namespace and container.
    fn due(&self, now: Timestamp) -> HashMap<(String, String), Vec<String>> {
        let mut all = self.0.lock();
        all.retain(|_, pod| now.duration_since(pod.offered_at) < FORGET_AFTER);
        let pods = all.values().filter(|pod| pod.is_fresh(now)).map(|pod| &pod.offer.pod);
        let named = pods
            .filter_map(|it| Some(((it.metadata.namespace.clone()?, it.container.clone()), it.metadata.name.clone()?)));
        named.into_group_map()
    }

    /// Takes new samples in, and gives the pods to act on.
    fn decide(&self, moments: &HashMap<(String, String), Moment>, now: Timestamp) -> Vec<(Arc<Running>, Step)> {
        let mut all = self.0.lock();
        let steps = all.values_mut().filter(|pod| pod.is_fresh(now)).filter_map(|followed| {
            let pod = followed.offer.pod.clone();
            moments
                .get(&(pod.metadata.namespace.clone()?, pod.metadata.name.clone()?))
                .inspect(|moment| followed.take_in(moment));
            Some((pod, followed.next_step(now)?))
        });
        steps.collect()
    }

    fn update(&self, pod: &Pod, change: impl FnOnce(&mut Followed)) {
        self.0.lock().get_mut(&pod.uid().unwrap_or_default()).map(change);
    }
}

impl Followed {
    /// A pod that has ended is no longer offered, but stays a while for its landmarks.
    fn is_fresh(&self, now: Timestamp) -> bool {
        now.duration_since(self.offered_at) < FORGET_AFTER / 3
    }

    fn take_in(&mut self, moment: &Moment) {
        let seconds = moment.unix_seconds - self.offer.pod.started_at.as_second() as f64;
        if seconds > self.sampled_at {
            let Moment { memory_bytes, cpu_seconds, io_bytes, network_bytes, .. } = *moment;
            let has_restarted = self.offer.pod.has_restarted;
            let cpu_seconds = cpu_seconds.filter(|_| !has_restarted || seconds > OLD_SERIES_LINGER_SECONDS);
            self.trace.push(Sample { seconds, memory_bytes, cpu_seconds, io_bytes, network_bytes });
            (self.sampled_at, self.has_news) = (seconds, true);
            self.highest_bytes = self.highest_bytes.max(memory_bytes);
        }
    }

    fn next_step(&mut self, now: Timestamp) -> Option<Step> {
        let has_new_sample = std::mem::take(&mut self.has_news);
        let Resizable { pod, setting, model, bounds, may_trim_cpu, predicted_peak_bytes } = &*self.offer;
        let wish = |current: Requirements| {
            if !has_new_sample || self.is_given_up || now < self.quiet_until {
                return Wish::default();
            }
            // A container with no resources at all has outgrown them, and should be told why it stays so.
            let limit = current.memory.limit.or((current == Requirements::default()).then_some(1.0));
            let limit = limit.filter(|&limit| !is_as_predicted(self.highest_bytes, *predicted_peak_bytes, limit));
            Wish {
                limit_bytes: limit.and_then(|limit| grown_limit(model, setting, &self.trace, limit as u64)),
                cores: current
                    .cpu
                    .request
                    .filter(|_| *may_trim_cpu)
                    .and_then(|cores| trimmed_cores(&self.trace, cores)),
            }
        };
        let step = plan(pod, bounds.as_ref()?, now, wish);
        self.is_given_up |= matches!(step, Step::Skip(_) | Step::TakeBack { is_final: true, .. });
        // Kubernetes 1.33 refuses to take a limit back, and is not asked again every second.
        let is_resting = matches!(step, Step::TakeBack { .. }) && now < self.quiet_until;
        (step != Step::Hold && !is_resting).then_some(step)
    }
}

/// Every run climbs steeply toward its peak as it starts. Where that was predicted, the climb is no sign of more
/// until it has eaten half the margin.
fn is_as_predicted(highest_bytes: f64, predicted_peak_bytes: Option<u64>, limit: f64) -> bool {
    predicted_peak_bytes.is_some_and(|peak| highest_bytes <= limit.midpoint(limit.min(peak as f64)))
}

pub(super) async fn control(context: Arc<Context>) {
    loop {
        let begun = Instant::now();
        let mut moments = HashMap::new();
        let due = context.resizer.due(Timestamp::now());
        let pods = due.values().map(Vec::len).sum::<usize>() as u32;
        for ((namespace, container), pods) in due.into_iter().filter(|_| context.leadership.is_held()) {
            // The health probe reports a Prometheus that is down. Without samples, pods keep their sizes.
            match context.prometheus.latest(&namespace, &container, &pods).await {
                Ok(latest) => moments.extend(latest.into_iter().map(|(pod, it)| ((namespace.clone(), pod), it))),
                Err(_) if context.health.report().prometheus_fault.is_some() => break,
                Err(error) => tracing::warn!(namespace, "cannot sample running pods: {error:#}"),
            }
        }
        let pause = (begun.elapsed() * PAUSE_OVER_WORK).max(PAUSE_A_POD * pods).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        for (running, step) in context.resizer.decide(&moments, Timestamp::now()) {
            let pod = running.handle();
            if let Some(notice) = carry_out(&context, &pod, &running.container, step).await {
                context.cluster.publish(&pod, notice).await;
            }
        }
        sleep(pause).await;
    }
}

async fn carry_out(context: &Context, pod: &Pod, container: &str, step: Step) -> Option<Notice> {
    let notice = |is_warning, reason: &str, note| Some(Notice { is_warning, reason: reason.into(), note, job: None });
    let rest = |followed: &mut Followed| {
        followed.quiet_until = Timestamp::now().saturating_add(PAUSE_AFTER_REFUSAL).unwrap_or_default()
    };
    let (resources, done) = match step {
        Step::Hold => return None,
        Step::Skip(why) => return notice(false, "ResizeSkipped", format!("Not resized: {why}")),
        Step::Resize { resources, why } => (resources, notice(false, "Resized", why)),
        Step::TakeBack { resources, is_final } => {
            context.resizer.update(pod, rest);
            (resources, Some(taken_back(is_final)))
        }
    };
    match request(context, pod, container, &resources).await {
        Ok(resized) => {
            if let Some(resized) = Running::of(&resized, container) {
                context.resizer.update(pod, |followed| Arc::make_mut(&mut followed.offer).pod = Arc::new(resized));
            }
            done
        }
        Err(kube::Error::Api(status)) if status.is_conflict() => {
            context
                .resizer
                .update(pod, |followed| (followed.has_news, followed.quiet_until) = (true, Timestamp::now()));
            None
        }
        // The pod is gone, or the cluster has no resize.
        Err(kube::Error::Api(status)) if status.is_not_found() => {
            context.resizer.update(pod, |followed| followed.is_given_up = true);
            None
        }
        Err(error) => {
            context.resizer.update(pod, rest);
            notice(true, "ResizeRefused", super::describe(&error.into()))
        }
    }
}

pub fn taken_back(is_final: bool) -> Notice {
    let note = if is_final { "Infeasible: the node is too small" } else { "Deferred: the node has no room now" }.into();
    Notice { is_warning: true, reason: "ResizeTakenBack".into(), note, job: None }
}

/// The version makes sure that a limit is never set from a stale view, which could lower it.
pub(super) async fn request(
    context: &Context,
    pod: &Pod,
    container: &str,
    resources: &ResourceRequirements,
) -> kube::Result<Pod> {
    let patch = Patch::Strategic(json!({
        "metadata": { "resourceVersion": pod.resource_version() },
        "spec": { "containers": [{ "name": container, "resources": resources }] },
    }));
    context.cluster.api::<Pod>(pod).patch_subresource("resize", &pod.name_any(), &PatchParams::default(), &patch).await
}

#[cfg(test)]
mod tests {
    use super::is_as_predicted;

    #[test]
    fn a_run_that_climbs_toward_its_predicted_peak_is_not_grown() {
        assert_eq!([60.0, 104.0, 106.0].map(|bytes| is_as_predicted(bytes, Some(100), 110.0)), [true, true, false]);
        assert!(!is_as_predicted(60.0, None, 110.0));
    }
}
