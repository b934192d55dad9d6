//! One product of columns, and the powers that each column may take in it.

use std::ops::RangeInclusive;

use ndarray::{ArrayView1, ArrayView2};

/// The power of each column. A switch takes 1 for "only when on" and -1 for "only when off".
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Term(pub Vec<i8>);

impl Term {
    /// The term with one column's power replaced.
    pub(super) fn with(&self, column: usize, power: i8) -> Self {
        let mut changed = self.clone();
        changed.0[column] = power;
        changed
    }

    /// How much there is to say about it.
    pub(super) fn length(&self) -> f64 {
        self.0.iter().copied().map(Self::length_of).sum()
    }

    /// A plain factor is likelier than a square, a cube or a divisor, and those than a squared divisor.
    pub(super) fn length_of(power: i8) -> f64 {
        match power {
            0 => 0.0,
            1 => 1.0,
            -1 | 2 | 3 => 1.5,
            _ => 3.0,
        }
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
                least if least > 0.0 => (Domain::Positive { least: least / unit / 2.0 }, unit),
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

    /// Whether a term, which may have been found for other rows, can be made from these columns.
    pub(super) fn allows(&self, term: &Term) -> bool {
        let allowed = |(column, power): (usize, &i8)| self.powers(column).contains(power);
        term.0.len() == self.0.len() && term.0.iter().enumerate().all(allowed)
    }

    /// The powers that a column may take.
    pub(super) fn powers(&self, column: usize) -> RangeInclusive<i8> {
        match self.0[column].0 {
            Domain::Switch => -1..=1,
            Domain::Positive { .. } => -2..=3,
            Domain::NonNegative => 0..=3,
            Domain::Signed => 0..=2,
        }
    }

    /// A column's value to a power.
    pub(super) fn factor(&self, column: usize, power: i8, value: f64) -> f64 {
        match self.0[column] {
            (Domain::Switch, _) if power < 0 => 1.0 - value,
            (Domain::Positive { least }, unit) if power < 0 => (value / unit).max(least).powi(power.into()),
            (_, unit) => (value / unit).powi(power.into()),
        }
    }

    pub(super) fn evaluate(&self, term: &Term, row: ArrayView1<f64>) -> f64 {
        let used = term.0.iter().enumerate().filter(|&(_, &power)| power != 0);
        used.map(|(column, &power)| self.factor(column, power, row[column])).product()
    }
}
