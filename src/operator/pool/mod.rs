//! The SimulationPool controller, which has workers ready ahead of their demand.

mod in_place;
mod published;
mod rivals;
mod sizes;
mod spec;
mod target;
mod timeline;
mod turn;
mod workers;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use kube::ResourceExt;
use kube::core::DeserializeGuard;
use kube::runtime::controller::Action;

pub use published::{NewPods, metrics};

use super::Context;
use super::cluster::{describe, readable};
use super::conditions::{Conditions, Refusal, Topic};
use super::wake::Wakes;
use crate::api::{SimulationPool, SimulationPoolStatus};
use spec::Spec;
use turn::{Memory, Turn};

/// What is known of each pool, by UID, with the generation that it last acted on and the time of its next turn.
type Memories = Mutex<HashMap<String, (Memory, Option<i64>, Timestamp)>>;

pub(super) async fn control(context: Arc<Context>, wakes: Wakes<DeserializeGuard<SimulationPool>>) {
    let memories = Arc::new(Memories::default());
    let reconcile = |pool| reconcile(pool, context.clone(), memories.clone());
    wakes.drive(context.cluster.pools.clone(), Duration::ZERO, reconcile).await;
}

async fn reconcile(
    pool: Arc<DeserializeGuard<SimulationPool>>,
    context: Arc<Context>,
    memories: Arc<Memories>,
) -> Action {
    let Ok(pool) = &pool.0 else { return Action::await_change() };
    let lock = || memories.lock().unwrap_or_else(PoisonError::into_inner);
    let (uid, generation, now) = (pool.uid().unwrap_or_default(), pool.metadata.generation, Timestamp::now());
    let known = lock().remove(&uid);
    let is_new = known.is_none();
    let (mut memory, acted_on, mut due_at) = known.unwrap_or_else(|| (Memory::new(pool), None, now));
    // Writing the status wakes the pool too, but it takes one turn an interval.
    if acted_on != generation || now >= due_at {
        let interval = take_turn(pool, &context, &mut memory, now).await;
        due_at = Timestamp::from_second((now.as_second() / interval + 1) * interval).unwrap_or(now);
    }
    if is_new {
        let living: Vec<_> = readable(&context.cluster.pools.state()).filter_map(ResourceExt::uid).collect();
        lock().retain(|uid, _| living.contains(uid));
    }
    lock().insert(uid, (memory, generation, due_at));
    Action::requeue(due_at.duration_since(Timestamp::now()).try_into().unwrap_or_default())
}

/// Acts and reports, and gives the seconds between turns.
async fn take_turn(pool: &SimulationPool, context: &Context, memory: &mut Memory, now: Timestamp) -> i64 {
    let before = pool.status.clone().unwrap_or_default();
    let mut conditions = Conditions::new(&before.conditions, pool.metadata.generation, now);
    let mut status = SimulationPoolStatus { requests: before.requests, ..SimulationPoolStatus::default() };
    let spec = Spec::try_from(&pool.spec).map_err(|error| Refusal::invalid_spec(format!("{error:#}")));
    let outcome = match &spec {
        Ok(spec) => {
            Turn { pool, spec, context, now, status: &mut status, conditions: &mut conditions }.take(memory).await
        }
        Err(refusal) => Err(refusal.clone().into()),
    };
    match outcome.as_ref().map_err(|error| (error.downcast_ref::<Refusal>(), error)) {
        Ok(()) if spec.as_ref().is_ok_and(|spec| spec.applies) => {
            conditions.set(Topic::Ready, true, "Scaling", "It scales its target")
        }
        Ok(()) => conditions.set(Topic::Ready, true, "Recommending", "It publishes its forecast, and changes nothing"),
        Err((Some(refusal), _)) => conditions.set(Topic::Ready, false, refusal.reason, &refusal.message),
        Err((None, error)) => conditions.set(Topic::Ready, false, "Error", describe(error)),
    }

    let notices;
    (status.conditions, notices) = conditions.finish();
    status.observed_generation = pool.metadata.generation;
    if status != before
        && let Err(error) = context.cluster.write_status(pool, &status).await
    {
        tracing::warn!(namespace = pool.namespace(), name = pool.name_any(), "{}", describe(&error));
    }
    for notice in notices {
        context.cluster.publish(pool, notice).await;
    }
    spec.map_or(spec::DEFAULT_INTERVAL_SECONDS as i64, |spec| spec.interval_seconds)
}
