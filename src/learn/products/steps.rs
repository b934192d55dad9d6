//! The staircase in one term.
//!
//! Amounts often grow in steps: tables double, grids are padded, and a cutoff takes in one more shell of a lattice.
//! The steps lie along a product of columns, at a slant that trees cannot follow and too closely for neighbours in
//! all the columns to show. So residuals are smoothed along that one product.

use itertools::Itertools;
use ndarray::{Array1, ArrayView1, ArrayView2};

use super::Formula;

/// With fewer rows no step can be told from noise.
const MIN_ROWS: usize = 48;

/// The rows on each side that a smoothed value draws on.
const REACH: usize = 4;

/// The smoothing's width, in usual gaps between rows.
const WIDTH: f64 = 2.5;

/// The weight of there being no step, as a share of a usual row's.
const DOUBT: f64 = 0.15;

/// Columns, each with its power.
type Product = Vec<(usize, f64)>;

#[derive(Debug, Clone, Copy)]
struct Point {
    place: f64,
    /// The term's share of the sum, which scales its steps.
    share: f64,
    residual: f64,
    row: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Steps {
    term: usize,
    product: Product,
    /// In order of place.
    points: Vec<Point>,
    width: f64,
    doubt: f64,
}

impl Steps {
    /// The steps that best explain these residuals, if any do, with the rise that the other rows give for each row.
    pub(super) fn find(formula: &Formula, x: ArrayView2<f64>, residuals: &Array1<f64>) -> Option<(Self, Array1<f64>)> {
        if x.nrows() < MIN_ROWS {
            return None;
        }
        let parts = x.rows().into_iter().map(|row| formula.parts(row)).collect_vec();
        let logarithms = x.mapv(logarithm);
        let attempt = |term: usize, product: Product| {
            let points = parts.iter().zip(residuals).enumerate().map(|(row, (parts, &residual))| {
                let place = product.iter().map(|&(column, power)| power * logarithms[[row, column]]).sum();
                Point { place, share: share(parts, term), residual, row }
            });
            let steps = Self::new(term, product.clone(), points.collect());
            let rises = steps.held_out();
            ((residuals - &rises).mapv(f64::abs).sum(), steps, rises)
        };
        let weight =
            |term: usize| formula.terms[term].0.length() * parts.iter().map(|parts| share(parts, term)).sum::<f64>();
        let term = (1..formula.terms.len()).max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
        let powers = formula.terms[term].0.0.iter().map(|&power| f64::from(power));
        let whole = powers.enumerate().filter(|&(_, power)| power != 0.0).collect_vec();
        let products = whole.iter().copied().take(6).combinations(2).chain([whole.clone()]);
        let mut best = products.map(|product| attempt(term, product)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        // The whole powers of a term only approximate the slant of its steps.
        for factor in [0.8, 1.25, 0.9, 1.1, 0.95, 1.05, 0.975, 1.025] {
            let mut product = best.1.product.clone();
            product.first_mut()?.1 *= factor;
            best = std::cmp::min_by(best, attempt(term, product), |a, b| a.0.total_cmp(&b.0));
        }
        // The best of many smoothings gains about this much from noise alone.
        let needed = 1.0 - 1.0 / (x.nrows() as f64).sqrt();
        (best.0 < needed * residuals.mapv(f64::abs).sum()).then_some((best.1, best.2))
    }

    fn new(term: usize, product: Product, mut points: Vec<Point>) -> Self {
        points.sort_unstable_by(|a, b| a.place.total_cmp(&b.place));
        let rows = points.len();
        let gap = (points[3 * rows / 4].place - points[rows / 4].place) / (rows / 2) as f64;
        let doubt = DOUBT * points.iter().map(|point| point.share.powi(2)).sum::<f64>() / rows as f64;
        Self { term, product, points, width: (WIDTH * gap).max(1e-9), doubt: doubt.max(1e-12) }
    }

    fn held_out(&self) -> Array1<f64> {
        let mut rises = Array1::zeros(self.points.len());
        for (n, point) in self.points.iter().enumerate() {
            rises[point.row] = point.share * self.smoothed(point.place, n, n + 1);
        }
        rises
    }

    /// What the steps add to the logarithm of the sum of these parts.
    pub(super) fn rise(&self, row: ArrayView1<f64>, parts: &Array1<f64>) -> f64 {
        let place = self.product.iter().map(|&(column, power)| power * logarithm(row[column])).sum();
        let n = self.points.partition_point(|point| point.place < place);
        share(parts, self.term) * self.smoothed(place, n, n)
    }

    /// The residual for each unit of share at a place, from the points before `before` and from `after` on.
    fn smoothed(&self, place: f64, before: usize, after: usize) -> f64 {
        let near = self.points[..before].iter().rev().take(REACH).chain(self.points[after..].iter().take(REACH));
        let (sum, total) = near.fold((0.0, self.doubt), |(sum, total), point| {
            let weight = point.share / (1.0 + ((point.place - place) / self.width).powi(2)).powi(2);
            (sum + weight * point.residual, total + weight * point.share)
        });
        sum / total
    }
}

fn logarithm(value: f64) -> f64 {
    value.max(f64::MIN_POSITIVE).ln()
}

fn share(parts: &Array1<f64>, term: usize) -> f64 {
    parts[term].abs() / parts.iter().map(|part| part.abs()).sum::<f64>().max(f64::MIN_POSITIVE)
}
