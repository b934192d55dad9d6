//! The command line.

mod cluster;
mod files;
mod offline;
mod reference;
mod table;

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use kube::ResourceExt;

/// Sizes each simulation run from its parameters.
#[derive(Parser)]
#[command(name = "simsize", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Offline(offline::Command),
    #[command(flatten)]
    Cluster(cluster::Command),
    /// Print a script that completes simsize's commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Do nothing until killed, as a placeholder pod does
    #[command(hide = true)]
    Idle,
    /// Write the CustomResourceDefinitions
    #[command(hide = true)]
    Crds {
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Print the API reference
    #[command(hide = true)]
    Reference,
}

impl Cli {
    /// Carries the command out.
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Offline(command) => command.run(),
            Command::Cluster(command) => command.run(),
            Command::Completions { shell } => {
                // The generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "simsize", &mut script);
                files::to_stdout(|out| Ok(out.write_all(&script)?))
            }
            Command::Reference => files::to_stdout(|out| Ok(out.write_all(reference::markdown().as_bytes())?)),
            Command::Idle => loop {
                std::thread::park();
            },
            Command::Crds { out } => write_definitions(&out),
        }
    }
}

fn write_definitions(directory: &Path) -> anyhow::Result<()> {
    crate::api::definitions().iter().try_for_each(|definition| {
        let yaml = serde_saphyr::to_string(definition)?;
        files::to_file(&directory.join(definition.name_any() + ".yaml"), |out| {
            Ok(write!(out, "# Generated from src/api by `./dev generate`.\n{yaml}")?)
        })
    })
}
