//! Competes for the Lease. No replica reads another's clock: a Lease has expired when it has been seen unchanged
//! for its whole duration.

use std::time::Duration;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::PostParams;
use kube::{Api, ResourceExt};
use tokio::time::{Instant, sleep, timeout};

use super::Leadership;
use crate::api::names;
use crate::operator::cluster::{describe, is_race};
use crate::operator::health::Health;

/// The name of the Lease, in the operator's namespace.
pub const LEASE_NAME: &str = "simsize";

const LEASE_SECONDS: i32 = 15;
/// Shorter than the Lease, so that a last write has landed before the next leader's first.
const WRITE_FOR: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A connection that hangs must leave time to try another.
const TIMEOUT: Duration = Duration::from_secs(4);

/// One replica's part in the election.
pub struct Candidate {
    api: Api<Lease>,
    identity: String,
    /// The Lease as it was last seen, and since when it has been so.
    seen: Option<(LeaseSpec, Instant)>,
}

impl Candidate {
    pub fn new(api: Api<Lease>, identity: String) -> Self {
        Self { api, identity, seen: None }
    }

    /// Takes the Lease when it can, and renews it, for ever.
    pub async fn stand(&mut self, leadership: &Leadership, health: &Health) {
        loop {
            let asked_at = Instant::now();
            match timeout(TIMEOUT, self.bid(health)).await.context("the API server did not answer").flatten() {
                Ok(has_won) => leadership.hold(has_won.then(|| asked_at + WRITE_FOR)),
                Err(error) if is_race(&error) => {}
                Err(error) => tracing::warn!("cannot take or renew Lease {LEASE_NAME}: {}", describe(&error)),
            }
            sleep(if leadership.is_held() { RENEW_EVERY } else { LOOK_EVERY }).await;
        }
    }

    /// Frees the Lease if it is this replica's, so that another need not wait for it to expire.
    pub async fn withdraw(&self) {
        let free = async {
            let mut lease = self.api.get(LEASE_NAME).await?;
            if lease.spec.get_or_insert_default().holder_identity.take().as_ref() == Some(&self.identity) {
                self.api.replace(LEASE_NAME, &PostParams::default(), &lease).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = timeout(TIMEOUT, free).await.context("the API server did not answer").flatten() {
            tracing::warn!("cannot free Lease {LEASE_NAME}: {}", describe(&error));
        }
    }

    async fn bid(&mut self, health: &Health) -> Result<bool> {
        let mut lease = self.api.get_opt(LEASE_NAME).await?.unwrap_or_default();
        // A deleted Lease still binds: its holder writes on until it notices.
        let current = lease.spec.take().or_else(|| Some(self.seen.as_ref()?.0.clone())).unwrap_or_default();
        self.seen.take_if(|(seen, _)| *seen != current);
        let (current, since) = self.seen.get_or_insert((current, Instant::now()));
        let Some(claim) = claim(current, since.elapsed(), &self.identity, Timestamp::now()) else { return Ok(false) };

        (lease.metadata.name, lease.spec) = (Some(LEASE_NAME.into()), Some(claim));
        lease.annotations_mut().insert(names::HEALTH.into(), serde_json::to_string(&health.report())?);
        lease.labels_mut().insert(names::LEADERSHIP.into(), "true".into());
        match lease.resource_version() {
            Some(_) => self.api.replace(LEASE_NAME, &PostParams::default(), &lease).await?,
            None => self.api.create(&PostParams::default(), &lease).await?,
        };
        Ok(true)
    }
}

/// What `identity` should write, unless another still holds the Lease.
fn claim(current: &LeaseSpec, unchanged_for: Duration, identity: &str, now: Timestamp) -> Option<LeaseSpec> {
    let holder = current.holder_identity.as_deref().unwrap_or_default();
    let has_expired = unchanged_for.as_secs_f64() >= current.lease_duration_seconds.unwrap_or_default().into();
    let is_own = holder == identity;
    (is_own || holder.is_empty() || has_expired).then(|| LeaseSpec {
        holder_identity: Some(identity.into()),
        lease_duration_seconds: Some(LEASE_SECONDS),
        acquire_time: current.acquire_time.clone().filter(|_| is_own).or(Some(MicroTime(now))),
        renew_time: Some(MicroTime(now)),
        lease_transitions: Some(current.lease_transitions.map_or(0, |count| count.saturating_add((!is_own).into()))),
        ..LeaseSpec::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lease_changes_hands_only_when_free_or_unchanged_for_its_duration() {
        // Its times lie decades back, as they would with a wrong clock.
        let held = claim(&LeaseSpec::default(), Duration::ZERO, "a", Timestamp::UNIX_EPOCH).unwrap();
        let freed = LeaseSpec { holder_identity: None, ..held.clone() };
        for (case, lease, seconds, identity, transitions) in [
            ("the holder renews", &held, 0, "a", Some(0)),
            ("another waits", &held, 14, "b", None),
            ("until it has expired", &held, 15, "b", Some(1)),
            ("or is freed", &freed, 0, "b", Some(1)),
        ] {
            let claimed = claim(lease, Duration::from_secs(seconds), identity, Timestamp::now());
            assert_eq!(claimed.and_then(|it| it.lease_transitions), transitions, "{case}");
        }
    }
}
