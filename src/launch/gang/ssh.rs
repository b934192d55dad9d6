//! OpenSSH from the simulation's image, set up to run without root and to trust the attempt's key alone.

use std::ffi::{OsStr, OsString};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, process};

use anyhow::Context;

use crate::launch::contract::OBSERVED;
use crate::launch::keys::{PRIVATE_FILE, PUBLIC_FILE};

const PORT: u16 = 2222;
/// sshd must be run by its full path, and is seldom on the PATH of a user who is not root.
const SERVER_FOLDERS: [&str; 2] = ["/usr/sbin", "/usr/local/sbin"];

pub(super) struct Ssh<'a> {
    pub directory: &'a Path,
    pub keys: &'a Path,
}

impl Ssh<'_> {
    /// Sets the client up, and gives the arguments that `ssh` then needs.
    pub fn client_arguments(&self) -> anyhow::Result<OsString> {
        let key = self.private_key()?;
        let known_hosts = self.write("known_hosts", &format!("* {}\n", self.read_key(PUBLIC_FILE)?.trim()))?;
        let (key, known_hosts) = (key.display(), known_hosts.display());
        let settings = format!(
            "Port {PORT}\nIdentityFile {key}\nIdentitiesOnly yes\nUserKnownHostsFile {known_hosts}\n\
             StrictHostKeyChecking yes\nCheckHostIP no\nBatchMode yes\nConnectionAttempts 5\n"
        );
        Ok(format!("-F {}", self.write("ssh_config", &settings)?.display()).into())
    }

    /// The server, whose sessions get the launcher's environment and may write their numbers to `observed`.
    pub fn server(&self, observed: &Path) -> anyhow::Result<Command> {
        let path = env::var_os("PATH").unwrap_or_default();
        let program = env::split_paths(&path)
            .chain(SERVER_FOLDERS.map(PathBuf::from))
            .map(|folder| folder.join("sshd"))
            .find(|program| program.is_absolute() && program.is_file())
            .context("the image has no sshd, which ranks need in Launcher mode: install openssh-server in it")?;
        // Only a server that runs as root needs this folder, and only root can make it.
        let _ = fs::create_dir_all("/run/sshd");

        let launcher = env::current_exe().context("cannot find the launcher's own path")?;
        let settings = [
            format!("Port {PORT}"),
            format!("HostKey {}", self.private_key()?.display()),
            format!("AuthorizedKeysFile {}", self.keys.join(PUBLIC_FILE).display()),
            format!("PidFile {}", self.ready_file().display()),
            format!("ForceCommand {OBSERVED}={} {} enter {}", observed.display(), launcher.display(), process::id()),
            // Kubernetes makes volumes writable by all.
            "StrictModes no".to_owned(),
            "AuthenticationMethods publickey".to_owned(),
            "LogLevel ERROR".to_owned(),
        ];
        let mut server = Command::new(program);
        server.args(["-D", "-e", "-f"]).arg(self.write("sshd_config", &(settings.join("\n") + "\n"))?);
        Ok(server)
    }

    /// The file that the server writes once it listens.
    pub fn ready_file(&self) -> PathBuf {
        self.directory.join("sshd.pid")
    }

    /// A copy, for ssh refuses a key that others can read, as they can a Secret's.
    fn private_key(&self) -> anyhow::Result<PathBuf> {
        self.write(PRIVATE_FILE, &self.read_key(PRIVATE_FILE)?)
    }

    fn read_key(&self, name: &str) -> anyhow::Result<String> {
        let path = self.keys.join(name);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn write(&self, name: &str, text: &str) -> anyhow::Result<PathBuf> {
        let path = self.directory.join(name);
        OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

/// Becomes the command that the ssh client asked for, with the environment and working directory of a process.
///
/// sshd drops the container's own, and with them the image's paths and the run's parameters.
pub(in crate::launch) fn enter(process_id: u32) -> anyhow::Result<!> {
    let process = PathBuf::from(format!("/proc/{process_id}"));
    let environment = fs::read(process.join("environ")).context("cannot read the container's environment")?;
    let variables = environment.split(|byte| *byte == 0).filter_map(|entry| {
        let mut parts = entry.splitn(2, |byte| *byte == b'=').map(OsStr::from_bytes);
        parts.next().zip(parts.next())
    });
    let asked = env::var_os("SSH_ORIGINAL_COMMAND").context("ssh to a rank needs a command")?;
    let shell = env::var_os("SHELL").context("sshd named no shell")?;
    let error = Command::new(shell).arg("-c").arg(asked).envs(variables).current_dir(process.join("cwd")).exec();
    Err(error).context("cannot run the user's shell")
}
