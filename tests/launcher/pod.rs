//! A folder that stands for a container, and a launcher running in it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use simsize::launch::Report;
use tempfile::TempDir;

pub const LAUNCHER: &str = env!("CARGO_BIN_EXE_simsize-launch");

pub struct Pod(TempDir);

impl Pod {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// The launcher, to run a shell script in this folder. Its termination message is the file `message`.
    pub fn launcher(&self, options: &[&str], script: &str) -> Command {
        self.launcher_of(options, &["sh", "-c", script])
    }

    pub fn launcher_of(&self, options: &[&str], command: &[&str]) -> Command {
        let mut launcher = Command::new(LAUNCHER);
        launcher.current_dir(self.0.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        launcher.args(["run", "--termination-log=message", "--procfs=proc", "--keys=keys", "--directory"]);
        launcher.arg(self.0.path()).args(options).arg("--").args(command);
        launcher
    }

    pub fn start(&self, launcher: &mut Command) -> Running {
        let mut child = launcher.spawn().unwrap();
        Running { stdout: BufReader::new(child.stdout.take().unwrap()), child, message: self.path("message") }
    }

    pub fn run(&self, script: &str) -> Ended {
        self.start(&mut self.launcher(&[], script)).wait()
    }
}

pub struct Running {
    pub child: Child,
    stdout: BufReader<ChildStdout>,
    message: PathBuf,
}

impl Running {
    pub fn read_line(&mut self) -> String {
        self.stdout.by_ref().lines().next().unwrap().unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for the launcher, and for all that shares its output.
    pub fn wait(mut self) -> Ended {
        let output = self.child.wait_with_output().unwrap();
        let mut stdout = String::new();
        self.stdout.read_to_string(&mut stdout).unwrap();
        Ended {
            code: output.status.code().unwrap(),
            stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
            message: fs::read_to_string(self.message).unwrap_or_default(),
        }
    }
}

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub message: String,
}

impl Ended {
    pub fn report(&self) -> Report {
        Report::from_termination_message(&self.message).unwrap_or_else(|| panic!("no report in {self:?}"))
    }
}
