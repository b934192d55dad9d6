//! The report on a cluster: what simsize has really saved there, above a replay of the same runs.

use itertools::Itertools;
use maud::html;

use super::{Report, card, table};
use crate::cli::offline::units::{self, count, figures, percent};
use crate::cli::table::harmless;

const MAX_LINES: usize = 30;

/// The totals in the status of a SimulationJob, or of a profile that adopts pods. Memory is in GiB-hours.
pub struct Account {
    pub name: String,
    pub runs: u32,
    pub asked: f64,
    pub held: f64,
    pub used: f64,
}

/// The page for a replay of the runs behind these accounts.
pub fn to_html(replay: &Report, accounts: &[Account]) -> String {
    let (asked, held): (f64, f64) = (accounts.iter().map(|it| it.asked).sum(), accounts.iter().map(|it| it.held).sum());
    let change = (100.0 * (asked - held).abs() / asked).round();
    let header = html! {
        p.source { b { "simsize" } " in " (harmless(replay.source)) " · " (units::runs(replay.runs.len())) }
        h1 {
            @if asked <= 0.0 { "What simsize has learnt from these runs" }
            @else if change == 0.0 { "Runs held about the memory that was asked for" }
            @else { "Runs held " em { (count(change as usize)) "% " (if held < asked { "less" } else { "more" }) } " memory than was asked for" }
        }
    };
    let largest = accounts.iter().sorted_by(|a, b| b.asked.total_cmp(&a.asked)).take(MAX_LINES);
    let lines = largest.map(|it| {
        let amounts = [it.asked, it.held, it.used].map(figures);
        let saved = percent(1.0 - it.held / it.asked);
        [harmless(&it.name), count(it.runs as usize)].into_iter().chain(amounts).chain([saved]).collect()
    });
    let finding = html! {
        "In GiB-hours, for the largest. The rest of this page replays the same runs, where a run's request is the size "
        "that it really had."
    };
    let columns = ["Sweep or adopting profile", "Runs", "Asked for", "Held", "Used", "Saved"];
    replay.page(
        header,
        html! { @if asked > 0.0 { (card("cluster", "On the cluster", finding, table(&columns, lines))) } },
    )
}
