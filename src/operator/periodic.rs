//! Controllers that take one turn an interval, and say in the status how it went.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use kube::core::{DeserializeGuard, object::HasStatus};
use kube::runtime::controller::Action;
use kube::runtime::reflector::Store;
use parking_lot::Mutex;
use serde::Serialize;

use super::Context;
use super::cluster::{describe, readable};
use super::conditions::{Conditions, Refusal, Topic};
use super::wake::{Wakes, Watched};
use crate::api::Period;
use crate::data::duration;

pub const DEFAULT_INTERVAL_SECONDS: i64 = 30;

/// A resource with such a controller.
pub trait Periodic: Watched + HasStatus<Status: Default + Clone + PartialEq + Serialize + Send + Sync> {
    /// What it carries from turn to turn. After a restart all of it can be worked out again.
    type Memory: Default + Send + 'static;

    /// The conditions and the observed generation.
    fn verdict(status: &mut Self::Status) -> (&mut Vec<Condition>, &mut Option<i64>);

    fn interval_seconds(&self) -> i64;

    /// Acts, and gives the reason and message for being Ready.
    fn take(
        &self,
        turn: Turn<'_, Self::Status>,
        memory: &mut Self::Memory,
    ) -> impl Future<Output = Result<Ready>> + Send;
}

pub type Ready = (&'static str, &'static str);

pub struct Turn<'a, S> {
    pub context: &'a Context,
    pub now: Timestamp,
    /// Empty to begin with.
    pub status: &'a mut S,
    pub conditions: &'a mut Conditions,
}

/// A spec's `interval` in whole seconds.
pub fn interval_seconds(interval: Option<&Period>) -> Result<i64> {
    let Some(Period(text)) = interval else { return Ok(DEFAULT_INTERVAL_SECONDS) };
    let seconds = duration::parse(text)?.as_secs_f64();
    ensure!((1.0..=3600.0).contains(&seconds), "interval must be from 1s to 1h");
    Ok(seconds.round() as i64)
}

/// By UID: each object's memory, the generation that it last acted on, and the time of its next turn.
type Memories<K> = Mutex<HashMap<String, (<K as Periodic>::Memory, Option<i64>, Timestamp)>>;

pub async fn control<K: Periodic>(
    context: Arc<Context>,
    store: Store<DeserializeGuard<K>>,
    wakes: Wakes<DeserializeGuard<K>>,
) {
    let memories = Arc::new(Memories::<K>::default());
    let reconcile = |object| reconcile(object, context.clone(), store.clone(), memories.clone());
    wakes.drive(&context, store.clone(), Duration::ZERO, reconcile).await;
}

async fn reconcile<K: Periodic>(
    object: Arc<DeserializeGuard<K>>,
    context: Arc<Context>,
    store: Store<DeserializeGuard<K>>,
    memories: Arc<Memories<K>>,
) -> Action {
    let Ok(object) = &object.0 else { return Action::await_change() };
    let (uid, generation, now) = (object.uid().unwrap_or_default(), object.meta().generation, Timestamp::now());
    let known = memories.lock().remove(&uid);
    if known.is_none() {
        let living: Vec<_> = readable(&store.state()).filter_map(ResourceExt::uid).collect();
        memories.lock().retain(|uid, _| living.contains(uid));
    }
    let (mut memory, acted_on, mut due_at) = known.unwrap_or_default();
    // Writing the status wakes the object too.
    if acted_on != generation || now >= due_at {
        take_turn(object, &context, &mut memory, now).await;
        let interval = object.interval_seconds();
        due_at = Timestamp::from_second((now.as_second() / interval + 1) * interval).unwrap_or(now);
    }
    memories.lock().insert(uid, (memory, generation, due_at));
    Action::requeue(due_at.duration_since(Timestamp::now()).try_into().unwrap_or_default())
}

async fn take_turn<K: Periodic>(object: &K, context: &Context, memory: &mut K::Memory, now: Timestamp) {
    let (mut before, mut status) = (object.status().cloned().unwrap_or_default(), K::Status::default());
    let mut conditions = Conditions::new(K::verdict(&mut before).0, object.meta().generation, now);
    match object.take(Turn { context, now, status: &mut status, conditions: &mut conditions }, memory).await {
        Ok((reason, message)) => conditions.set(Topic::Ready, true, reason, message),
        Err(error) => match error.downcast_ref::<Refusal>() {
            Some(refusal) => conditions.set(Topic::Ready, false, refusal.reason, &refusal.message),
            None => {
                context.metrics.reconcile_errors::<K>().inc();
                conditions.set(Topic::Ready, false, "Error", describe(&error));
            }
        },
    }

    let ((list, generation), notices);
    (list, generation) = K::verdict(&mut status);
    ((*list, notices), *generation) = (conditions.finish(), object.meta().generation);
    if status != before
        && let Err(error) = context.cluster.write_status(object, &status).await
    {
        tracing::warn!(namespace = object.namespace(), name = object.name_any(), "{}", describe(&error));
    }
    for notice in notices {
        context.cluster.publish(object, notice).await;
    }
}
