//! How far a setting lies outside those seen. Errors on the runs seen say nothing of what happens out there.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::data::Setting;
use crate::sizing::features::Source;

/// How far the exponent of an input may be off beyond its range, however wide that is.
const EXPONENT_DOUBT: f64 = 0.12;
/// An exponent that was learnt over a narrow range is this much more doubtful, divided by the range's logarithm.
const NARROW_RANGE_DOUBT: f64 = 0.1;
/// How far a category that was never seen may differ from the others.
const NEW_CATEGORY_DEVIATION: f64 = 0.5;
/// How far the runs of a new image may differ from those of the last.
const NEW_IMAGE_DEVIATION: f64 = 0.2;

/// The values that each input has had. One that the history lacks adds no doubt, as it may be what it always was.
#[derive(Debug, Clone, Default)]
pub(super) struct Familiarity {
    numbers: Vec<(Source, Range)>,
    categories: Vec<(Source, BTreeSet<String>)>,
}

impl Familiarity {
    pub fn of(settings: &[&Setting]) -> Self {
        let mut seen = Self::default();
        for source in Source::all_in(settings) {
            let numbers = settings.iter().filter_map(|setting| source.number(setting));
            let range = numbers.minmax().into_option().map(|(least, most)| Range { least, most });
            seen.numbers.extend(range.map(|range| (source.clone(), range)));
            let names: BTreeSet<_> = settings.iter().filter_map(|setting| source.text(setting)).collect();
            // Where most runs have a value of their own, such as a file's name, a new one is nothing new.
            if (1..=settings.len().div_ceil(2)).contains(&names.len()) {
                seen.categories.push((source, names.into_iter().map(str::to_owned).collect()));
            }
        }
        seen
    }

    /// The variance that being unfamiliar adds to the logarithm of the setting's runtime.
    pub fn variance(&self, setting: &Setting) -> f64 {
        let beyond = self.numbers.iter().filter_map(|(source, range)| Some(range.deviation(source.number(setting)?)));
        let new = self.categories.iter().filter_map(|(source, names)| {
            let deviation = if *source == Source::Image { NEW_IMAGE_DEVIATION } else { NEW_CATEGORY_DEVIATION };
            (!names.contains(source.text(setting)?)).then_some(deviation)
        });
        beyond.chain(new).map(|deviation| deviation * deviation).sum()
    }
}

#[derive(Debug, Clone, Copy)]
struct Range {
    least: f64,
    most: f64,
}

impl Range {
    fn deviation(self, value: f64) -> f64 {
        let beyond = self.apart(value, value.max(self.least).min(self.most));
        beyond * (EXPONENT_DOUBT + NARROW_RANGE_DOUBT / (self.apart(self.least, self.most) + NARROW_RANGE_DOUBT))
    }

    /// The logarithm of the ratio; where there is none, of how many times the range fits between the two.
    fn apart(self, a: f64, b: f64) -> f64 {
        if a > 0.0 && b > 0.0 {
            (a.ln() - b.ln()).abs()
        } else if self.least < self.most {
            ((a - b) / (self.most - self.least)).abs().ln_1p()
        } else {
            f64::from(a != b)
        }
    }
}
