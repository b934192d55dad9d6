//! A forecast, and how well forecasts have done on the same series.

use itertools::Itertools;
use maud::{Markup, html};

use super::axis::Axis;
use super::chart::Chart;
use super::{card, document, table};
use crate::cli::offline::contest::{Contest, METHOD_COLUMNS, METHODS_NOTE, SCALER_COLUMNS, SCALERS_NOTE};
use crate::cli::offline::units::{count, figures, percent};
use crate::cli::table::harmless;
use crate::data::duration;
use crate::forecast::{Outlook, Policy};

const BACKTEST_STEPS: usize = 200;
/// Before a forecast, the plot shows this many times its length, and no fewer steps than that.
const LEAD_IN: (usize, usize) = (3, 48);

pub fn page(source: &str, policy: Policy, series: &[Option<f64>], coming: &[Outlook], contest: &Contest) -> String {
    let lead = duration::format(policy.step_seconds * policy.horizon as f64);
    let last = coming.last().copied().unwrap_or_default();
    let header = html! {
        p.source { b { "simsize" } " forecast of " (harmless(source)) " · " (count(series.len())) " steps of " (duration::format(policy.step_seconds)) }
        h1 { "In " (lead) ", expect a demand of " em { (figures(last.forecast)) } ", and provide for " em { (figures(last.upper)) } }
    };
    let lead_in = &series[series.len().saturating_sub((LEAD_IN.0 * coming.len()).max(LEAD_IN.1))..];
    let (first, past) = &contest.backtest;
    let skipped = past.len().saturating_sub(BACKTEST_STEPS);
    let allowed = percent(policy.class.shortfall());
    let main = html! {
        (card("coming", "What is coming", html! { "A " (policy.class) " pool provides for a level that demand passes at most " (allowed) " of the time." },
            plot(policy, lead_in, lead_in.len(), coming)))
        (card("past", "What was foreseen", html! { "Each of the latest steps, as " (policy.method) " forecast it " (lead) " before." },
            plot(policy, &series[first + skipped..], 0, &past[skipped..])))
        (card("methods", "The methods", html! { (METHODS_NOTE) }, table(&METHOD_COLUMNS, contest.method_rows())))
        (card("scalers", "A pool beside HPA", html! { (SCALERS_NOTE) }, table(&SCALER_COLUMNS, contest.scaler_rows())))
    };
    document(source, header, main, html! {})
}

/// Demand from the plot's first step, and outlooks from step `start`.
fn plot(policy: Policy, demand: &[Option<f64>], start: usize, outlooks: &[Outlook]) -> Markup {
    let hours = |step: usize| step as f64 * policy.step_seconds / 3600.0;
    let measured = demand.iter().enumerate().filter_map(|(step, &value)| Some((hours(step), value?))).collect_vec();
    // A forecast sets out from the last value, so that even one step draws a line.
    let origin = measured.last().copied().filter(|_| start > 0);
    let line = |of: fn(&Outlook) -> f64| {
        origin.into_iter().chain((start..).map(hours).zip(outlooks.iter().map(of))).collect_vec()
    };
    let (forecast, upper) = (line(|it| it.forecast), line(|it| it.upper));
    let all = || measured.iter().chain(&upper);
    let chart = Chart {
        x: Axis::amounts("Hours", all().map(|point| point.0)),
        y: Axis::amounts("Demand", all().map(|point| point.1)),
    };
    let marks = html! {
        (chart.area("band", upper.iter().chain(forecast.iter().rev()).copied()))
        (chart.line("trace", measured))
        (chart.line("curve thin", forecast))
    };
    chart.draw(marks, &[("trace", "demand"), ("curve", "forecast"), ("band", "headroom")])
}
