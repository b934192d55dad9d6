//! The waiting and plumbing for a run of several ranks.

mod meeting;
mod ssh;

use std::ffi::OsString;
use std::process::Command;
use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, ensure};

use super::command_line::Options;
use super::contract::{HOSTFILE, Mode};
use super::events::Event;
use meeting::Meeting;
use ssh::Ssh;
pub(super) use ssh::enter;

/// This pod's part in the run.
pub(super) struct Member<'a> {
    options: &'a Options,
    mode: Mode,
    rank: usize,
}

impl<'a> Member<'a> {
    pub fn new(options: &'a Options) -> anyhow::Result<Option<Self>> {
        let (Some(mode), Some(rank)) = (options.mode, options.rank) else { return Ok(None) };
        ensure!(rank < options.hosts.len(), "there is no rank {rank} among {} hosts", options.hosts.len());
        Ok(Some(Self { options, mode, rank }))
    }

    /// A worker runs an ssh server for rank 0, and not the command.
    pub fn is_worker(&self) -> bool {
        self.mode == Mode::Launcher && self.rank > 0
    }

    fn is_alone(&self) -> bool {
        self.options.hosts.len() == 1
    }

    fn ssh(&self) -> Ssh<'_> {
        Ssh { directory: &self.options.directory, keys: &self.options.keys }
    }

    /// Writes the files that the command needs, and gives the variables that the template has not set itself.
    pub fn prepare(&self) -> anyhow::Result<Vec<(&'static str, OsString)>> {
        let hostfile = self.options.directory.join("hostfile");
        fs::write(&hostfile, self.hostfile()).with_context(|| format!("cannot write {}", hostfile.display()))?;
        let mut variables = vec![(HOSTFILE, hostfile.clone().into())];
        if self.mode == Mode::Launcher {
            let ssh_arguments = if self.is_alone() { OsString::new() } else { self.ssh().client_arguments()? };
            variables.extend(open_mpi_settings(hostfile.into(), ssh_arguments));
        }
        variables.retain(|(name, value)| !value.is_empty() && env::var_os(name).is_none());
        Ok(variables)
    }

    /// A lone rank may have no Service, and so no name.
    fn hostfile(&self) -> String {
        let name = |name| if self.is_alone() { "localhost" } else { name };
        self.options.hosts.iter().map(|host| format!("{} slots={}\n", name(&host.name), host.slots)).collect()
    }

    /// A worker's ssh server.
    pub fn ssh_server(&self) -> anyhow::Result<Command> {
        self.ssh().server(&self.options.observed_file())
    }

    /// Meets the other ranks in the background, and sends events that say how it goes.
    pub fn meet(&self, events: Sender<Event>) -> anyhow::Result<()> {
        let meeting = Meeting {
            hosts: self.options.hosts.iter().map(|host| host.name.clone()).collect(),
            rank: self.rank,
            timeout: Duration::from_secs(self.options.start_timeout),
            ready_file: self.is_worker().then(|| self.ssh().ready_file()),
        };
        thread::Builder::new().spawn(move || meeting.attend(&events)).context("cannot start a thread")?;
        Ok(())
    }
}

/// Open MPI 4 reads the names with `OMPI_MCA_`, and Open MPI 5 those with `PRTE_MCA_` too.
fn open_mpi_settings(hostfile: OsString, ssh_arguments: OsString) -> impl Iterator<Item = (&'static str, OsString)> {
    let settings: [(&[&str], OsString); 6] = [
        (&["OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"], hostfile),
        (&["OMPI_MCA_plm_rsh_args", "PRTE_MCA_plm_ssh_args"], ssh_arguments),
        // A pod's name resolves only together with its Service's.
        (&["OMPI_MCA_orte_keep_fqdn_hostnames", "PRTE_MCA_prte_keep_fqdn_hostnames"], "1".into()),
        // Workers have no client settings, so rank 0 reaches each of them itself.
        (&["OMPI_MCA_plm_rsh_no_tree_spawn", "PRTE_MCA_plm_ssh_no_tree_spawn"], "1".into()),
        // Pods that share a node would all bind to its first cores.
        (&["OMPI_MCA_hwloc_base_binding_policy", "PRTE_MCA_hwloc_default_binding_policy"], "none".into()),
        // Whether the container runs as root was settled when the pod was admitted.
        (&["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"], "1".into()),
    ];
    settings.into_iter().flat_map(|(names, value)| names.iter().map(move |name| (*name, value.clone())))
}
