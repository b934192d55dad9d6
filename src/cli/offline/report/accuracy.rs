//! How good the predictions were, and what they rest on.

use itertools::Itertools;
use maud::{Markup, html};

use super::axis::Axis;
use super::chart::Chart;
use super::{card, spread, width};
use crate::cli::offline::units::{self, count, percent};
use crate::cli::table::harmless;
use crate::data::{Run, duration};
use crate::learn::metrics::quantile;
use crate::sizing::Estimate;
use crate::sizing::memory::importance;
use crate::sizing::memory::replay::Row;

const MAX_DOTS: usize = 400;
const MAX_PARAMETERS: usize = 8;

/// What happened beside what was predicted without knowing it.
#[derive(Clone, Copy)]
pub struct Pair {
    pub actual: f64,
    pub predicted: Estimate,
}

impl Pair {
    pub fn of_peak(row: &Row) -> Option<Self> {
        Some(Self { actual: row.peak_bytes? as f64, predicted: row.estimate? })
    }

    fn error(&self) -> f64 {
        (self.predicted.value / self.actual - 1.0).abs()
    }

    fn is_covered(&self) -> bool {
        (self.predicted.low..=self.predicted.high).contains(&self.actual)
    }
}

/// The relative error that half of the predictions stay within.
pub fn typical_error(pairs: impl IntoIterator<Item = Pair>) -> Option<f64> {
    quantile(pairs.into_iter().map(|pair| pair.error()), 0.5)
}

/// What is predicted.
#[derive(Clone, Copy)]
pub enum Subject {
    Peak,
    Runtime,
}

/// A sentence and a chart on predicted against actual, where there are any predictions.
pub fn scatter(pairs: &[Pair], subject: Subject) -> Option<(Markup, Markup)> {
    let covered = pairs.iter().filter(|pair| pair.is_covered()).count() as f64 / pairs.len() as f64;
    let error = typical_error(pairs.iter().copied())?;
    let finding = html! {
        "Half of " (count(pairs.len())) " predictions were within " b { (percent(error)) }
        ", and " b { (percent(covered)) } " of runs fell inside their 95% interval."
        @if pairs.len() > MAX_DOTS { " The chart shows " (MAX_DOTS) " of them." }
    };
    let shown = spread(pairs, MAX_DOTS);
    let values = || shown.clone().flat_map(|pair| [pair.actual, pair.predicted.value]);
    let (x, y, show): (_, _, fn(f64) -> String) = match subject {
        Subject::Peak => (Axis::bytes("Actual peak", values()), Axis::bytes("Predicted peak", values()), units::bytes),
        Subject::Runtime => {
            (Axis::seconds("Actual runtime", values()), Axis::seconds("Predicted runtime", values()), duration::format)
        }
    };
    let chart = Chart { x, y };
    let marks = html! {
        @for Pair { actual, predicted } in shown.clone() {
            (chart.line("interval", [(*actual, predicted.low), (*actual, predicted.high)]))
        }
        (chart.line("ideal", [(chart.x.low, chart.y.low), (chart.x.high, chart.y.high)]))
        @for pair in shown {
            @let note = format!("predicted {}, actual {}", show(pair.predicted.value), show(pair.actual));
            (chart.dot(if pair.is_covered() { "dot" } else { "miss" }, (pair.actual, pair.predicted.value), &note))
        }
    };
    let legend = [("dot", "a run"), ("interval", "its 95% interval"), ("miss", "outside it"), ("ideal", "exact")];
    Some((finding, chart.draw(marks, &legend)))
}

pub fn of_peaks(rows: &[Row]) -> Markup {
    let pairs = rows.iter().filter_map(Pair::of_peak).collect_vec();
    let too_few = || (html! { "No kind has enough runs to predict from yet." }, html! {});
    let (finding, chart) = scatter(&pairs, Subject::Peak).unwrap_or_else(too_few);
    card("peaks", "Predicted against actual memory", finding, chart)
}

/// The errors of the runs that were sized with about the same experience.
struct Stage {
    known_runs: f64,
    median: f64,
    ninth_decile: f64,
}

/// A stage for each doubling of experience that has enough runs for its deciles to mean something.
fn stages(rows: &[Row]) -> Vec<Stage> {
    let errors = rows.iter().filter_map(|row| Some((row.known_runs.max(1), Pair::of_peak(row)?.error())));
    let by_doubling = errors.into_group_map_by(|(known_runs, _)| known_runs.ilog2());
    let groups = by_doubling.into_iter().sorted_by_key(|(doubling, _)| *doubling).filter(|(_, group)| group.len() >= 4);
    let stage = |(_, group): (u32, Vec<(usize, f64)>)| {
        let error_at = |share| quantile(group.iter().map(|(_, error)| *error), share);
        let known_runs = quantile(group.iter().map(|(known_runs, _)| *known_runs as f64), 0.5)?.round();
        Some(Stage { known_runs, median: error_at(0.5)?, ninth_decile: error_at(0.9)? })
    };
    groups.filter_map(stage).collect()
}

pub fn learning(rows: &[Row]) -> Markup {
    let stages = stages(rows);
    let [first, .., last] = &stages[..] else { return html! {} };
    let after =
        |stage: &Stage| html! { b { (percent(stage.median)) } " after " (units::runs(stage.known_runs as usize)) };
    let finding = html! { "The typical error in a peak was " (after(first)) " of a kind, and " (after(last)) "." };
    let experience = stages.iter().map(|stage| stage.known_runs);
    let chart = Chart {
        x: Axis::doublings("Runs learnt from", experience, |runs| count(runs as usize)),
        y: Axis::shares("Error in the predicted peak", stages.iter().map(|stage| stage.ninth_decile)),
    };
    let deciles = stages.iter().map(|stage| (stage.known_runs, stage.ninth_decile));
    let marks = html! {
        (chart.area("band", deciles.chain([(last.known_runs, 0.0), (first.known_runs, 0.0)])))
        (chart.line("curve", stages.iter().map(|stage| (stage.known_runs, stage.median))))
        @for stage in &stages { (chart.dot("knot", (stage.known_runs, stage.median), &percent(stage.median))) }
    };
    let legend = [("curve", "half of runs are within"), ("band", "nine in ten are within")];
    card("learning", "Error as runs finish", finding, chart.draw(marks, &legend))
}

pub fn parameters(runs: &[Run]) -> Markup {
    let ranked = importance(runs).into_iter().filter(|parameter| parameter.share >= 0.001).collect_vec();
    let finding = match ranked.first() {
        Some(most) => html! {
            b { (harmless(&most.name)) } " matters most. Each bar is a share of the differences in memory that "
            "parameters explain."
        },
        None => html! { "No parameter explains the differences between runs, so sizes rest on earlier peaks alone." },
    };
    let bars = html! {
        table.bars.parameters {
            @for parameter in ranked.iter().take(MAX_PARAMETERS) {
                tr {
                    th scope="row" { (harmless(&parameter.name)) }
                    td.bar { div { span.share style=(width(parameter.share / ranked[0].share)) {} } }
                    td { (percent(parameter.share)) }
                }
            }
        }
    };
    card("parameters", "Which parameters decide memory", finding, bars)
}
