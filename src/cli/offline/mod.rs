//! The commands that work on files and need no cluster.

mod balance;
mod contest;
mod evaluate;
mod forecast;
mod groups;
mod options;
mod predict;
pub mod progress;
mod replay;
pub mod report;
mod study;
mod summary;
mod units;

use std::path::PathBuf;

use super::files;
use crate::data::history;

/// A command that works on files.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Size a history again, run by run, and compare the waste with the requests made, VPA and KRR
    Replay(replay::Replay),
    /// Predict the memory and runtime of runs from a history
    Predict(predict::Predict),
    /// Compare the prediction methods on a history
    Evaluate(evaluate::Evaluate),
    /// Forecast a series of demand, and compare the methods and HPA on it
    Forecast(forecast::Forecast),
    /// Group runs, forecast each group, and replay capacity by group beside one size for all
    Groups(groups::Groups),
    /// Score and predict nodes' recorded load, and simulate placing tasks by it
    Balance(balance::Balance),
    /// Print a history as RUNS.csv, just as simsize reads it
    Convert {
        #[arg(value_name = "RUNS.csv", help = options::HISTORY_HELP)]
        history: PathBuf,
    },
}

impl Command {
    /// Carries the command out.
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Replay(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Forecast(command) => command.run(),
            Self::Groups(command) => command.run(),
            Self::Balance(command) => command.run(),
            Self::Convert { history } => {
                let runs = files::read_history(&history)?;
                files::to_stdout(|out| Ok(history::write(&runs, out)?))
            }
        }
    }
}
