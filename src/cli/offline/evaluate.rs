//! `simsize evaluate`.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value, json};

use super::options::HISTORY_HELP;
use super::progress::with_bar;
use super::units::{self, figures, percent};
use crate::cli::files;
use crate::cli::table::{Output, render};
use crate::sizing::memory::evaluation::{self as memory, Measure, Scores};
use crate::sizing::runtime::evaluation as runtime;

#[derive(Debug, clap::Args)]
pub struct Evaluate {
    #[arg(value_name = "RUNS.csv", help = HISTORY_HELP)]
    history: PathBuf,
    /// What the methods predict
    #[arg(long, value_enum)]
    target: Target,
    /// The form of the comparison
    #[arg(short, long, value_enum, default_value_t)]
    output: Output,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Target {
    /// Peak memory
    Memory,
    /// Wall-clock time
    Runtime,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        let runs = files::read_history(&self.history)?;
        match self.target {
            Target::Memory => {
                let evaluation = with_bar("evaluating", |progress| memory::evaluate(&runs, progress))?;
                self.output.print(|| memory_tables(&evaluation), || memory_json(&evaluation))
            }
            Target::Runtime => {
                let evaluation = with_bar("evaluating", |progress| runtime::evaluate(&runs, progress))?;
                self.output.print(|| runtime_tables(&evaluation), || runtime_json(&evaluation))
            }
        }
    }
}

fn memory_tables(evaluation: &memory::Evaluation) -> String {
    format!(
        "{}, split {} times into 80% to learn from and 20% to predict. Mean ± standard error.\n\n{}\n\
         Stack with each kernel:\n\n{}\nStack with each number of members before pruning:\n\n{}",
        units::runs(evaluation.runs),
        evaluation.repeats,
        scores_table("METHOD", &evaluation.methods),
        scores_table("KERNEL", &evaluation.kernels),
        scores_table("MEMBERS", &evaluation.ensemble_sizes),
    )
}

fn scores_table(varied: &str, rows: &[(impl ToString, Scores)]) -> String {
    let both = |measure: Measure, show: fn(f64) -> String| {
        format!("{} ± {}", show(measure.mean), show(measure.standard_error))
    };
    let lines = rows.iter().map(|(name, scores)| {
        vec![
            name.to_string(),
            both(scores.mae_bytes, units::bytes),
            both(scores.rmse_bytes, units::bytes),
            both(scores.mre, |share| format!("{:.2}%", 100.0 * share)),
            both(scores.coverage, percent),
        ]
    });
    render(&[varied, "MAE", "RMSE", "MRE", "IN 95% INTERVAL"], lines)
}

fn memory_json(evaluation: &memory::Evaluation) -> Value {
    let both = |measure: Measure| json!({"mean": measure.mean, "standard_error": measure.standard_error});
    let row = |varied: &str, name: Value, scores: &Scores| {
        json!({
            varied: name,
            "mae_bytes": both(scores.mae_bytes),
            "rmse_bytes": both(scores.rmse_bytes),
            "mre": both(scores.mre),
            "coverage": both(scores.coverage),
        })
    };
    let memory::Evaluation { runs, repeats, methods, kernels, ensemble_sizes } = evaluation;
    json!({
        "runs": runs,
        "repeats": repeats,
        "methods": methods.iter().map(|(name, scores)| row("method", json!(name.to_string()), scores)).collect_vec(),
        "kernels": kernels.iter().map(|(name, scores)| row("kernel", json!(name), scores)).collect_vec(),
        "ensemble_sizes": ensemble_sizes.iter().map(|(size, scores)| row("members", json!(size), scores)).collect_vec(),
    })
}

fn runtime_tables(evaluation: &runtime::Evaluation) -> String {
    let scores = evaluation.scores.iter().map(|score| {
        vec![
            score.method.to_string(),
            format!("{:.3}", score.r_squared),
            format!("{} s", figures(score.rmse_seconds)),
            format!("{} s", figures(score.mae_seconds)),
            percent(score.accuracy),
            percent(score.coverage),
        ]
    });
    let ranking = evaluation.ranking.iter().map(|(name, share)| vec![name.clone(), percent(*share)]);
    format!(
        "Learnt from {}, and scored on {} with other settings.\n\n{}\nSrpas kept: {}.\n\n{}",
        units::runs(evaluation.training_runs),
        units::runs(evaluation.test_runs),
        render(&["METHOD", "R²", "RMSE", "MAE", "ACCURACY", "IN 95% INTERVAL"], scores),
        evaluation.selected.iter().format(", "),
        render(&["INPUT", "INFLUENCE"], ranking),
    )
}

fn runtime_json(evaluation: &runtime::Evaluation) -> Value {
    let methods = evaluation.scores.iter().map(|score| {
        json!({
            "method": score.method.to_string(),
            "r_squared": score.r_squared,
            "rmse_seconds": score.rmse_seconds,
            "mae_seconds": score.mae_seconds,
            "accuracy": score.accuracy,
            "coverage": score.coverage,
        })
    });
    json!({
        "training_runs": evaluation.training_runs,
        "test_runs": evaluation.test_runs,
        "methods": methods.collect_vec(),
        "selected": evaluation.selected.iter().map(ToString::to_string).collect_vec(),
        "ranking": evaluation.ranking.iter().map(|(name, share)| json!({"name": name, "share": share})).collect_vec(),
    })
}
