//! Which cluster and namespace a command means, by the same flags as kubectl.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};

use crate::api::SimulationJob;

/// How to reach the cluster.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Access {
    /// The kubeconfig to use, in place of $KUBECONFIG, ~/.kube/config or the pod's service account
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

/// A namespace of a cluster.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Place {
    /// The namespace, in place of the context's
    #[arg(short, long, value_parser = object_name)]
    namespace: Option<String>,
    #[command(flatten)]
    access: Access,
}

impl Access {
    pub async fn client(&self) -> Result<Client> {
        Ok(self.config().await?.try_into()?)
    }

    pub async fn config(&self) -> Result<Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let config = async {
            anyhow::Ok(match &self.kubeconfig {
                Some(path) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
                None if self.context.is_some() => Config::from_kubeconfig(&options).await?,
                None => Config::infer().await?,
            })
        };
        config.await.map_err(|error| anyhow::anyhow!("cannot find a cluster: {error}"))
    }
}

impl Place {
    /// A client whose default namespace is this one.
    pub async fn client(&self) -> Result<Client> {
        let mut config = self.access.config().await?;
        config.default_namespace = self.namespace.clone().unwrap_or(config.default_namespace);
        Ok(config.try_into()?)
    }
}

/// The SimulationJob of this name in the client's namespace.
pub async fn job(client: &Client, name: &str) -> Result<SimulationJob> {
    let job = Api::default_namespaced(client.clone()).get_opt(name).await.context("cannot read the SimulationJob")?;
    job.with_context(|| format!("there is no SimulationJob {name} in namespace {}", client.default_namespace()))
}

/// A name goes into paths and label selectors, where other characters would change their meaning.
pub fn object_name(text: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_name =
        text.starts_with(is_plain) && text.ends_with(is_plain) && text.chars().all(|c| is_plain(c) || "-.".contains(c));
    ensure!(is_name && text.len() <= 63, "a name has at most 63 lower-case letters, digits, - and .");
    Ok(text.to_owned())
}
