//! The command line.

pub mod files;
mod offline;
pub mod table;

use clap::Parser;

/// Sizes each simulation run from its parameters.
#[derive(Debug, Parser)]
#[command(name = "simsize", version)]
pub struct Cli {
    #[command(subcommand)]
    command: offline::Command,
}

impl Cli {
    /// Carries the command out.
    pub fn run(self) -> anyhow::Result<()> {
        self.command.run()
    }
}
