//! Turns settings into the numbers that models learn from.
//!
//! Numbers keep their own units, since some models multiply them and others take logarithms. A missing number
//! becomes the median, beside a 0/1 column that marks it. Each common category gets a 0/1 column.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use ndarray::{Array1, Array2};

use crate::data::{Setting, Value};
use crate::learn::metrics::quantile;

/// The most columns. Past it numbers come first, and then the commonest categories.
pub const MAX_COLUMNS: usize = 48;

/// The most categories of one parameter that get a column. The rest look alike.
const MAX_CATEGORIES: usize = 16;

/// Numbers are held within this of zero, so that their squares and products stay finite.
const MAX_MAGNITUDE: f64 = 1e30;

/// The part of a setting that a column comes from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// Cores a pod.
    Cpus,
    /// Pods a run.
    Ranks,
    /// The container image.
    Image,
    /// A parameter, by name.
    Parameter(String),
}

impl Source {
    /// The sources in these settings: cores, ranks, the image, and then parameters from the commonest down.
    pub fn all_in(settings: &[&Setting]) -> impl Iterator<Item = Self> {
        let mut uses: BTreeMap<&String, usize> = BTreeMap::new();
        for name in settings.iter().flat_map(|setting| setting.parameters.keys()) {
            *uses.entry(name).or_default() += 1;
        }
        let names = uses.into_iter().sorted_by_key(|&(_, uses)| Reverse(uses)).take(16 * MAX_COLUMNS);
        [Self::Cpus, Self::Ranks, Self::Image].into_iter().chain(names.map(|(name, _)| Self::Parameter(name.clone())))
    }

    /// Its value in a setting, where that is a number.
    pub fn number(&self, setting: &Setting) -> Option<f64> {
        let number = match self {
            Self::Cpus => setting.cpus,
            Self::Ranks => Some(f64::from(setting.ranks.unwrap_or(1))),
            Self::Image => None,
            Self::Parameter(name) => match setting.parameters.get(name)? {
                Value::Number(number) => Some(*number),
                Value::Text(_) => None,
            },
        };
        number.filter(|number| !number.is_nan()).map(|number| number.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
    }

    /// Its value in a setting, where that is a category.
    pub fn text<'a>(&self, setting: &'a Setting) -> Option<&'a str> {
        match self {
            Self::Cpus | Self::Ranks => None,
            Self::Image => setting.image.as_deref(),
            Self::Parameter(name) => match setting.parameters.get(name)? {
                Value::Text(text) => Some(text),
                Value::Number(_) => None,
            },
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpus => "cpus",
            Self::Ranks => "ranks",
            Self::Image => "image",
            Self::Parameter(name) => name,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Column {
    Number { median: f64 },
    Missing,
    Category(String),
}

/// The columns that tell a set of settings apart. What never varies gets none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Encoder {
    columns: Vec<(Source, Column)>,
}

impl Encoder {
    /// Chooses the columns for these settings, the oldest first.
    pub fn fit(settings: &[&Setting]) -> Self {
        let ranked = Source::all_in(settings)
            .flat_map(|source| {
                let columns = columns_of(&source, settings);
                columns.into_iter().map(move |(support, column)| (support, (source.clone(), column)))
            })
            .sorted_by_key(|&(support, _)| Reverse(support));
        Self { columns: ranked.map(|(_, column)| column).take(MAX_COLUMNS).collect() }
    }

    /// The number of columns. Where nothing varies there is one column of zeros, as models need at least one.
    pub fn width(&self) -> usize {
        self.columns.len().max(1)
    }

    /// Where each column comes from.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.columns.iter().map(|(source, _)| source)
    }

    /// One setting as a row of finite numbers.
    pub fn encode(&self, setting: &Setting) -> Array1<f64> {
        let values = self.columns.iter().map(|(source, column)| match column {
            Column::Number { median } => source.number(setting).unwrap_or(*median),
            Column::Missing => f64::from(source.number(setting).is_none()),
            Column::Category(name) => f64::from(source.text(setting) == Some(name)),
        });
        values.pad_using(1, |_| 0.0).collect()
    }

    /// A row for each setting.
    pub fn encode_all(&self, settings: &[&Setting]) -> Array2<f64> {
        let mut x = Array2::zeros((settings.len(), self.width()));
        for (mut row, setting) in x.rows_mut().into_iter().zip(settings) {
            row.assign(&self.encode(setting));
        }
        x
    }
}

/// The columns of one source, each with the number of settings that it speaks for.
fn columns_of(source: &Source, settings: &[&Setting]) -> Vec<(usize, Column)> {
    let numbers = settings.iter().filter_map(|setting| source.number(setting)).collect_vec();
    let mut columns = Vec::new();
    if let Some(median) = quantile(numbers.iter().copied(), 0.5) {
        if !numbers.iter().all_equal() {
            columns.push((settings.len() + numbers.len(), Column::Number { median }));
        }
        if numbers.len() < settings.len() {
            columns.push((numbers.len().min(settings.len() - numbers.len()), Column::Missing));
        }
    }
    let counts = settings.iter().filter_map(|setting| source.text(setting)).counts();
    let common = counts.into_iter().sorted_by_key(|&(name, count)| (Reverse(count), name)).take(MAX_CATEGORIES);
    // The newest image gets no column, so that an image never seen, or none, is taken to be like it.
    let newest = settings.iter().rev().filter(|_| *source == Source::Image).find_map(|setting| source.text(setting));
    let varying = common.filter(|&(name, count)| count < settings.len() && Some(name) != newest);
    columns.extend(varying.map(|(name, count)| (count, Column::Category(name.to_owned()))));
    columns
}
