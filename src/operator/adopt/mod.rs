//! Learning from, and advising on, pods that something else creates.

mod advisor;
mod harvest;
mod identity;
mod kills;
mod learner;
mod rules;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use parking_lot::RwLock;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

pub use advisor::{Advice, Advisor, Subject, original_resources};
#[cfg(test)]
pub use kills::Kills;
pub use rules::Rules;

use super::Context;
use super::cluster::readable;
use super::profile::Policy;
use crate::api::SizingProfile;
use learner::Learner;

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// The latest advisor of each adopting profile, by namespace and name. Each is swapped in whole, so that
/// admission never waits for a fit.
pub struct Advisors {
    latest: RwLock<BTreeMap<(String, String), Arc<Advisor>>>,
    /// Grows whenever one comes, changes or goes.
    revision: AtomicU64,
    /// The namespaces whose pods are never changed, since the cluster and simsize need them to start.
    exempt: Vec<String>,
}

fn key(profile: &SizingProfile) -> (String, String) {
    (profile.namespace().unwrap_or_default(), profile.name_any())
}

impl Advisors {
    pub fn new(own_namespace: Option<String>) -> Self {
        Self {
            latest: RwLock::default(),
            revision: AtomicU64::new(0),
            exempt: own_namespace.into_iter().chain(["kube-system".into()]).collect(),
        }
    }

    pub fn is_exempt(&self, namespace: &str) -> bool {
        self.exempt.iter().any(|exempt| exempt == namespace)
    }

    /// The selectors of those that may change pods, with their namespaces, in order of name.
    pub fn applying(&self) -> Vec<(String, LabelSelector)> {
        let latest = self.latest.read();
        let applying =
            latest.iter().filter(|((namespace, _), advisor)| advisor.rules.applies() && !self.is_exempt(namespace));
        applying.map(|((namespace, _), advisor)| (namespace.clone(), advisor.rules.labels.clone())).collect()
    }

    /// The one that may change a pod: of several that select it, the first by name.
    pub fn for_pod(&self, namespace: &str, pod: &ObjectMeta) -> Option<Arc<Advisor>> {
        let latest = self.latest.read();
        let from = latest.range((namespace.to_owned(), String::new())..);
        let mut own = from.take_while(|((other, _), _)| other == namespace).map(|(_, advisor)| advisor);
        own.find(|advisor| advisor.rules.applies() && advisor.rules.selects(pod))
            .filter(|_| !self.is_exempt(namespace))
            .cloned()
    }

    fn may_change(&self, advisor: &Advisor, pod: &ObjectMeta) -> bool {
        self.for_pod(pod.namespace.as_deref().unwrap_or_default(), pod)
            .is_some_and(|first| first.profile == advisor.profile)
    }

    fn publish(&self, profile: &SizingProfile, advisor: Advisor) -> Arc<Advisor> {
        let advisor = Arc::new(advisor);
        self.latest.write().insert(key(profile), advisor.clone());
        self.revision.fetch_add(1, Ordering::Release);
        advisor
    }

    fn retain(&self, is_kept: impl Fn(&(String, String)) -> bool) {
        let dropped = self.latest.write().extract_if(.., |key, _| !is_kept(key)).count();
        self.revision.fetch_add(dropped as u64, Ordering::Release);
    }
}

/// Keeps one learner running for each valid adopting profile, and replaces it when the profile changes.
pub(super) async fn control(context: Arc<Context>) {
    let mut learners: HashMap<_, (_, Option<JoinHandle<()>>)> = HashMap::new();
    loop {
        let cached = context.cluster.profiles.state();
        let profiles = readable(&cached);
        let wanted: HashMap<_, _> = profiles.filter(|it| it.spec.adopt.is_some()).map(|it| (key(it), it)).collect();
        let version = |profile: &SizingProfile| (profile.uid(), profile.metadata.generation);

        let outdated =
            learners.extract_if(|key, (running, _)| wanted.get(key).is_none_or(|it| version(it) != *running));
        for task in outdated.filter_map(|(_, (_, task))| task).collect::<Vec<_>>() {
            task.abort();
            task.await.ok();
        }
        for (key, &profile) in &wanted {
            learners.entry(key.clone()).or_insert_with(|| (version(profile), spawn(&context, profile)));
        }
        context.advisors.retain(|key| learners.get(key).is_some_and(|(_, task)| task.is_some()));
        sleep_until(next_beat(LOOK_EVERY)).await;
    }
}

/// The next whole multiple of a period. Tasks that wait for it wake the process once between them.
fn next_beat(period: Duration) -> Instant {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    *FIRST + period * (FIRST.elapsed().div_duration_f64(period) as u32 + 1)
}

/// None for an invalid profile, whose status says why.
fn spawn(context: &Arc<Context>, profile: &SizingProfile) -> Option<JoinHandle<()>> {
    let (rules, policy) = (Rules::new(profile.spec.adopt.as_ref()?).ok()?, Policy::try_from(&profile.spec).ok()?);
    Some(tokio::spawn(Learner::new(context.clone(), profile.clone(), rules, policy).run()))
}
