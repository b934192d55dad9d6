//! The one child that the launcher runs, and the orphans that it inherits.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{self, Pid, Signal, WaitOptions};

/// The exit code that container runtimes and shells give a process that a signal ended.
pub(super) fn code_of_signal(signal: i32) -> u8 {
    128u8.saturating_add(signal as u8)
}

pub(super) struct Child(Pid);

impl Child {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        // Process 1 inherits orphans anyway, but the launcher is not that where a pod shares its processes.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        // It leads a group, as it would with no launcher, unless that would cut it off from its terminal.
        if !io::stdin().is_terminal() {
            command.process_group(0);
        }
        Ok(Self(Pid::from_child(&command.spawn()?)))
    }

    /// Like the kubelet, signals the child alone. One that has ended needs no signal, so errors mean nothing.
    pub fn signal(&self, signal: Signal) {
        let _ = process::kill_process(self.0, signal);
    }

    /// Kills the child and its group. Whatever left the group ends with the container.
    pub fn kill(&self) {
        self.signal(Signal::KILL);
        let _ = process::kill_process_group(self.0, Signal::KILL);
    }

    /// Reaps every process that has ended, and gives the child's exit code if it is among them.
    pub fn reap(&self) -> Option<u8> {
        let mut code = None;
        while let Ok(Some((process, status))) = process::wait(WaitOptions::NOHANG) {
            if process == self.0 {
                code = status.exit_status().map(|code| code as u8).or(status.terminating_signal().map(code_of_signal));
            }
        }
        code
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}
