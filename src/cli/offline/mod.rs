//! The commands that work on files and need no cluster.

/// A command that works on files.
#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    /// Carries the command out.
    pub fn run(self) -> anyhow::Result<()> {
        match self {}
    }
}
