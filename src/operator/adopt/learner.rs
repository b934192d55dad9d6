//! Follows one profile's pods: records those that end, and keeps its advisor up to date.
//!
//! Only unfinished pods are held in memory, so the pods that have ever existed may be any number.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::runtime::{WatchStreamExt, watcher};
use tokio::time::{Instant, sleep, timeout_at};

use super::advisor::Advisor;
use super::harvest::Foresight;
use super::kills::Kills;
use super::rules::Rules;
use crate::api::SizingProfile;
use crate::data::Outcome;
use crate::operator::Context;
use crate::operator::cluster::describe;
use crate::operator::fate::Rank;
use crate::operator::history::Record;
use crate::operator::meter::{Backlog, Meter};
use crate::operator::profile::Policy;
use crate::operator::resize::Resizable;

const STORE_EVERY: Duration = Duration::from_secs(1);
const STORE_AT_ONCE: usize = 500;
const AFTER_ERROR: Duration = Duration::from_secs(5);

pub struct Learner {
    context: Arc<Context>,
    profile: SizingProfile,
    rules: Rules,
    policy: Policy,
    /// By UID.
    unfinished: HashMap<String, (Arc<Pod>, Foresight)>,
    ended: Vec<Record>,
    backlog: Option<Backlog>,
    meter: Meter,
}

impl Learner {
    pub fn new(context: Arc<Context>, profile: SizingProfile, rules: Rules, policy: Policy) -> Self {
        let (unfinished, ended, meter) = Default::default();
        Self { context, profile, rules, policy, unfinished, ended, backlog: None, meter }
    }

    /// Runs until its task is aborted.
    pub async fn run(mut self) {
        let config = watcher::Config::default().labels_from(&self.rules.selector);
        let mut events = watcher(self.context.cluster.api::<Pod>(&self.profile), config).default_backoff().boxed();
        let mut listed = HashSet::new();
        loop {
            let advisor = match self.store().await {
                Ok(advisor) => advisor,
                Err(error) => {
                    self.warn(&describe(&error));
                    sleep(AFTER_ERROR).await;
                    continue;
                }
            };
            let due = Instant::now() + STORE_EVERY;
            // Some owners retry at once, and the next pod must find the kill known.
            while self.ended.len() < STORE_AT_ONCE && self.ended.last().is_none_or(|it| it.run.outcome != Outcome::Oom)
            {
                match timeout_at(due, events.next()).await.ok().flatten() {
                    None => break,
                    Some(Err(error)) => self.warn(&format!("cannot watch pods: {error}")),
                    Some(Ok(watcher::Event::Init)) => listed.clear(),
                    Some(Ok(watcher::Event::InitApply(pod))) => listed.extend(self.see(pod, &advisor)),
                    Some(Ok(watcher::Event::InitDone)) => self.unfinished.retain(|uid, _| listed.contains(uid)),
                    Some(Ok(watcher::Event::Apply(pod))) => drop(self.see(pod, &advisor)),
                    Some(Ok(watcher::Event::Delete(pod))) => {
                        let uid = self.see(pod, &advisor);
                        self.unfinished.remove(&uid.unwrap_or_default());
                    }
                }
            }
        }
    }

    /// Takes a pod's state in, and gives its UID if it is unfinished.
    fn see(&mut self, mut pod: Pod, advisor: &Advisor) -> Option<String> {
        pod.metadata.managed_fields = None;
        let uid = pod.uid()?;
        let foresight = match self.unfinished.remove(&uid) {
            Some((_, foresight)) => foresight,
            None => {
                let around = self.context.cluster.surroundings(&pod);
                Foresight::new(advisor, &advisor.subject(&pod.metadata, pod.spec.as_ref()?, &around)?, &around)
            }
        };
        for mut record in foresight.records(&pod) {
            record.run.observed = self.context.resizer.landmarks([&uid]);
            self.ended.push(record);
        }
        if (Rank { pod: &pod, container: &foresight.container }).has_final_phase() {
            return None;
        }
        self.unfinished.insert(uid.clone(), (Arc::new(pod), foresight));
        Some(uid)
    }

    /// Stores what has ended or been measured, and publishes what is known then.
    async fn store(&mut self) -> Result<Arc<Advisor>> {
        let (context, name, now) = (self.context.clone(), self.profile.name_any(), Timestamp::now());
        let mut shelf = context.library.open(&context.cluster, &self.profile, &name).await?;
        let mut backlog = self.backlog.clone().unwrap_or_default();
        let new = shelf.archive().unrecorded(&self.ended);
        let stored_before = shelf.archive().records().filter(|_| self.backlog.is_none());
        for Record { run, adopted, .. } in stored_before.chain(&new) {
            if let (Outcome::Succeeded, None, Some(id), Some(adopted)) =
                (run.outcome, run.peak_memory_bytes, &run.id, adopted)
            {
                backlog.add(id.clone(), adopted.target.clone());
            }
        }
        let measured = self.meter.collect(&mut backlog, shelf.archive(), now);
        shelf.store([new, measured].concat()).await?;
        self.ended.clear();
        let source = (context.prometheus.clone(), self.profile.namespace().unwrap_or_default());
        self.meter.ask(source, self.backlog.insert(backlog), now, || {});

        let models = shelf.models(self.policy.methods).await?;
        let known = context.advisors.of_profile(&self.profile);
        let advisor = match known.filter(|it| {
            Arc::ptr_eq(&it.models, &models) && it.rules.adopt == self.rules.adopt && it.policy == self.policy
        }) {
            Some(advisor) => advisor,
            None => {
                let kills = Kills::of(shelf.archive().records().filter(|it| it.adopted.is_some()).map(|it| &it.run));
                let advisor = Advisor { profile: name, rules: self.rules.clone(), policy: self.policy, models, kills };
                context.advisors.publish(&self.profile, advisor)
            }
        };
        drop(shelf);
        self.offer_running_pods(&advisor);
        Ok(advisor)
    }

    fn offer_running_pods(&self, advisor: &Advisor) {
        let resizable = self.unfinished.values().map(|(pod, foresight)| Resizable {
            pod: pod.clone(),
            container: foresight.container.clone(),
            setting: foresight.setting.clone(),
            model: advisor.models.mid_run.clone(),
            bounds: Some(foresight.bounds).filter(|_| self.context.advisors.may_change(advisor, &pod.metadata)),
            predicted_peak_bytes: None,
            may_trim_cpu: true,
        });
        self.context.resizer.offer(resizable.collect());
    }

    fn warn(&self, message: &str) {
        tracing::warn!(namespace = self.profile.namespace(), name = self.profile.name_any(), "{message}");
    }
}
