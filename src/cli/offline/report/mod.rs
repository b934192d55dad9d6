//! A replay, a forecast or a grouping as one HTML page, with no scripts and nothing to fetch, so that it can be mailed.
//!
//! Every chart and list draws a bounded number of things, so the page stays small for any history.

mod accuracy;
mod axis;
mod chart;
pub mod forecast;
pub mod groups;
pub mod live;
mod runtime;
mod savings;

use std::num::NonZeroUsize;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::summary::{Cost, caveats};
use super::units::{self, count, percent};
use crate::cli::table::harmless;
use crate::data::Run;
use crate::sizing::memory::Policy;
use crate::sizing::memory::replay::{DEFAULT_FIRST_GUESS_BYTES, Row};

/// A history and what replaying it gave.
pub struct Report<'a> {
    /// The name of the history's file.
    pub source: &'a str,
    pub runs: &'a [Run],
    /// One for each run.
    pub rows: &'a [Row],
    pub policy: Policy,
    pub in_flight: NonZeroUsize,
}

impl Report<'_> {
    pub fn to_html(&self) -> String {
        let kinds = self.kinds();
        let header = html! {
            p.source {
                b { "simsize" } " replay of " (harmless(self.source)) " · " (units::runs(self.runs.len()))
                @if kinds > 1 { " of " (count(kinds)) " kinds" }
            }
            (savings::headline(self.rows))
        };
        self.page(header, html! {})
    }

    fn kinds(&self) -> usize {
        self.runs.iter().map(|run| &run.setting.kind).unique().count()
    }

    /// The page under this header, with `lead` before its own cards.
    fn page(&self, header: Markup, lead: Markup) -> String {
        let (costs, kinds) = (Cost::of_each(self.rows), self.kinds());
        let main = html! {
            (lead)
            @if !costs.is_empty() {
                (savings::comparison(&costs, self.rows))
                (accuracy::of_peaks(self.rows))
                (accuracy::learning(self.rows))
            }
            (runtime::cards(self.runs))
            @if !costs.is_empty() {
                (accuracy::parameters(self.runs))
                @if kinds > 1 { (savings::by_kind(self.runs, self.rows)) }
            }
        };
        document(self.source, header, main, html! { @if !costs.is_empty() { (self.method()) } })
    }

    fn method(&self) -> Markup {
        html! {
            h2 { "How this was worked out" }
            p {
                "The runs were sized again in their recorded order, " (count(self.in_flight.get())) " at a time, "
                "each from the runs of its kind that had finished. Until a kind had a history, a run got its own "
                "request, or " (units::bytes(DEFAULT_FIRST_GUESS_BYTES as f64)) ". A size below the run's peak "
                "counts as an out-of-memory (OOM) kill: it is charged for the run's whole time, and the run is tried "
                "again larger. Memory is counted as size times time: a GiB-hour is 1\u{a0}GiB held for one hour."
                @for caveat in caveats(self.runs, self.rows) { " " (caveat) }
            }
            p {
                "VPA (the Kubernetes Vertical Pod Autoscaler) and KRR (Robusta's recommender) are their published "
                "rules with default settings, re-implemented; they give every run of a kind the same size. simsize "
                (env!("CARGO_PKG_VERSION")) " used the method " (self.policy.method) " and an OOM risk of "
                (percent(self.policy.oom_risk)) "."
            }
        }
    }
}

/// A whole page about the file `source`.
fn document(source: &str, header: Markup, main: Markup, footer: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "simsize: " (harmless(source)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { header { (header) } main { (main) } footer { (footer) } }
        }
    };
    page.into_string()
}

/// One of the command line's tables.
fn table(columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Markup {
    html! {
        div.scroll { table.plain {
            tr { @for column in columns { th scope="col" { (column) } } }
            @for row in rows {
                tr { @for (index, cell) in row.iter().enumerate() { @if index == 0 { th scope="row" { (cell) } } @else { td { (cell) } } } }
            }
        } }
    }
}

/// A titled box whose first sentence says what the picture shows.
fn card(id: &str, title: &str, finding: Markup, body: Markup) -> Markup {
    html! { section id=(id) { h2 { (title) } p.finding { (finding) } (body) } }
}

/// At most `limit` of the items, evenly spaced.
fn spread<T>(items: &[T], limit: usize) -> impl Iterator<Item = &T> + Clone {
    let taken = items.len().min(limit);
    (0..taken).map(move |index| &items[index * items.len() / taken])
}

/// A kind's name for a reader.
fn kind_name(kind: &str) -> String {
    if kind.is_empty() { "(no kind)".to_owned() } else { harmless(kind) }
}

/// The style that gives a bar its length.
fn width(share: f64) -> String {
    format!("width:{:.2}%", 100.0 * share.clamp(0.0, 1.0))
}
