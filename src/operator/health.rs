//! Whether the Prometheus and the webhook that the operator relies on are well.

use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::usage::Prometheus;

const PROBE_EVERY: Duration = Duration::from_secs(10);
/// The bundled Prometheus starts a moment after the operator.
const PROBE_WHILE_DOWN_EVERY: Duration = Duration::from_secs(2);
/// A survey touches ten times the series that a probe does.
const SURVEY_EVERY: Duration = Duration::from_secs(300);

/// What a replica knows of its own health. The leader's is on its Lease, where `simsize doctor` reads it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HealthReport {
    /// The replica's version of simsize.
    pub version: String,
    /// What was wrong with Prometheus when it was last probed.
    pub prometheus_fault: Option<String>,
    /// The metrics that Prometheus had, of those that simsize reads.
    pub metrics: Option<Vec<String>>,
    /// Why the webhook could not be registered.
    pub webhook_fault: Option<String>,
}

#[derive(Default)]
pub struct Health(Mutex<HealthReport>);

impl Health {
    pub fn report(&self) -> HealthReport {
        HealthReport { version: env!("CARGO_PKG_VERSION").into(), ..self.0.lock().clone() }
    }

    /// Says whether that is a change.
    pub fn set_webhook_fault(&self, fault: Option<String>) -> bool {
        std::mem::replace(&mut self.0.lock().webhook_fault, fault.clone()) != fault
    }

    /// Probes Prometheus for ever, and calls `changed` when it fails or recovers.
    pub async fn watch_prometheus(&self, prometheus: &Prometheus, changed: impl Fn()) {
        let mut survey_at = Instant::now();
        loop {
            let fault = prometheus.probe().await.err().map(|error| format!("{error:#}"));
            let before = std::mem::replace(&mut self.0.lock().prometheus_fault, fault.clone());
            if before != fault {
                match &fault {
                    Some(fault) => tracing::warn!("cannot measure through Prometheus: {fault}"),
                    None => tracing::info!("Prometheus answers again"),
                }
                changed();
            }
            if fault.is_none()
                && (before.is_some() || Instant::now() >= survey_at)
                && let Ok(metrics) = prometheus.survey().await
            {
                (self.0.lock().metrics, survey_at) = (Some(metrics), Instant::now() + SURVEY_EVERY);
            }
            sleep(if fault.is_some() { PROBE_WHILE_DOWN_EVERY } else { PROBE_EVERY }).await;
        }
    }
}
