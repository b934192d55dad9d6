//! The forecasting methods, and a pool and HPA, side by side on one series.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::units::{figures, percent};
use crate::cli::table;
use crate::forecast::backtest::{Score, backtest};
use crate::forecast::replay::{Cost, Loop};
use crate::forecast::{Method, Outlook, Policy, REMEMBERED_STEPS};

/// The replayed pool needs this many replicas on average.
const MEAN_REPLICAS: f64 = 20.0;
const USUAL_HPA_TARGET: f64 = 0.7;

pub const METHOD_COLUMNS: [&str; 6] = ["METHOD", "ERROR", "CORRELATION", "ROWS SHORT", "UNMET", "IDLE"];
pub const SCALER_COLUMNS: [&str; 4] = ["SCALED BY", "REPLICA-HOURS", "UNMET", "ROWS SHORT"];
pub const METHODS_NOTE: &str =
    "Error is of the forecast. The last three are of upper. Error, unmet and idle are shares of demand.";
pub const SCALERS_NOTE: &str = "Replicas take the forecast's steps to start, and mean demand needs 20 of them. \
    HPA is its published algorithm, re-implemented; its last target is the highest that, in hindsight, leaves as little unmet.";

#[derive(serde::Serialize)]
pub struct Contest {
    /// The first step that is scored, and the chosen method's outlook for each from there.
    #[serde(skip)]
    pub backtest: (usize, Vec<Outlook>),
    pub methods: Vec<Named<Score>>,
    pub scalers: Vec<Named<Cost>>,
}

#[derive(serde::Serialize)]
pub struct Named<T> {
    pub name: String,
    #[serde(flatten)]
    pub result: T,
}

impl Contest {
    /// On the latest steps from `first_step`, or of the second half. None if they hold no demand.
    pub fn on(
        policy: Policy,
        series: &[Option<f64>],
        first_step: Option<usize>,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Option<Self> {
        let first = first_step.unwrap_or(series.len() / 2).max(series.len().saturating_sub(REMEMBERED_STEPS));
        let (scored, done) = (&series[first..], AtomicUsize::new(0));
        let backtests = Method::ALL.into_par_iter().rev().with_max_len(1).map(|method| {
            let outlooks = backtest(Policy { method, ..policy }, series, first..series.len());
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, Method::ALL.len());
            (method, outlooks)
        });
        let backtests: Vec<_> = backtests.collect();
        let methods = backtests
            .iter()
            .rev()
            .map(|(method, outlooks)| Some(Named { name: method.to_string(), result: Score::of(outlooks, scored)? }));
        let methods = methods.collect::<Option<_>>()?;
        let (_, outlooks) = backtests.into_iter().find(|(method, _)| *method == policy.method)?;

        let mean = scored.iter().flatten().sum::<f64>() / scored.iter().flatten().count() as f64;
        let pool = Loop { policy, series: scored, per_replica: mean / MEAN_REPLICAS };
        let own = Named { name: format!("simsize, {}", policy.class), result: pool.simsize(&outlooks) };
        let hpas =
            [(USUAL_HPA_TARGET, pool.hpa(USUAL_HPA_TARGET))].into_iter().chain(pool.hpa_matching(own.result.unmet));
        let hpas = hpas.map(|(target, result)| Named { name: format!("HPA at {:.0}%", 100.0 * target), result });
        Some(Self { backtest: (first, outlooks), methods, scalers: [own].into_iter().chain(hpas).collect() })
    }

    pub fn method_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.methods.iter().map(|Named { name, result: it }| {
            let correlation = it.correlation.map_or("-".into(), |correlation| format!("{correlation:.2}"));
            vec![
                name.clone(),
                percent(it.error),
                correlation,
                percent(it.shortfall),
                fine_percent(it.unmet),
                percent(it.idle),
            ]
        })
    }

    pub fn scaler_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.scalers.iter().map(|Named { name, result: it }| {
            vec![name.clone(), figures(it.replica_hours), fine_percent(it.unmet), percent(it.shortfall)]
        })
    }

    pub fn tables(&self) -> String {
        let (methods, scalers) =
            (table::render(&METHOD_COLUMNS, self.method_rows()), table::render(&SCALER_COLUMNS, self.scaler_rows()));
        format!("{methods}{METHODS_NOTE}\n\n{scalers}{SCALERS_NOTE}\n")
    }
}

fn fine_percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
