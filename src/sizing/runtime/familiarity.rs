//! How far a setting lies outside those seen. Errors on the runs seen say nothing of what happens out there.

use std::collections::{BTreeMap, BTreeSet};

use crate::data::{Setting, Value};

/// How far the exponent of an input may be off beyond its range, however wide that is.
const EXPONENT_DOUBT: f64 = 0.12;
/// An exponent that was learnt over a narrow range is this much more doubtful, divided by the range's logarithm.
const NARROW_RANGE_DOUBT: f64 = 0.1;
/// How far a category that was never seen may differ from the others.
const NEW_CATEGORY_DEVIATION: f64 = 0.5;

/// The values that each input has had.
#[derive(Debug, Clone, Default)]
pub(super) struct Familiarity {
    cpus: Option<Range>,
    ranks: Option<Range>,
    numbers: BTreeMap<String, Option<Range>>,
    categories: BTreeMap<String, BTreeSet<String>>,
}

impl Familiarity {
    pub fn of<'a>(settings: impl ExactSizeIterator<Item = &'a Setting>) -> Self {
        let (mut seen, count) = (Self::default(), settings.len());
        for setting in settings {
            setting.cpus.into_iter().for_each(|cpus| Range::widen(&mut seen.cpus, cpus));
            Range::widen(&mut seen.ranks, ranks(setting));
            for (name, value) in &setting.parameters {
                match value {
                    Value::Number(number) => Range::widen(seen.numbers.entry(name.clone()).or_default(), *number),
                    Value::Text(text) => _ = seen.categories.entry(name.clone()).or_default().insert(text.clone()),
                }
            }
        }
        // Where most runs have a value of their own, such as a file's name, a new one is nothing new.
        seen.categories.retain(|_, values| values.len() <= count.div_ceil(2));
        seen
    }

    /// The variance that being unfamiliar adds to the logarithm of the setting's runtime.
    pub fn variance(&self, setting: &Setting) -> f64 {
        let parameters = setting.parameters.iter().map(|(name, value)| match value {
            Value::Number(number) => Some(self.numbers.get(name)?.as_ref()?.deviation(*number)),
            Value::Text(text) => (!self.categories.get(name)?.contains(text)).then_some(NEW_CATEGORY_DEVIATION),
        });
        let shape = [self.cpus.zip(setting.cpus), self.ranks.zip(Some(ranks(setting)))];
        let shape = shape.into_iter().flatten().map(|(range, value)| range.deviation(value));
        parameters.flatten().chain(shape).map(|deviation| deviation * deviation).sum()
    }
}

fn ranks(setting: &Setting) -> f64 {
    f64::from(setting.ranks.unwrap_or(1))
}

#[derive(Debug, Clone, Copy)]
struct Range {
    least: f64,
    most: f64,
}

impl Range {
    fn widen(range: &mut Option<Self>, value: f64) {
        let Self { least, most } = range.unwrap_or(Self { least: value, most: value });
        *range = Some(Self { least: least.min(value), most: most.max(value) });
    }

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
