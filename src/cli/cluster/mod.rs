//! The commands that talk to a cluster.

mod access;
mod doctor;
mod explain;
mod history;
mod operator;
mod report;
mod retry;
mod runs;

use anyhow::{Result, anyhow};

use crate::operator::{describe, release, remove_placeholders, unregister_webhook};
use access::Access;

/// A command that talks to a cluster.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the operator
    Run(Box<operator::Operator>),
    /// List a SimulationJob's runs, with each one's parameters, size, prediction and outcome
    Runs(runs::Runs),
    /// Queue a SimulationJob's failed runs again
    Retry(retry::Retry),
    /// Say why a pod has its size, or what size a profile would give
    Explain(explain::Explain),
    /// Draw a namespace's runs and savings as one HTML page
    Report(report::Report),
    /// Check an installation, and say how to mend what is wrong
    Doctor(Box<doctor::Doctor>),
    /// Export, import or delete what a SizingProfile has learnt from
    #[command(subcommand)]
    History(history::History),
    /// Remove simsize's webhook and placeholders, and its finalizer from every pod, for when the operator is gone
    Release(Access),
}

impl Command {
    /// Carries the command out.
    pub fn run(self) -> Result<()> {
        #[expect(deprecated, reason = "kube is built on ring too, and two TLS providers would double the build")]
        let tls = rustls::crypto::ring::default_provider();
        // It fails only if one is installed already.
        tls.install_default().ok();
        let command = async {
            match self {
                Self::Run(command) => command.run().await,
                Self::Runs(command) => command.run().await,
                Self::Retry(command) => command.run().await,
                Self::Explain(command) => command.run().await,
                Self::Report(command) => command.run().await,
                Self::Doctor(command) => command.run().await,
                Self::History(command) => command.run().await,
                Self::Release(access) => {
                    let client = access.client().await?;
                    let released = release::release_all(&client).await?;
                    unregister_webhook(&client).await?;
                    remove_placeholders(&client).await?;
                    eprintln!("released {released} pods");
                    Ok(())
                }
            }
        };
        let runtime = tokio::runtime::Runtime::new()?;
        let result = runtime.block_on(command).map_err(|error| anyhow!(describe(&error)));
        // A model that is still being fitted must not hold up the exit.
        runtime.shutdown_background();
        result
    }
}
