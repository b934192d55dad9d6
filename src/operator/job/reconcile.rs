//! One pass over a SimulationJob.
//!
//! The order of its writes is what lets the operator stop at any point. Records are stored first, and storing one
//! twice is harmless. Then the ledger is, with the attempts to come. Only then are Jobs created and deleted.

use std::collections::BTreeMap;
use std::iter::repeat;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use kube::ResourceExt;

use super::judge::{Progress, Seen, judge};
use super::ledger::Ledger;
use super::observe::{Children, attempt_of};
use super::planner::Planner;
use super::settle::{Frame, Settled, settle};
use super::sizer::Sizer;
use super::spec::Spec;
use super::start::Census;
use super::status::{self, Situation};
use super::storage::Storage;
use super::sweep::Sweep;
use super::{apply, manifest, record, report, restore};
use crate::api::{Phase, SimulationJob, names};
use crate::operator::Context;
use crate::operator::cluster::Cluster;
use crate::operator::conditions::Refusal;
use crate::operator::fate::{Obstacle, Rank};
use crate::operator::history::{Bookmark, Change, Methods, Models, Record, Shelf};
use crate::operator::meter::{Measured, Meter};
use crate::operator::metrics::Terms;
use crate::operator::profile;
use crate::operator::resize::{Resizable, Resizer, Running};
use crate::operator::resources::Room;

/// Timeouts, back-offs and refused pods raise no event, so a sweep with any of them ahead is looked at this often.
const WHILE_WAITING: Duration = Duration::from_secs(2);
const WHILE_RUNNING: Duration = Duration::from_secs(20);
/// Most runs are learnt from in far less. When one calls for a refit, the next is sized without it.
const WAIT_FOR_MODELS: Duration = Duration::from_millis(50);

/// What is remembered of a job between passes. All of it can be worked out again.
#[derive(Default)]
pub struct Memo {
    sweep: Option<Arc<Sweep>>,
    planner: Planner,
    bookmark: Option<Bookmark>,
    meter: Meter,
    /// Why the Jobs of these runs could not be created.
    refusals: BTreeMap<u32, Obstacle>,
}

