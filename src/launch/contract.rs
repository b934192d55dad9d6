//! What a pod must provide for the launcher: paths, variables and command lines.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// The launcher in the operator's image.
pub const PROGRAM: &str = "/usr/local/bin/simsize-launch";
/// Where the init container and the sized container mount a shared, writable `emptyDir`.
pub const DIRECTORY: &str = "/.simsize";
/// The name of the launcher's copy in [`DIRECTORY`].
pub const INSTALLED_NAME: &str = "launch";
/// Where the Secret from [`keys::generate`](super::keys::generate) is mounted, for several ranks in [`Mode::Launcher`].
pub const KEYS_DIRECTORY: &str = "/.simsize-keys";

/// The variable, set by the launcher, that names a file where the simulator may write lines of `name=number`.
pub const OBSERVED: &str = "SIMSIZE_OBSERVED";
/// The variable, set by the launcher for a [`Gang`], that names a hostfile in Open MPI's format.
pub const HOSTFILE: &str = "SIMSIZE_HOSTFILE";

/// The variable that holds this pod's rank, from 0.
pub const RANK: &str = "SIMSIZE_RANK";
/// The variable that holds the number of ranks.
pub const RANKS: &str = "SIMSIZE_RANKS";
/// The variable that holds every rank's [`Host`], in rank order and separated by commas.
pub const HOSTS: &str = "SIMSIZE_HOSTS";
/// The variable that holds the cores of one pod.
pub const CPUS: &str = "SIMSIZE_CPUS";

/// How the ranks of a run share the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Rank 0 runs the command, which reaches the others over ssh, as `mpirun` does.
    Launcher,
    /// Every rank runs the command.
    Peers,
}

/// How a run of one or more ranks starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gang {
    /// Which ranks run the command.
    pub mode: Mode,
    /// How long a rank waits for the others.
    pub start_timeout: Duration,
}

/// One entry of [`HOSTS`], written `name:slots`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Host {
    /// A name that every rank can look up.
    pub name: String,
    /// How many processes the pod should run.
    pub slots: u32,
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.slots)
    }
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.rsplit_once(':')
            .and_then(|(name, slots)| Some(Self { name: name.to_owned(), slots: slots.parse().ok()? }))
            .filter(|host| !host.name.is_empty() && host.slots > 0)
            .ok_or("expected NAME:SLOTS, with at least one slot")
    }
}

/// The command of the init container, which runs the operator's image.
pub fn install_command() -> Vec<String> {
    [PROGRAM, "install", DIRECTORY].map(String::from).into()
}

/// What goes in front of the sized container's own `command`.
///
/// `termination_log` is the container's `terminationMessagePath`, and `fallback_to_logs` says whether its
/// `terminationMessagePolicy` is `FallbackToLogsOnError`. A `gang` needs [`RANK`] and [`HOSTS`] to be set.
pub fn run_prefix(termination_log: &str, fallback_to_logs: bool, gang: Option<Gang>) -> Vec<String> {
    let mut words = vec![format!("{DIRECTORY}/{INSTALLED_NAME}"), "run".to_owned()];
    words.push(format!("--termination-log={termination_log}"));
    if fallback_to_logs {
        words.push("--fallback-to-logs".to_owned());
    }
    if let Some(Gang { mode, start_timeout }) = gang {
        let mode = match mode {
            Mode::Launcher => "launcher",
            Mode::Peers => "peers",
        };
        words.push(format!("--mode={mode}"));
        words.push(format!("--start-timeout={}", start_timeout.as_secs()));
    }
    words.push("--".to_owned());
    words
}
