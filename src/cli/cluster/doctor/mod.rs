//! `simsize doctor`. It only reads: `observe` gathers the facts, and `diagnosis` judges them.

mod diagnosis;
mod observe;
mod rights;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::access::{Access, object_name};
use crate::cli::table::{Output, harmless};
use crate::usage::{Connection, Prometheus};

#[derive(clap::Args)]
#[command(mut_arg("url", |url| url.required(false).help("Check this Prometheus from here, in place of the operator's")))]
pub struct Doctor {
    /// The operator's namespace, if you may not look for it in all
    #[arg(short, long, value_parser = object_name)]
    namespace: Option<String>,
    /// How to print the findings
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
    #[command(flatten)]
    prometheus: Option<Connection>,
    #[command(flatten)]
    access: Access,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    Ok,
    /// simsize works, though less well than it could, or the check could not be made.
    Warning,
    Failed,
}

#[derive(Debug, PartialEq, Serialize)]
struct Finding {
    check: &'static str,
    result: Grade,
    found: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

impl Doctor {
    pub async fn run(self) -> Result<()> {
        let prometheus = self.prometheus.map(Prometheus::new).transpose()?;
        let facts =
            observe::facts(&self.access.client().await?, self.namespace.as_deref(), prometheus.as_ref()).await?;
        let findings = diagnosis::of(&facts);
        self.output.print(|| findings.iter().map(lines).join(""), || &findings)?;
        let failed = findings.iter().filter(|finding| finding.result == Grade::Failed).count();
        ensure!(failed == 0, "{failed} of {} checks failed", findings.len());
        Ok(())
    }
}

fn lines(Finding { check, result, found, fix }: &Finding) -> String {
    let fix = fix.iter().map(|fix| format!("{:21}fix: {}\n", "", harmless(fix))).join("");
    format!("{:9}{check:12}{}\n{fix}", format!("{result:?}").to_lowercase(), harmless(found))
}
