//! Which replica may write. Every replica watches and serves admission; only the holder of a Lease does more.

mod election;

use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use parking_lot::Mutex;
use tokio::sync::{OwnedRwLockReadGuard, RwLock};
use tokio::time::{Instant, timeout};

pub use election::{Candidate, LEASE_NAME};

/// How long reconciles get to finish when the operator stops. Cutting one short loses nothing.
const LONGEST_FAREWELL: Duration = Duration::from_secs(5);

/// This replica's right to write.
#[derive(Default)]
pub struct Leadership {
    /// It lapses by itself, so a replica that is cut off or frozen needs no news to stop.
    until: Mutex<Option<Instant>>,
    /// Each reconcile in progress has a share.
    turns: Arc<RwLock<()>>,
    listeners: Mutex<Vec<UnboundedSender<()>>>,
}

impl Leadership {
    pub fn is_held(&self) -> bool {
        self.until.lock().is_some_and(|until| Instant::now() < until)
    }

    /// Leave to begin a reconcile, which stepping down waits for.
    pub fn turn(&self) -> Option<OwnedRwLockReadGuard<()>> {
        self.turns.clone().try_read_owned().ok().filter(|_| self.is_held())
    }

    /// An item each time that this replica comes to lead.
    pub fn accessions(&self) -> UnboundedReceiver<()> {
        let (sender, receiver) = unbounded();
        self.listeners.lock().push(sender);
        receiver
    }

    /// Lets the reconciles in progress finish, and then gives up the right.
    pub async fn step_down(&self) {
        let _quiet = timeout(LONGEST_FAREWELL, self.turns.write()).await;
        self.until.lock().take();
    }

    fn hold(&self, until: Option<Instant>) {
        let before = std::mem::replace(&mut *self.until.lock(), until);
        if self.is_held() && before.is_none_or(|before| before <= Instant::now()) {
            tracing::info!("leading");
            self.listeners.lock().retain(|listener| listener.unbounded_send(()).is_ok());
        } else if before.is_some() && until.is_none() {
            tracing::warn!("another replica leads");
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, StreamExt};

    use super::*;

    #[tokio::test]
    async fn the_right_lapses_unless_renewed_and_regaining_it_is_announced() {
        let (leadership, later) = (Leadership::default(), Some(Instant::now() + Duration::from_secs(600)));
        let mut accessions = leadership.accessions();
        let mut hold = |until| {
            leadership.hold(until);
            (leadership.turn().is_some(), accessions.next().now_or_never().is_some())
        };
        assert_eq!([hold(None), hold(later), hold(later)], [(false, false), (true, true), (true, false)]);
        assert_eq!([hold(Some(Instant::now())), hold(later)], [(false, false), (true, true)]);
    }
}
