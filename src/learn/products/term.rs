//! One product of columns, and the powers that each column may take in it.

use std::ops::RangeInclusive;

use ndarray::{ArrayView1, ArrayView2};

/// For each column, twice its power. A switch takes 2 for "only when on" and -2 for "only when off".
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Term(pub Vec<i8>);

impl Term {
    /// The term with one column's power replaced.
    pub(super) fn with(&self, column: usize, halves: i8) -> Self {
        let mut changed = self.clone();
        changed.0[column] = halves;
        changed
    }

    /// How much there is to say about it: plain powers are likelier than roots, cubes and divisors.
    pub(super) fn length(&self) -> f64 {
        let length = |halves: i8| match halves {
            0 => 0.0,
            2 => 1.0,
            -2 | 4 | 6 => 1.5,
            _ => 2.5,
        };
        self.0.iter().copied().map(length).sum()
    }
}

/// What a column's values allow.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Domain {
    Switch,
    /// Values below `least` are raised to it when they divide.
    Positive {
        least: f64,
    },
    NonNegative,
    Signed,
}

/// The columns as factors, each in units of its mean size so that products stay near 1.
#[derive(Debug, Clone)]
pub(super) struct Factors(Vec<(Domain, f64)>);

impl Factors {
    pub(super) fn fit(x: ArrayView2<f64>) -> Self {
        let factors = x.columns().into_iter().map(|column| {
            let unit = column.mapv(f64::abs).mean().unwrap_or(1.0).max(f64::MIN_POSITIVE);
            match column.fold(f64::MAX, |least, &value| least.min(value)) {
                _ if column.iter().all(|&value| value == 0.0 || value == 1.0) => (Domain::Switch, 1.0),
                least if least > 0.0 => (Domain::Positive { least: least / unit / 16.0 }, unit),
                0.0 => (Domain::NonNegative, unit),
                _ => (Domain::Signed, unit),
            }
        });
        Self(factors.collect())
    }

    /// The term that is always 1.
    pub(super) fn constant(&self) -> Term {
        Term(vec![0; self.0.len()])
    }

    /// The doubled powers that a column may take.
    pub(super) fn powers(&self, column: usize) -> impl Iterator<Item = i8> {
        let (range, step): (RangeInclusive<i8>, _) = match self.0[column].0 {
            Domain::Switch => (-2..=2, 2),
            Domain::Positive { .. } => (-4..=6, 1),
            Domain::NonNegative => (0..=6, 1),
            Domain::Signed => (0..=4, 2),
        };
        range.step_by(step)
    }

    /// A column's value to a power.
    pub(super) fn factor(&self, column: usize, halves: i8, value: f64) -> f64 {
        let (domain, unit) = self.0[column];
        let base = match domain {
            Domain::Switch if halves < 0 => return 1.0 - value,
            Domain::Positive { least } if halves < 0 => (value / unit).max(least),
            _ => value / unit,
        };
        let halves = i32::from(halves);
        if halves % 2 == 0 { base.powi(halves / 2) } else { base.max(0.0).sqrt().powi(halves) }
    }

    pub(super) fn evaluate(&self, term: &Term, row: ArrayView1<f64>) -> f64 {
        let used = term.0.iter().enumerate().filter(|&(_, &halves)| halves != 0);
        used.map(|(column, &halves)| self.factor(column, halves, row[column])).product()
    }
}
