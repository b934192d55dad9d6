//! The commands that the manual gives, for the tests that run them as typed.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;
use tempfile::TempDir;

/// The starts of the commands that no test can run.
const NOT_RUN: [&str; 9] = [
    // These run the tests, or the parts of `./dev test`.
    "sudo ./dev",
    "./dev",
    // The test machine has no container engine and no Slurm.
    "docker ",
    "IMAGE=",
    "sacct ",
    // `./dev rehearse` runs these, which take minutes.
    "cargo install",
    "ln -s",
    // It never ends.
    "kubectl get simulationjobs --watch",
    // It runs inside a simulation, as in the launcher's tests.
    "echo \"rollbacks",
];

/// The pages whose commands need a cluster. Those of all others do not.
///
/// The page on sweeps purges the history that the one on operations reports on, so it comes later.
pub const ON_A_CLUSTER: [&str; 4] = ["docs/operations.md", "docs/sweeps.md", "docs/adopting.md", "docs/install.md"];

pub fn pages() -> Vec<String> {
    let docs = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path().display().to_string());
    docs.filter(|path| path.ends_with(".md")).chain(["README.md".into()]).sorted().collect()
}

/// The fenced blocks of a page that are in this language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from).collect()
}

pub fn commands(page: &str) -> Vec<String> {
    let script = blocks(page, "sh").concat().replace("\\\n", "").replace("cargo run --release --", "simsize");
    script.lines().filter(|line| !NOT_RUN.iter().any(|start| line.starts_with(start))).map(String::from).collect()
}

/// A reader's shell: in an empty folder but for the project's examples, data and chart, with `simsize` on the path.
pub struct Shell(pub TempDir);

impl Shell {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for name in ["charts", "data", "examples", "hack"] {
            symlink(fs::canonicalize(name).unwrap(), folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_simsize")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        let output =
            bash.args(["-e", "-o", "pipefail", "-c", line]).env("PATH", path).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}
