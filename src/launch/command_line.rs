//! The launcher's command line. [`contract`](super::contract) writes what this reads.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

use super::contract::{DIRECTORY, HOSTS, Host, INSTALLED_NAME, KEYS_DIRECTORY, Mode, RANK};
use super::{gang, run};

/// The exit code when the launcher itself fails, as for `env` and `timeout`.
pub(super) const OWN_FAILURE: u8 = 125;

/// Runs and measures a simulation inside its pod.
#[derive(Parser)]
#[command(name = "simsize-launch", version)]
enum Command {
    /// Copy this program into a folder that the simulation's container shares.
    Install { directory: PathBuf },
    /// Run a command, and report what it used in the termination message.
    Run(Options),
    /// Run the command that an ssh client asked for, with the environment and working directory of a process.
    Enter { process_id: u32 },
}

#[derive(clap::Args)]
pub(super) struct Options {
    /// The container's terminationMessagePath.
    #[arg(long, default_value = "/dev/termination-log")]
    pub termination_log: PathBuf,
    /// After a failure that left no message, report in the log, from which the kubelet then makes the message.
    #[arg(long)]
    pub fallback_to_logs: bool,
    /// Meet the other ranks first, and share the work like this.
    #[arg(long, requires_all = ["rank", "hosts"])]
    pub mode: Option<Mode>,
    /// How many seconds to wait for the other ranks.
    #[arg(long, default_value_t = 600)]
    pub start_timeout: u64,
    /// This pod's place among the hosts, from 0.
    #[arg(long, env = RANK)]
    pub rank: Option<usize>,
    /// Every rank's NAME:SLOTS.
    #[arg(long, env = HOSTS, value_delimiter = ',')]
    pub hosts: Vec<Host>,
    /// A folder for the launcher's own files.
    #[arg(long, default_value = DIRECTORY)]
    pub directory: PathBuf,
    /// The folder of the ranks' ssh key.
    #[arg(long, default_value = KEYS_DIRECTORY)]
    pub keys: PathBuf,
    /// Where procfs is mounted.
    #[arg(long, default_value = "/proc")]
    pub procfs: PathBuf,
    /// The simulation.
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
}

impl Options {
    /// Where the simulator may write its own numbers.
    pub fn observed_file(&self) -> PathBuf {
        self.directory.join("observed")
    }
}

/// The whole of the `simsize-launch` program.
pub fn main() -> ExitCode {
    let code = match Command::parse() {
        Command::Install { directory } => install(&directory).map(|()| 0),
        Command::Run(options) => Ok(run::run(&options)),
        Command::Enter { process_id } => gang::enter(process_id).map(|never| match never {}),
    };
    ExitCode::from(code.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        OWN_FAILURE
    }))
}

/// Writes a line to the container's log. Unlike `eprintln!`, it survives a log that is closed.
pub(super) fn say(text: impl Display) {
    let _ = writeln!(io::stderr(), "simsize-launch: {text}");
}

fn install(directory: &Path) -> anyhow::Result<()> {
    let copy = directory.join(INSTALLED_NAME);
    std::env::current_exe()
        .and_then(|program| fs::copy(program, &copy))
        .and_then(|_| fs::set_permissions(&copy, Permissions::from_mode(0o755)))
        .with_context(|| format!("cannot copy the launcher to {}", copy.display()))
}
