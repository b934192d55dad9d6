//! `simsize forecast`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use itertools::Itertools;
use serde_json::json;

use super::contest::Contest;
use super::progress::with_bar;
use super::report;
use super::units::{count, figures, percent};
use crate::cli::files;
use crate::cli::table::{self, Output};
use crate::data::series::{self, Series};
use crate::forecast::backtest::{Score, backtest, continuation};
use crate::forecast::{LatencyClass, Method, Outlook, Policy};

#[derive(Debug, clap::Args)]
pub struct Forecast {
    /// Columns timestamp_seconds and value; - reads standard input
    #[arg(value_name = "SERIES.csv")]
    series: PathBuf,
    /// How many steps ahead, up to 2,016
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=2016))]
    steps: u16,
    /// Forecast each row from this one on, counted from 1, from the rows at least N steps before it
    #[arg(long, value_name = "ROW")]
    backtest_from: Option<usize>,
    /// Write row, forecast and upper here
    #[arg(long, value_name = "OUT.csv")]
    out: Option<PathBuf>,
    /// Compare the methods, and a pool with HPA, on the backtest or else the second half
    #[arg(long)]
    compare: bool,
    /// Write a page with plots and those comparisons here
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Auto, or a row of --compare
    #[arg(long, default_value_t)]
    method: Method,
    /// Whose headroom upper has: Batch, Interactive, RealTime or Critical
    #[arg(long, value_name = "CLASS", default_value_t)]
    latency_class: LatencyClass,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
}

impl Forecast {
    pub fn run(self) -> anyhow::Result<()> {
        files::check_outputs(self.out.iter().chain(&self.report), &self.series)?;
        let series = files::read(&self.series, series::read)?;
        let (source, rows) = (self.series.display(), series.steps_of_rows.len());
        ensure!(series.values.iter().any(Option::is_some), "{source} has a header but no values");
        let first_step = self.backtest_from.map(|row| {
            let step = row.checked_sub(1).and_then(|index| series.steps_of_rows.get(index).copied());
            step.with_context(|| format!("--backtest-from must be from 1 to {rows}, the rows of {source}"))
        });
        let first_step = first_step.transpose()?;
        let policy = Policy {
            step_seconds: series.step_seconds,
            horizon: self.steps.into(),
            method: self.method,
            class: self.latency_class,
        };

        let (lines, score) = with_bar("forecasting", |_| lines(policy, &series, first_step));
        let contest = (self.compare || self.report.is_some()).then(|| {
            let contest = with_bar("comparing", |progress| Contest::on(policy, &series.values, first_step, progress));
            contest.with_context(|| format!("{source} has too little demand to compare methods on"))
        });
        let contest = contest.transpose()?;

        if let Some(path) = &self.out {
            files::to_file(path, |out| write_lines(&lines, out))?;
        }
        if let Some((path, contest)) = self.report.as_ref().zip(contest.as_ref()) {
            let name = self.series.file_name().unwrap_or_default().to_string_lossy();
            let page =
                report::forecast::page(&name, policy, &series.values, &continuation(policy, &series.values), contest);
            files::to_file(path, |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        let contest = contest.filter(|_| self.compare);
        let text = || {
            let shown = (self.out.is_none() && !self.compare).then(|| table_of(&lines));
            shown.into_iter().chain(score.map(summary)).chain(contest.as_ref().map(Contest::tables)).join("\n")
        };
        let json = || {
            let rows = lines.iter().map(|(row, it)| json!({ "row": row, "forecast": it.forecast, "upper": it.upper }));
            json!({ "rows": rows.collect_vec(), "backtest": score, "comparison": contest })
        };
        self.output.print(text, json)
    }
}

/// Each row's number and outlook, and the score of a backtest.
fn lines(policy: Policy, series: &Series, first_step: Option<usize>) -> (Vec<(usize, Outlook)>, Option<Score>) {
    let Some(first) = first_step else {
        return ((series.steps_of_rows.len() + 1..).zip(continuation(policy, &series.values)).collect(), None);
    };
    let outlooks = backtest(policy, &series.values, first..series.values.len());
    let rows =
        (1..).zip(&series.steps_of_rows).filter_map(|(row, step)| Some((row, outlooks[step.checked_sub(first)?])));
    (rows.collect(), Score::of(&outlooks, &series.values[first..]))
}

fn write_lines(lines: &[(usize, Outlook)], out: &mut dyn Write) -> anyhow::Result<()> {
    writeln!(out, "row,forecast,upper")?;
    Ok(lines.iter().try_for_each(|(row, Outlook { forecast, upper })| writeln!(out, "{row},{forecast},{upper}"))?)
}

fn table_of(lines: &[(usize, Outlook)]) -> String {
    let cells = lines.iter().map(|(row, it)| vec![count(*row), figures(it.forecast), figures(it.upper)]);
    table::render(&["ROW", "FORECAST", "UPPER"], cells)
}

fn summary(score: Score) -> String {
    let [error, shortfall, idle] = [score.error, score.shortfall, score.idle].map(percent);
    format!(
        "The mean error is {error} of demand. Demand passed upper in {shortfall} of the rows, which left {idle} idle.\n"
    )
}
