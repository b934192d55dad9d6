//! The options that several commands share.

use crate::sizing::memory::{Method, Policy};

pub const HISTORY_HELP: &str = "RUNS.csv, the output of `sacct -P`, or a Nextflow trace; - reads standard input";

/// The settings that a SizingProfile has under `memory`.
#[derive(Debug, clap::Args)]
pub struct MemoryOptions {
    /// The share of runs that may meet an OOM kill
    #[arg(long, value_name = "PERCENT", default_value_t = 100.0 * Policy::default().oom_risk, value_parser = risk)]
    oom_risk_percent: f64,
    /// How peaks are predicted: Auto, or a row of `evaluate --target memory`
    #[arg(long, value_name = "METHOD", default_value_t)]
    memory_method: Method,
}

impl MemoryOptions {
    pub fn policy(&self) -> Policy {
        Policy { oom_risk: self.oom_risk_percent / 100.0, method: self.memory_method }
    }
}

fn risk(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.01..=50.0).contains(percent)).ok_or("expected a percentage from 0.01 to 50")
}
