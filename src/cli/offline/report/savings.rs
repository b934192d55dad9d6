//! What simsize would have saved, in all and kind by kind.

use itertools::Itertools;
use maud::{Markup, html};

use super::accuracy::{Pair, typical_error};
use super::chart::legend;
use super::{card, kind_name, width};
use crate::cli::offline::summary::{Cost, WARM_UP_RUNS};
use crate::cli::offline::units::{self, count, figures, percent};
use crate::data::Run;
use crate::sizing::memory::replay::{Row, Sizer};

const MAX_KINDS: usize = 15;

/// The unit of memory held over time.
#[derive(Clone, Copy)]
struct Unit {
    name: &'static str,
    in_gib_hour: f64,
}

impl Unit {
    /// Hours, unless the whole history is too short for them.
    fn of(rows: &[Row]) -> Self {
        match Cost::of(rows.iter(), Sizer::Simsize) {
            Some(cost) if cost.used_gib_hours < 1.0 => Self { name: "GiB-seconds", in_gib_hour: 3_600.0 },
            _ => Self { name: "GiB-hours", in_gib_hour: 1.0 },
        }
    }

    fn amount(self, gib_hours: f64) -> String {
        figures(gib_hours * self.in_gib_hour)
    }
}

/// simsize and what it is held against, over the same runs: the requests where most runs have one, else VPA.
fn against_baseline(rows: &[Row]) -> Option<(Cost, Cost)> {
    let has_request = |row: &&Row| !row.attempts(Sizer::Requested).is_empty();
    let sizer = if 2 * rows.iter().filter(has_request).count() > rows.len() { Sizer::Requested } else { Sizer::Vpa };
    let shared = rows.iter().filter(|row| !row.attempts(sizer).is_empty());
    Some((Cost::of(shared.clone(), Sizer::Simsize)?, Cost::of(shared, sizer)?))
}

/// The result in a sentence and four figures. Where simsize does worse, they say so.
pub fn headline(rows: &[Row]) -> Markup {
    let Some((ours, theirs)) = against_baseline(rows) else {
        return html! { h1 { "How long these runs take" } p { "No memory use was measured, so none is compared." } };
    };
    let unit = Unit::of(rows);
    let saved = theirs.held_gib_hours - ours.held_gib_hours;
    let change = (100.0 * saved.abs() / theirs.held_gib_hours).floor();
    let direction = if saved > 0.0 { "less" } else { "more" };
    let (than, with) = match theirs.sizer {
        Sizer::Requested => ("was requested", "as requested"),
        _ => ("VPA", "with VPA"),
    };
    let tile =
        |figure: String, what: &str, beside: String| html! { div { dt { (what) } dd { b { (figure) } (beside) } } };
    html! {
        h1 {
            "simsize would have held "
            @if change == 0.0 { "about the same memory as " (than) }
            @else { em { (count(change as usize)) "% " (direction) } " memory than " (than) }
        }
        dl.tiles {
            (tile(
                unit.amount(saved.abs()),
                &format!("{} {}", unit.name, if saved >= 0.0 { "freed" } else { "added" }),
                format!("over {}", units::runs(ours.runs)),
            ))
            (tile(percent(ours.waste), "Waste", format!("{} {with}", percent(theirs.waste))))
            (tile(percent(ours.oom_share), "Runs with an OOM kill", format!("{} {with}", percent(theirs.oom_share))))
            @if let Some(error) = typical_error(rows.iter().filter_map(Pair::of_peak)) {
                (tile(percent(error), "Typical error", "in a run's peak memory".to_owned()))
            }
        }
    }
}

fn title(sizer: Sizer) -> String {
    if sizer == Sizer::Requested { "As requested".to_owned() } else { sizer.to_string() }
}

/// Bars are drawn against the memory used, since the requests may cover only some of the runs.
pub fn comparison(costs: &[Cost], rows: &[Row]) -> Markup {
    let unit = Unit::of(rows);
    let longest = costs.iter().map(|cost| 1.0 + cost.waste).fold(1.0, f64::max);
    let Some(all) = costs.iter().max_by_key(|cost| cost.runs) else { return html! {} };
    let has_warm_runs = all.waste_after_warm_up.is_some();
    let finding = html! {
        "The runs used " b { (unit.amount(all.used_gib_hours)) " " (unit.name) } ". Waste is what was held beyond "
        "that, killed attempts included, as a share of what was used."
    };
    let body = html! {
        div.scroll {
            table.bars {
                tr {
                    th scope="col" { "Sized by" }
                    td {}
                    th scope="col" { (unit.name) " held" }
                    th scope="col" { "Waste" }
                    @if has_warm_runs { th scope="col" { "Waste after " (WARM_UP_RUNS) " runs" } }
                    th scope="col" { "Runs with an OOM kill" }
                }
                @for cost in costs {
                    tr.ours[cost.sizer == Sizer::Simsize] {
                        th scope="row" {
                            (title(cost.sizer))
                            @if cost.runs < all.runs { small { " (" (units::runs(cost.runs)) ")" } }
                        }
                        td.bar { div {
                            span.used style=(width(1.0 / longest)) {}
                            span.wasted style=(width(cost.waste / longest)) {}
                        } }
                        td { (unit.amount(cost.held_gib_hours)) }
                        td { (percent(cost.waste)) }
                        @if has_warm_runs { td { (cost.waste_after_warm_up.map_or("–".to_owned(), percent)) } }
                        td { (count(cost.oom_runs)) small { " (" (percent(cost.oom_share)) ")" } }
                    }
                }
            }
        }
        (legend(&[("used", "used"), ("wasted", "held but not used")]))
    };
    card("held", "Memory held against used", finding, body)
}

pub fn by_kind(runs: &[Run], rows: &[Row]) -> Markup {
    let unit = Unit::of(rows);
    let groups = runs.iter().map(|run| run.setting.kind.as_str()).zip(rows).into_group_map();
    let cost = |kind: &str, sizer| Cost::of(groups[kind].iter().copied(), sizer);
    let kinds = groups.keys().sorted().filter_map(|&kind| Some((kind, cost(kind, Sizer::Simsize)?)));
    let kinds = kinds.sorted_by(|(_, a), (_, b)| b.used_gib_hours.total_cmp(&a.used_gib_hours)).collect_vec();
    let sizers = Sizer::ALL.into_iter().filter(|&sizer| Cost::of(rows.iter(), sizer).is_some()).collect_vec();
    let finding = html! {
        "Each kind is learnt apart. Those that use the most memory come first."
        @if kinds.len() > MAX_KINDS { " These are " (MAX_KINDS) " of " (count(kinds.len())) "." }
    };
    let body = html! {
        div.scroll {
            table.kinds {
                tr {
                    @for name in ["Kind", "Runs"] { th scope="col" { (name) } }
                    th scope="col" { (unit.name) " used" }
                    @for &sizer in &sizers { th scope="col" { (title(sizer)) } }
                    th scope="col" { "simsize's runs with an OOM kill" }
                }
                @for &(kind, ours) in kinds.iter().take(MAX_KINDS) {
                    tr {
                        th scope="row" { (kind_name(kind)) }
                        td { (count(ours.runs)) }
                        td { (unit.amount(ours.used_gib_hours)) }
                        @for &sizer in &sizers {
                            td.ours[sizer == Sizer::Simsize] {
                                (cost(kind, sizer).map_or("–".to_owned(), |cost| percent(cost.waste)))
                            }
                        }
                        td { (count(ours.oom_runs)) }
                    }
                }
            }
        }
    };
    card("kinds", "Waste by kind", finding, body)
}
