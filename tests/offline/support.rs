//! Runs the program in a folder of its own.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use proptest::test_runner::{Config, RngSeed};
use simsize::data::history;
use tempfile::TempDir;

pub const MIB: u64 = 1 << 20;

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, content) in files {
            fs::write(folder.path(name), content).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Each row of a CSV file of numbers, without its empty cells.
    pub fn numbers(&self, name: &str) -> Vec<HashMap<String, f64>> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let rows = reader.deserialize::<HashMap<String, Option<f64>>>().map(Result::unwrap);
        rows.map(|row| row.into_iter().filter_map(|(name, number)| Some((name, number?))).collect()).collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_simsize"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    /// The standard output and standard error of a command that must succeed.
    pub fn run(&self, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{arguments}: {stderr}");
        (String::from_utf8(stdout).unwrap(), stderr)
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} -o json")).0).unwrap()
    }

    /// Asserts that a command fails cleanly, and names `cause`.
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{arguments}: {status}: {stderr}");
        assert!(stderr.contains(cause), "{arguments}: {stderr}");
    }
}

/// The peak of a run of [`melts`].
pub fn peak_bytes(side: u64) -> u64 {
    200 * MIB + 40 * MIB * side
}

/// The runtime of a run of [`melts`].
pub fn runtime_seconds(side: u64, cpus: u64) -> f64 {
    side as f64 * (1.0 + 24.0 / cpus as f64)
}

/// A history in which memory and runtime follow the parameters, within 1%.
pub fn melts(runs: u64) -> String {
    let row = |run: u64| {
        let (side, cpus, noise) = (10 + run * 17 % 41, 1 << (run % 4), 0.99 + (run * 7 % 11) as f64 / 500.0);
        let (peak, seconds) = ((peak_bytes(side) as f64 * noise) as u64, runtime_seconds(side, cpus) * noise);
        format!("melt,{side},{cpus},8Gi,{peak},{seconds:.2}\n")
    };
    let header = "kind,side,cpus,requested_memory_bytes,peak_memory_bytes,runtime_seconds\n";
    [header.to_owned()].into_iter().chain((0..runs).map(row)).collect()
}

/// Asserts that a file reads as the same runs as a `RUNS.csv`, and gives its warnings.
pub fn reads_as(file: &str, runs_csv: &str) -> Vec<String> {
    let read = |text: &str| history::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let history = read(file);
    assert_eq!(history.runs, read(runs_csv).runs, "{file}");
    history.warnings
}

/// Asserts that reading a history fails with a message that starts so.
pub fn is_refused(file: impl AsRef<[u8]>, start: &str) {
    let message = history::read(file.as_ref()).unwrap_err().to_string();
    assert!(message.starts_with(start), "{message}");
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
