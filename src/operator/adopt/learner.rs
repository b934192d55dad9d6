//! Follows one profile's pods: records those that end, and keeps its advisor up to date.
//!
//! Only unfinished pods are held in memory, so the pods that have ever existed may be any number.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::runtime::{WatchStreamExt, watcher};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};

use super::advisor::Advisor;
use super::harvest::Foresight;
use super::kills::Kills;
use super::next_beat;
use super::rules::Rules;
use crate::api::SizingProfile;
use crate::data::Outcome;
use crate::operator::Context;
use crate::operator::cache::retries;
use crate::operator::cluster::describe;
use crate::operator::fate::Rank;
use crate::operator::history::{Bookmark, Methods, Record, Shelf};
use crate::operator::meter::{Backlog, Meter};
use crate::operator::metrics::Terms;
use crate::operator::profile::Policy;
use crate::operator::resize::{Resizable, Running};

const STORE_EVERY: Duration = Duration::from_secs(1);
const STORE_AT_ONCE: usize = 500;
const OFFER_EVERY: Duration = Duration::from_secs(15);
const AFTER_ERROR: Duration = Duration::from_secs(5);

/// To list pods by label, older clusters read all of the namespace's from etcd. So learners take turns.
static LISTINGS: Semaphore = Semaphore::const_new(2);

pub struct Learner {
    context: Arc<Context>,
    profile: SizingProfile,
    rules: Rules,
    policy: Policy,
    /// By UID.
    unfinished: HashMap<String, (Option<Arc<Running>>, Foresight)>,
    ended: Vec<Record>,
    /// Absent until this replica leads.
    backlog: Option<Backlog>,
    meter: Meter,
    bookmark: Option<Bookmark>,
    /// The advisor, and the count of changes to histories that it has taken in.
    latest: Option<(Arc<Advisor>, u64)>,
    /// When the running pods must be offered for resizing again.
    offer_at: Instant,
    /// The last offer, and the advisors' revision behind it. Absent once a pod has changed.
    offered: Option<(Vec<Arc<Resizable>>, u64)>,
}

impl Learner {
    pub fn new(context: Arc<Context>, profile: SizingProfile, rules: Rules, policy: Policy) -> Self {
        let (unfinished, ended, meter) = Default::default();
        Self {
            context,
            profile,
            rules,
            policy,
            unfinished,
            ended,
            backlog: None,
            meter,
            bookmark: None,
            latest: None,
            offer_at: Instant::now(),
            offered: None,
        }
    }

    /// Runs until its task is aborted.
    pub async fn run(mut self) {
        let config = watcher::Config::default().labels_from(&self.rules.selector);
        let mut events = watcher(self.context.cluster.api::<Pod>(&self.profile), config).backoff(retries()).boxed();
        let (mut listed, mut turn) = (HashSet::new(), None);
        loop {
            let advisor = match self.current_advisor().await {
                Ok(advisor) => advisor,
                Err(error) => {
                    self.warn(&describe(&error));
                    turn.take();
                    sleep(AFTER_ERROR).await;
                    continue;
                }
            };
            self.offer_running_pods(&advisor);
            let (due, known) = (next_beat(STORE_EVERY), self.ended.len());
            let is_pressing =
                |new: &[Record]| new.len() >= STORE_AT_ONCE || new.iter().any(|it| it.run.outcome == Outcome::Oom);
            // Some owners retry at once, and the next pod must find the kill known.
            while !is_pressing(&self.ended[known..]) {
                let Ok(Some(event)) = timeout_at(due, events.next()).await else { break };
                self.offered = None;
                match event {
                    Err(error) => {
                        self.warn(&format!("cannot watch pods: {error}"));
                        turn.take();
                    }
                    Ok(watcher::Event::Init) => {
                        listed.clear();
                        turn = Some(LISTINGS.acquire().await);
                    }
                    Ok(watcher::Event::InitApply(pod)) => listed.extend(self.see(pod, &advisor)),
                    Ok(watcher::Event::InitDone) => {
                        self.unfinished.retain(|uid, _| listed.contains(uid));
                        turn.take();
                    }
                    Ok(watcher::Event::Apply(pod)) => drop(self.see(pod, &advisor)),
                    Ok(watcher::Event::Delete(pod)) => {
                        let uid = self.see(pod, &advisor);
                        self.unfinished.remove(&uid.unwrap_or_default());
                    }
                }
            }
        }
    }

