//! `simsize run`.

use std::io::{IsTerminal, stderr};
use std::net::SocketAddr;

use anyhow::{Context, Result};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::access::{Access, object_name};
use crate::operator::{self, LauncherImage, Webhook};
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
    /// Serve /healthz and /readyz at this address, such as 0.0.0.0:8080
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
    #[command(flatten)]
    prometheus: Connection,
    #[command(flatten)]
    access: Access,
}

impl Operator {
    pub async fn run(self) -> Result<()> {
        // The libraries' own debug output can hold whole objects, and so users' parameters.
        let levels = Targets::new().with_default(Level::ERROR).with_target(env!("CARGO_CRATE_NAME"), self.log_level);
        let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_ansi(stderr().is_terminal());
        tracing_subscriber::registry().with(lines.with_target(false)).with(levels).init();

        let prometheus = Prometheus::new(self.prometheus)?;
        let launcher = self.launcher_image.map(|name| LauncherImage { name, pull_policy: self.launcher_pull_policy });
        let webhook = self.webhook_service.zip(self.webhook_listen);
        let webhook = webhook.map(|((namespace, service), address)| Webhook { address, namespace, service });
        operator::run(self.access.client().await?, prometheus, launcher, webhook, self.listen).await
    }
}

fn service(text: &str) -> Result<(String, String)> {
    let (namespace, name) = text.split_once('/').context("expected NAMESPACE/NAME")?;
    Ok((object_name(namespace)?, object_name(name)?))
}
