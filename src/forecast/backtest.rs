//! Forecasts of a recorded series, each made only from what was known a horizon before.

use std::ops::Range;

use itertools::Itertools;
use ndarray::Array1;
use rayon::prelude::*;

use super::{Forecaster, Outlook, Policy, REMEMBERED_STEPS};
use crate::learn::metrics::mae;

/// The outlook for each of these steps. They are shared among the cores in stretches, each with a warm-up of its own.
pub fn backtest(policy: Policy, series: &[Option<f64>], steps: Range<usize>) -> Vec<Outlook> {
    let known_for = |step: usize| (step + 1).saturating_sub(policy.horizon).min(series.len());
    let stretch = |first: usize| {
        let mut forecaster = Forecaster::new(policy, &series[..known_for(first)]);
        let outlooks = (first..steps.end.min(first + REMEMBERED_STEPS)).map(|step| {
            let outlook = forecaster.outlook();
            series[known_for(step)..known_for(step + 1)].iter().for_each(|&value| forecaster.observe(value));
            outlook
        });
        outlooks.collect_vec()
    };
    steps.clone().into_par_iter().step_by(REMEMBERED_STEPS).flat_map_iter(stretch).collect()
}

/// The outlook for each step after the series, up to the policy's horizon.
///
/// A forecaster serves one horizon, so there is one for each doubling, and a step takes the shortest that reaches it.
pub fn continuation(policy: Policy, series: &[Option<f64>]) -> Vec<Outlook> {
    let horizons = (0..).map(|power| 1 << power).take_while(|&horizon| horizon < policy.horizon);
    let spans = [0].into_iter().chain(horizons).chain([policy.horizon]).tuple_windows().collect_vec();
    let span = |(shorter, horizon): (usize, usize)| {
        let forecaster = Forecaster::new(Policy { horizon, ..policy }, series);
        let mut outlooks = forecaster.coming().rev().take(horizon - shorter).collect_vec();
        outlooks.resize(horizon - shorter, forecaster.outlook());
        outlooks.into_iter().rev()
    };
    spans.into_par_iter().flat_map_iter(span).collect()
}

/// How forecasts compare with what came. All but the correlation and the shortfall are shares of mean demand.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Score {
    /// The mean absolute error.
    pub error: f64,
    /// The correlation of forecast with demand, which the workload paper calls accuracy. Absent if either is constant.
    pub correlation: Option<f64>,
    /// The share of steps in which demand passed the upper forecast.
    pub shortfall: f64,
    /// The demand above the upper forecast.
    pub unmet: f64,
    /// The upper forecast above demand.
    pub idle: f64,
}

impl Score {
    /// Of the steps that were measured. `None` if they hold no demand.
    pub fn of(outlooks: &[Outlook], series: &[Option<f64>]) -> Option<Self> {
        let measured = outlooks.iter().zip(series).filter_map(|(outlook, &value)| Some((outlook, value?)));
        let column = |of: fn((&Outlook, f64)) -> f64| measured.clone().map(of).collect::<Array1<f64>>();
        let (demand, forecast) = (column(|(_, value)| value), column(|(outlook, _)| outlook.forecast));
        let spare = column(|(outlook, value)| outlook.upper - value);
        let mean = demand.mean().filter(|&mean| mean > 0.0)?;
        let covariance = ((&demand - mean) * (&forecast - forecast.mean()?)).mean()?;
        Some(Self {
            error: mae(demand.view(), forecast.view()) / mean,
            correlation: Some(covariance / (demand.std(0.0) * forecast.std(0.0))).filter(|it| it.is_finite()),
            shortfall: spare.mapv(|spare| f64::from(spare < -1e-9 * mean)).mean()?,
            unmet: spare.mapv(|spare| (-spare).max(0.0)).mean()? / mean,
            idle: spare.mapv(|spare| spare.max(0.0)).mean()? / mean,
        })
    }
}