    /// Takes a pod's state in, and gives its UID if it is unfinished.
    fn see(&mut self, pod: Pod, advisor: &Advisor) -> Option<String> {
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
        self.offer_at = Instant::now();
        self.unfinished.insert(uid.clone(), (Running::of(&pod, &foresight.container).map(Arc::new), foresight));
        Some(uid)
    }

    /// An advisor that knows all that has happened. While nothing does, this costs nothing.
    async fn current_advisor(&mut self) -> Result<Arc<Advisor>> {
        let (changes, leads) =
            (self.context.cluster.history_changes.load(Ordering::Relaxed), self.context.leadership.is_held());
        self.backlog.take_if(|_| !leads);
        let has_work = !self.ended.is_empty()
            || (leads && self.backlog.as_ref().is_none_or(|backlog| backlog.is_due_by(Timestamp::now())));
        if let Some((advisor, _)) = self.latest.as_ref().filter(|latest| latest.1 == changes && !has_work) {
            return Ok(advisor.clone());
        }

        let (context, name) = (self.context.clone(), self.profile.name_any());
        let mut shelf = context.library.open(&context.cluster, &self.profile, &name).await?;
        let had_news = !self.ended.is_empty();
        // A follower holds on to what the leader has not stored, in case that never does.
        self.ended = shelf.archive().unrecorded(&self.ended);
        if leads {
            self.store(&mut shelf).await?;
        }
        let (learning, archive) =
            (shelf.models(Methods { runtime: None, ..self.policy.methods }), shelf.archive().clone());
        self.bookmark = Some(shelf.bookmark());
        drop(shelf);
        let models = learning.finished().await?;
        let advisor = match self.latest.take().filter(|(it, _)| !had_news && Arc::ptr_eq(&it.models, &models)) {
            Some((advisor, _)) => advisor,
            None => {
                let records = archive.records().chain(self.ended.iter().cloned());
                let kills = Kills::of(records.filter(|it| it.adopted.is_some()).map(|it| it.run));
                let advisor = Advisor { profile: name, rules: self.rules.clone(), policy: self.policy, models, kills };
                context.advisors.publish(&self.profile, advisor)
            }
        };
        Ok(self.latest.insert((advisor, changes)).0.clone())
    }

    /// Stores what has ended or been measured.
    async fn store(&mut self, shelf: &mut Shelf) -> Result<()> {
        let (backlog, now) = (self.backlog.take(), Timestamp::now());
        let stored_before = backlog.is_none().then(|| shelf.archive().records()).into_iter().flatten();
        let mut backlog = backlog.unwrap_or_default();
        for Record { run, adopted, .. } in stored_before.chain(self.ended.iter().cloned()) {
            if let (Outcome::Succeeded, None, Some(id), Some(adopted)) =
                (run.outcome, run.peak_memory_bytes, run.id, adopted)
            {
                backlog.add(id, adopted.target);
            }
        }
        let measured = self.meter.collect(&mut backlog, shelf.archive(), now).into_iter().map(|it| it.record).collect();
        let changes = shelf.store([self.ended.clone(), measured].concat()).await?;
        self.ended.clear();
        let terms = Terms { oom_risk: self.policy.methods.memory.oom_risk, template_bytes: 0 };
        self.context.metrics.count(&self.profile, &changes, terms);
        let source = (self.context.prometheus.clone(), self.profile.namespace().unwrap_or_default());
        self.meter.ask(source, self.backlog.insert(backlog), now, || {});
        Ok(())
    }

    fn offer_running_pods(&mut self, advisor: &Advisor) {
        if Instant::now() < self.offer_at || !self.context.leadership.is_held() {
            return;
        }
        self.offer_at = Instant::now() + OFFER_EVERY;
        let revision = self.context.advisors.revision.load(Ordering::Acquire);
        let running = self.unfinished.values().filter_map(|(pod, foresight)| Some((pod.as_ref()?, foresight)));
        let resizable = running.map(|(pod, foresight)| Resizable {
            pod: pod.clone(),
            setting: foresight.setting.clone(),
            model: advisor.models.mid_run.clone(),
            bounds: self.context.advisors.may_change(advisor, &pod.metadata).then_some(foresight.bounds),
            predicted_peak_bytes: None,
            may_trim_cpu: true,
        });
        self.offered.take_if(|offered| offered.1 != revision);
        let (offer, _) = self.offered.get_or_insert_with(|| (resizable.map(Arc::new).collect(), revision));
        self.context.resizer.offer(offer.iter().cloned());
    }

    fn warn(&self, message: &str) {
        tracing::warn!(namespace = self.profile.namespace(), name = self.profile.name_any(), "{message}");
    }
}
