//! Charts as inline SVG. Colours and strokes come from the style sheet, by class.

use itertools::Itertools;
use maud::{Markup, html};

use super::axis::Axis;

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 290.0;
const LEFT: f64 = 72.0;
const RIGHT: f64 = WIDTH - 28.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 44.0;

/// A point in the units of the axes.
pub type Point = (f64, f64);

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
}

impl Chart {
    /// The axes around `marks`, with a legend of classes and their meanings below.
    pub fn draw(&self, marks: Markup, legend: &[(&str, &str)]) -> Markup {
        let label = format!("{} against {}", self.y.title, self.x.title);
        html! {
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(label) {
                @for (value, label) in &self.x.ticks {
                    @let (x, _) = self.place((*value, self.y.low));
                    line.grid x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM) {}
                    text x=(x) y=(BOTTOM + 17.0) text-anchor="middle" { (label) }
                }
                @for (value, label) in &self.y.ticks {
                    @let (_, y) = self.place((self.x.low, *value));
                    line.grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
                    text x=(LEFT - 7.0) y=(y) dy="4" text-anchor="end" { (label) }
                }
                text.title x=(LEFT.midpoint(RIGHT)) y=(HEIGHT - 6.0) text-anchor="middle" { (self.x.title) }
                text.title transform="rotate(-90)" x=(-TOP.midpoint(BOTTOM)) y="12" text-anchor="middle" {
                    (self.y.title)
                }
                (marks)
            }
            (self::legend(legend))
        }
    }

    pub fn line(&self, class: &str, points: impl IntoIterator<Item = Point>) -> Markup {
        html! { polyline class=(class) points=(self.path(points)) {} }
    }

    pub fn area(&self, class: &str, outline: impl IntoIterator<Item = Point>) -> Markup {
        html! { polygon class=(class) points=(self.path(outline)) {} }
    }

    /// `note` shows under the pointer.
    pub fn dot(&self, class: &str, point: Point, note: &str) -> Markup {
        let (x, y) = self.place(point);
        html! { circle class=(class) cx=(x) cy=(y) r="2.6" { title { (note) } } }
    }

    fn path(&self, points: impl IntoIterator<Item = Point>) -> String {
        points.into_iter().map(|point| self.place(point)).map(|(x, y)| format!("{x},{y}")).join(" ")
    }

    fn place(&self, (x, y): Point) -> Point {
        let between = |start: f64, end: f64, fraction: f64| ((start + (end - start) * fraction) * 10.0).round() / 10.0;
        (between(LEFT, RIGHT, self.x.fraction(x)), between(BOTTOM, TOP, self.y.fraction(y)))
    }
}

/// A swatch for each class, with its meaning.
pub fn legend(entries: &[(&str, &str)]) -> Markup {
    html! { ul.legend { @for (class, meaning) in entries { li { i class=(class) {} (meaning) } } } }
}
