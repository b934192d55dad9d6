//! `simsize run`.

use std::io::{IsTerminal, stderr};
use std::net::SocketAddr;

use anyhow::{Context, Result};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::access::{Access, object_name};
use crate::operator::{self, LauncherImage, Settings, Webhook};
use crate::usage::{Connection, Prometheus};

#[derive(clap::Args)]
pub struct Operator {
    /// simsize's image, from which pods copy the launcher; without it, only Prometheus measures
    #[arg(long, value_name = "IMAGE")]
    launcher_image: Option<String>,
    /// The pull policy for that image
    #[arg(long, value_name = "POLICY", default_value = "IfNotPresent", value_parser = ["Always", "IfNotPresent", "Never"])]
    launcher_pull_policy: String,
    /// The Service, as NAMESPACE/NAME, that leads to --webhook-listen; without it, adopted pods are not sized at creation
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = service, requires = "webhook_listen")]
    webhook_service: Option<(String, String)>,
    /// Serve admission over TLS at this address, such as 0.0.0.0:8443
    #[arg(long, value_name = "ADDRESS", requires = "webhook_service")]
    webhook_listen: Option<SocketAddr>,
    /// The namespace of the Lease by which replicas choose the one that writes; by default the pod's or the context's
    #[arg(long, value_name = "NAMESPACE", value_parser = object_name)]
    lease_namespace: Option<String>,
    /// The pod that this runs in, which then shows its webhook certificate to the other replicas
    #[arg(long, value_name = "NAME")]
    pod_name: Option<String>,
    /// Serve /healthz, /readyz and /metrics at this address, such as 0.0.0.0:8080
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
    /// The form of each line of the log
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    log_format: LogFormat,
    #[command(flatten)]
    prometheus: Connection,
    #[command(flatten)]
    access: Access,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

impl Operator {
    pub async fn run(self) -> Result<()> {
        // The libraries' own debug output can hold whole objects, and so users' parameters.
        let levels = Targets::new().with_default(Level::ERROR).with_target(env!("CARGO_CRATE_NAME"), self.log_level);
        let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
        let lines = match self.log_format {
            LogFormat::Text => lines.with_ansi(stderr().is_terminal()).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(levels).init();

        let prometheus = Prometheus::new(self.prometheus)?;
        let launcher = self.launcher_image.map(|name| LauncherImage { name, pull_policy: self.launcher_pull_policy });
        let webhook = self.webhook_service.zip(self.webhook_listen);
        let webhook = webhook.map(|((namespace, service), address)| Webhook { address, namespace, service });
        let config = self.access.config().await?;
        let lease_namespace = self.lease_namespace.unwrap_or_else(|| config.default_namespace.clone());
        let settings = Settings { launcher, webhook, listen: self.listen, lease_namespace, pod_name: self.pod_name };
        operator::run(config, prometheus, settings).await
    }
}

fn service(text: &str) -> Result<(String, String)> {
    let (namespace, name) = text.split_once('/').context("expected NAMESPACE/NAME")?;
    Ok((object_name(namespace)?, object_name(name)?))
}