/// Moves a job on, and says when to look again; never, if it has ended.
pub async fn reconcile(job: &SimulationJob, memo: &mut Memo, context: &Context) -> Result<Option<Duration>> {
    let (cluster, now) = (&context.cluster, Timestamp::now());
    let children = Children::cached(cluster, job);
    let mut storage = Storage::open(&cluster.client, job).await?;
    if has_ended(job, storage.ledger()) {
        return apply::tidy(cluster, &children, storage.ledger()).await.map(|()| None);
    }
    check_storage(job, &storage, &children, cluster).await?;
    apply::mark(cluster, job).await?;
    let spec = Spec::new(job, context.settings.launcher.as_ref())
        .map_err(|error| Refusal::invalid_spec(format!("{error:#}")))?;
    let sweep = match &memo.sweep {
        Some(sweep) => sweep.clone(),
        None => memo.sweep.insert(Arc::new(storage.fix_sweep().await?)).clone(),
    };
    let policy = profile::policy_for(cluster, job).await?;
    let room =
        Room::new(&spec.template.pod, &spec.template.sized, policy.memory, policy.cpu, &cluster.surroundings(job));
    let frame = Frame { spec: &spec, sweep: &sweep, room: &room, now };
    let mut ledger = storage.ledger().cloned().unwrap_or_else(|| Ledger::new(sweep.total()));
    let history = || context.library.open(cluster, job, job.profile_name());
    if storage.is_restored() {
        restore::resume(&mut ledger, history().await?.archive().records(), frame);
    }
    let mut seen = children.of_active(cluster, job, (&spec, &ledger), now).await?;
    for (run, seen) in seen.iter_mut().filter(|(_, seen)| seen.job.is_none()) {
        seen.refusal = memo.refusals.get(run).cloned();
    }

    memo.planner.advance(&ledger);
    ledger.retry_failed(job.annotations().get(names::RETRY), now);
    let (mut census, settled) = take_stock(&mut ledger, &seen, &children, frame);
    let (records, mut notices): (Vec<_>, Vec<_>) = settled.into_iter().map(|it| (it.record, it.notice)).unzip();
    let mut records = records.into_iter().flatten().collect_vec();
    for record in &mut records {
        let pods = record.origin.iter().filter_map(|origin| seen.get(&origin.run)).flat_map(|seen| &seen.pods);
        record.run.observed.extend(context.resizer.landmarks(pods.filter_map(|pod| pod.metadata.uid.as_ref())));
    }

    let (changes, models) = memo.learn(history().await?, records, &mut ledger, policy.methods).await?;
    let terms = Terms { oom_risk: policy.methods.memory.oom_risk, template_bytes: room.template.reserved_bytes() };
    context.metrics.count(job, &changes, terms);
    let sizer = Sizer { frame, models: &models };
    memo.planner.start(&mut ledger, &census, sizer).await?;
    storage.save(&ledger).await?;
    offer_running_pods(&context.resizer, &ledger, &seen, sizer);

    memo.refusals.clear();
    for attempt in ledger.active.values() {
        let is_new = attempt.created_at == now;
        if is_new || seen.get(&attempt.run).is_some_and(|seen| seen.job.is_none() && seen.pods.is_empty()) {
            memo.refusals.extend(apply::create(context, job, attempt, frame).await?.map(|it| (attempt.run, it)));
        }
    }
    apply::tidy(cluster, &children, Some(&ledger)).await?;
    let source = (context.prometheus.clone(), job.namespace().unwrap_or_default());
    memo.meter.ask(source, &ledger.to_measure, now, cluster.job_waker.later(job));

    let pace = memo.planner.pace(&ledger, &census, sizer).context("the sweep has no plan")?;
    census.obstacles.extend(memo.refusals.clone());
    let situation = Situation {
        spec: &spec,
        ledger: &ledger,
        census: &census,
        pace,
        undefined_variables: manifest::undefined_variables(&spec, &sweep),
        prometheus_fault: context.health.report().prometheus_fault.or_else(|| memo.meter.fault.clone()),
    };
    let (status, news) = status::of(job, &situation, now);
    notices.extend(news.into_iter().map(Some));
    report(cluster, job, status, notices.into_iter().flatten().collect()).await?;

    let is_waiting = census.running.len() < ledger.active.len()
        || (!ledger.retries.is_empty() && !spec.is_suspended)
        || pace.due_at(&ledger, sizer) < now.checked_add(WHILE_WAITING)?
        || ledger.to_measure.is_due_by(now.checked_add(WHILE_RUNNING)?);
    Ok(Some(if is_waiting { WHILE_WAITING } else { WHILE_RUNNING }))
}

impl Memo {
    /// Stores the records of ended attempts and what Prometheus has measured since, and gives the models.
    async fn learn(
        &mut self,
        mut shelf: Shelf,
        mut records: Vec<Record>,
        ledger: &mut Ledger,
        methods: Methods,
    ) -> Result<(Vec<Change>, Arc<Models>)> {
        for Measured { record, early_bytes } in
            self.meter.collect(&mut ledger.to_measure, shelf.archive(), Timestamp::now())
        {
            ledger.totals.add_use(&record.run, early_bytes);
            ledger.totals.unmeasured = ledger.totals.unmeasured.saturating_sub(early_bytes.is_none().into());
            records.push(record);
        }
        let changes = shelf.store(records).await?;
        let learning = shelf.models(methods);
        self.bookmark = Some(shelf.bookmark());
        drop(shelf);
        let patience = if changes.is_empty() { Duration::ZERO } else { WAIT_FOR_MODELS };
        Ok((changes, learning.within(patience).await?))
    }
}

