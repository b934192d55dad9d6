//! The groups among some tasks, and their pods over time.

use itertools::Itertools;
use maud::{Markup, html};

use super::axis::Axis;
use super::chart::Chart;
use super::{card, document, spread, table};
use crate::cli::offline::study::Study;
use crate::cli::offline::units::{self, figures};
use crate::cli::table::harmless;
use crate::data::duration;
use crate::data::tasks::Task;

const MAX_DOTS: usize = 600;

pub fn page(source: &str, tasks: &[Task], study: &Study) -> String {
    let header = html! {
        p.source { b { "simsize" } " groups of " (harmless(source)) }
        h1 { (units::runs(tasks.len())) " fall into " em { (study.loads.len()) @if study.loads.len() == 1 { " group" } @else { " groups" } } }
    };
    let names = (1..=study.loads.len()).map(|number| format!("g{number}")).collect_vec();
    let legend = names.iter().map(|name| (name.as_str(), name.as_str())).collect_vec();
    let main = html! {
        (card("sizes", "Size and length", html! { "An even sample of the runs." }, scatter(tasks, study, &legend)))
        (card("pods", "Pods over time", html! { "The most at once in each " (duration::format(study.step_seconds)) "." }, pods(study, &legend)))
        @for (index, it) in study.tables().into_iter().enumerate() {
            (card(&format!("table-{index}"), it.title, html! { (it.note) }, table(it.columns, it.rows.into_iter())))
        }
    };
    document(source, header, main, html! {})
}

fn scatter(tasks: &[Task], study: &Study, legend: &[(&str, &str)]) -> Markup {
    let dots = spread(tasks, MAX_DOTS).zip(spread(&study.grouping.of_tasks, MAX_DOTS));
    let memory = dots.clone().map(|(task, _)| task.memory);
    let y = if study.is_in_bytes { Axis::bytes("Memory", memory) } else { Axis::amounts("Memory", memory) };
    let chart = Chart { x: Axis::seconds("Length", dots.clone().map(|(task, _)| task.seconds)), y };
    let marks = html! {
        @for (task, &group) in dots {
            (chart.dot(&format!("member {}", legend[group].0), (task.seconds, task.memory), &format!("CPU {}", figures(task.cpu))))
        }
    };
    chart.draw(marks, legend)
}

fn pods(study: &Study, legend: &[(&str, &str)]) -> Markup {
    let hours = |step: usize| step as f64 * study.step_seconds / 3600.0;
    let lines = study.loads.iter().map(|loads| loads.iter().enumerate().map(|(step, load)| (hours(step), load.pods)));
    let all = || lines.clone().flatten();
    let chart = Chart {
        x: Axis::amounts("Hours", all().map(|point| point.0)),
        y: Axis::amounts("Pods", all().map(|point| point.1)),
    };
    chart.draw(
        html! { @for (line, (name, _)) in lines.clone().zip(legend) { (chart.line(&format!("load {name}"), line)) } },
        legend,
    )
}
