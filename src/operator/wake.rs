//! How a controller is told to look at an object again.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{StreamExt, stream};
use kube::runtime::controller::{Action, Config, Controller};
use kube::runtime::reflector::{ObjectRef, Store};
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;

use super::Context;

const CONCURRENCY: u16 = 16;

/// A kind of object that can have a controller.
pub trait Watched: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static {}

impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static> Watched for K {}

/// Asks for an object to be reconciled.
#[derive(Clone)]
pub struct Waker<K: Watched>(UnboundedSender<ObjectRef<K>>);

/// The requests that a [`Waker`] has made.
pub struct Wakes<K: Watched>(UnboundedReceiver<ObjectRef<K>>);

/// A connected pair.
pub fn channel<K: Watched>() -> (Waker<K>, Wakes<K>) {
    let (sender, receiver) = unbounded();
    (Waker(sender), Wakes(receiver))
}

impl<K: Watched> Waker<K> {
    /// Has the object of this name reconciled, in the namespace of `beside`, if it exists.
    pub fn wake(&self, beside: &impl Resource, name: Option<&String>) {
        if let Some(mut object) = name.map(|name| ObjectRef::new(name)) {
            object.namespace.clone_from(&beside.meta().namespace);
            // The receiver is gone only when the operator is stopping.
            self.0.unbounded_send(object).ok();
        }
    }

    /// A function that has this object reconciled.
    pub fn later<R: Resource>(&self, object: &R) -> impl FnOnce() + Send + use<K, R> {
        let (sender, name, namespace) = (self.0.clone(), object.name_any(), object.namespace().unwrap_or_default());
        move || drop(sender.unbounded_send(ObjectRef::new(&name).within(&namespace)))
    }

    /// Has this object reconciled.
    pub fn wake_object(&self, object: &impl Resource) {
        self.wake(object, object.meta().name.as_ref());
    }
}

impl<K: Watched> Wakes<K> {
    /// Reconciles each woken object, never twice at once. Wakes within `debounce` of each other count as one.
    ///
    /// Only the leader does, and it begins with every object.
    pub(super) async fn drive<F>(
        self,
        context: &Context,
        store: Store<K>,
        debounce: Duration,
        reconcile: impl Fn(Arc<K>) -> F,
    ) where
        F: Future<Output = Action> + Send + 'static,
    {
        let seconds = context.metrics.reconcile_seconds::<K>();
        // So that the series is there before its first step.
        context.metrics.reconcile_errors::<K>();
        let reconcile = |object, _| {
            let (turn, action, seconds) = (context.leadership.turn(), reconcile(object), seconds.clone());
            async move {
                let (Some(_turn), begun) = (turn, Instant::now()) else { return Ok(Action::await_change()) };
                let action = action.await;
                seconds.observe(begun.elapsed().as_secs_f64());
                Ok::<_, !>(action)
            }
        };
        Controller::for_stream(stream::pending(), store)
            .reconcile_on(self.0)
            .reconcile_all_on(context.leadership.accessions())
            .with_config(Config::default().concurrency(CONCURRENCY).debounce(debounce))
            .run(reconcile, |_, never, _| match *never {}, Arc::new(()))
            .for_each(|_| async {})
            .await;
    }
}