/// Refuses a job whose stored state is not all there.
async fn check_storage(
    job: &SimulationJob,
    storage: &Storage<'_>,
    children: &Children,
    cluster: &Cluster,
) -> Result<()> {
    if storage.is_restored() {
        let age = job.creation_timestamp().map(|created| Timestamp::now().duration_since(created.0));
        let wait = "It comes from a backup, and waits a moment for the rest of that";
        ensure!(age.is_none_or(|age| age > restore::WAIT_FOR_THE_REST), Refusal::new("Restoring", wait));
    } else if storage.ledger().is_none() && job.status.as_ref().is_some_and(|status| status.runs.total > 0) {
        apply::tidy(cluster, children, None).await?;
        bail!(storage.lost_ledger());
    }
    Ok(())
}

/// Whether the job's status says that it has ended, and nothing has changed that could take it further.
fn has_ended(job: &SimulationJob, ledger: Option<&Ledger>) -> bool {
    let says_so = job.status.as_ref().is_some_and(|status| {
        matches!(status.phase, Phase::Succeeded | Phase::Failed)
            && status.observed_generation == job.metadata.generation
    });
    let token = job.annotations().get(names::RETRY);
    says_so
        && ledger.is_none_or(|ledger| {
            ledger.is_over(job.spec.max_failed_runs)
                && ledger.to_measure.is_empty()
                && token.is_none_or(|token| ledger.retry_token.as_ref() == Some(token))
                && job.status.as_ref().is_some_and(|status| status.runs == status::counts(ledger))
        })
}

/// Has the running pods followed, so that they can be grown before they are killed.
fn offer_running_pods(resizer: &Resizer, ledger: &Ledger, seen: &BTreeMap<u32, Seen>, sizer: Sizer) {
    let Frame { spec, sweep, room, now } = sizer.frame;
    let ongoing = ledger.active.values().filter(|attempt| attempt.created_at != now);
    let pods =
        ongoing.flat_map(|attempt| seen.get(&attempt.run).into_iter().flat_map(|seen| &seen.pods).zip(repeat(attempt)));
    let running = pods.filter_map(|(pod, attempt)| Some((Running::of(pod, &attempt.container)?, attempt)));
    let resizable = running.map(|(pod, attempt)| Resizable {
        pod: Arc::new(pod),
        setting: record::setting(attempt, sweep),
        model: sizer.models.mid_run.clone(),
        bounds: Some(room.bounds(attempt.ranks)),
        may_trim_cpu: spec.cpus.is_none(),
        predicted_peak_bytes: attempt.predicted_peak_bytes,
    });
    resizer.offer(resizable.map(Arc::new));
}

/// Judges every active attempt, and settles those that have ended.
fn take_stock(
    ledger: &mut Ledger,
    seen: &BTreeMap<u32, Seen>,
    children: &Children,
    frame: Frame,
) -> (Census, Vec<Settled>) {
    let pods = children.pods.iter().chain(seen.values().flat_map(|seen| &seen.pods));
    let live = pods.filter(|pod| !Rank { pod, container: "" }.is_dead(frame.now));
    let with_live_pods = live.filter_map(|pod| attempt_of(pod.as_ref())).map(|(run, _)| run).collect();
    let (mut census, mut settled) = (Census { with_live_pods, ..Census::default() }, Vec::new());

    let judged = seen
        .iter()
        .filter_map(|(&run, seen)| Some((run, judge(ledger.active.get(&run)?, seen, frame.spec, frame.now))));
    for (run, progress) in judged.collect_vec() {
        match progress {
            Progress::Starting(obstacle) => census.obstacles.extend(obstacle.map(|obstacle| (run, obstacle))),
            Progress::Running { since } => census.running.push((run, since)),
            Progress::Ended(verdict, evidence) => settled.push(settle(ledger, run, &verdict, &evidence, frame)),
        }
    }
    (census, settled)
}
