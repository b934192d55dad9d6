//! How well runtime is predicted, and what more cores buy.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{Markup, html};

use super::accuracy::{Pair, Subject, scatter};
use super::axis::Axis;
use super::chart::Chart;
use super::{card, spread};
use crate::cli::offline::units::{self, count};
use crate::cli::table::harmless;
use crate::data::{Outcome, Run, Setting, duration};
use crate::sizing::Estimate;
use crate::sizing::runtime::evaluation::held_out;
use crate::sizing::runtime::{Method, RuntimeModel};
use crate::sizing::shape::{Goal, Shape, best};

/// The models here learn from at most this many runs, which bounds the time that a report takes.
const MAX_RUNS: usize = 5_000;
const MAX_SPEED_UP_CHARTS: usize = 2;
const MAX_SHAPES: usize = 32;
const MAX_DOTS: usize = 100;

pub fn cards(runs: &[Run]) -> Markup {
    let timed = runs.iter().filter(|run| run.outcome == Outcome::Succeeded && run.runtime_seconds > Some(0.0));
    let timed = spread(&timed.collect_vec(), MAX_RUNS).map(|&run| run.clone()).collect_vec();
    let kinds = timed.iter().into_group_map_by(|run| &run.setting.kind).into_iter();
    let kinds = kinds.sorted_by_key(|(kind, runs)| (Reverse(runs.len()), *kind));
    let speed_ups = kinds.filter_map(|(_, runs)| SpeedUp::of(&runs)).take(MAX_SPEED_UP_CHARTS);
    html! {
        (accuracy(&timed).unwrap_or_default())
        @for (index, speed_up) in speed_ups.enumerate() { (speed_up.card(index)) }
    }
}

fn accuracy(runs: &[Run]) -> Option<Markup> {
    let held_out = held_out(runs, Method::default()).ok()?;
    let pairs = held_out.iter().map(|run| Pair { actual: run.seconds, predicted: run.estimate }).collect_vec();
    let (finding, chart) = scatter(&pairs, Subject::Runtime)?;
    let finding = html! { "A fifth of the settings were kept from the model. " (finding) };
    Some(card("runtimes", "Predicted against actual runtime", finding, chart))
}

/// One setting's runtime over the core counts that its kind has run on.
struct SpeedUp<'a> {
    setting: &'a Setting,
    /// By rising cores; at least two.
    predicted: Vec<(Shape, Estimate)>,
    measured: Vec<(Shape, f64)>,
    efficient: Shape,
}

impl<'a> SpeedUp<'a> {
    /// For the parameters that were run on the most core counts, and of those the longest.
    fn of(runs: &[&'a Run]) -> Option<Self> {
        let shapes_of = |runs: &[&Run]| {
            let shapes = runs.iter().map(|run| Shape::of(&run.setting));
            shapes
                .sorted_by_key(|shape| (shape.cores(), shape.ranks))
                .dedup_by(|a, b| a.cores() == b.cores())
                .collect_vec()
        };
        let all_shapes = Some(shapes_of(runs)).filter(|shapes| shapes.len() > 1)?;
        let alike = runs.iter().copied().into_group_map_by(|run| format!("{:?}", run.setting.parameters));
        let groups = alike.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|(_, group)| group);
        let group = groups.max_by_key(|group| (shapes_of(group).len(), group[0].runtime_seconds.map(f64::to_bits)))?;
        let setting = &group[0].setting;
        let shapes = Some(shapes_of(&group)).filter(|shapes| shapes.len() > 2).unwrap_or(all_shapes);
        let shapes = spread(&shapes, MAX_SHAPES).copied().collect_vec();

        let model = RuntimeModel::fit(&runs.iter().copied().cloned().collect_vec(), Method::default());
        let predicted = shapes.iter().map(|&shape| Some((shape, model.estimate(&shape.applied_to(setting))?)));
        let measured = spread(&group, MAX_DOTS).filter_map(|run| Some((Shape::of(&run.setting), run.runtime_seconds?)));
        Some(Self {
            setting,
            predicted: predicted.collect::<Option<_>>()?,
            measured: measured.collect(),
            efficient: best(&model, setting, &shapes, Goal::Efficient)?,
        })
    }

    fn card(&self, index: usize) -> Markup {
        let [(fewest, base), .., (most, at_most)] = self.predicted[..] else { return html! {} };
        let point = |shape: Shape, seconds: f64| (shape.cores() as f64, base.value / seconds);
        let along = |part: fn(&Estimate) -> f64| self.predicted.iter().map(move |(shape, e)| point(*shape, part(e)));
        let ideal = [(fewest.cores() as f64, 1.0), (most.cores() as f64, most.cores() as f64 / fewest.cores() as f64)];
        let measured = self.measured.iter().map(|&(shape, seconds)| point(shape, seconds));
        let all = along(|estimate| estimate.value).chain(ideal).chain(measured.clone());
        let chart = Chart {
            x: Axis::doublings("Cores", all.clone().map(|(cores, _)| cores), |cores| count(cores as usize)),
            y: Axis::doublings("Speed-up", all.map(|(_, times)| times), |times| format!("{times}×")),
        };
        let marks = html! {
            (chart.area("band", along(|estimate| estimate.low).chain(along(|estimate| estimate.high).rev())))
            (chart.line("ideal", ideal))
            (chart.line("curve", along(|estimate| estimate.value)))
            @for (point, (_, seconds)) in measured.zip(&self.measured) {
                (chart.dot("measured", point, &duration::format(*seconds)))
            }
        };
        let finding = html! {
            "Predicted: " (duration::format(base.value)) " on " (cores(fewest))
            " and " (duration::format(at_most.value)) " on " (cores(most))
            ". simsize would choose " b { (cores(self.efficient)) } ", the fastest that uses its cores well."
        };
        let legend = [("curve", "predicted"), ("band", "95% interval"), ("measured", "measured"), ("ideal", "perfect")];
        let parameters = Setting { cpus: None, ranks: None, ..self.setting.clone() };
        let body = html! { (chart.draw(marks, &legend)) p.setting { (harmless(&units::setting(&parameters))) } };
        card(&format!("speed-up-{}", index + 1), "Speed-up with more cores", finding, body)
    }
}

fn cores(shape: Shape) -> String {
    format!("{} core{}", count(shape.cores() as usize), if shape.cores() == 1 { "" } else { "s" })
}
