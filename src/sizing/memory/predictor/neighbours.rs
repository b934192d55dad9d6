//! The runs most like a new one, and how much each says about it.

use itertools::Itertools;
use ndarray::{Array1, Array2};

use crate::learn::linear::solve_ridge;

/// The nearest runs, whose residuals correct a prediction.
const CLOSEST: usize = 6;

/// The runs whose errors show how hard a region is.
const NEARBY: usize = 20;

/// The variance of a residual that no neighbour shares, beside 1 for the part that they do.
const NOISE: f64 = 0.2;

/// Points in a space where distance means unlikeness, stored by coordinate so that a search vectorises.
#[derive(Debug, Clone)]
pub(super) struct Neighbours {
    coordinates: Vec<Vec<f32>>,
}

/// What surrounds one point.
pub(super) struct Surroundings {
    /// The positions of the nearest points, the nearest first.
    nearby: Vec<usize>,
    /// Kriging weights for the first few of them.
    weights: Array1<f64>,
}

impl Surroundings {
    /// The value here of something that is known at each point.
    pub(super) fn interpolate(&self, at: impl Fn(usize) -> f64) -> f64 {
        self.weights.iter().zip(&self.nearby).map(|(weight, &position)| weight * at(position)).sum()
    }

    /// The mean of something over the nearby points, the nearer counting for more.
    pub(super) fn average(&self, at: impl Fn(usize) -> f64) -> f64 {
        let weights = (3..).map(|rank| 1.0 / f64::from(rank));
        let weighted = self.nearby.iter().zip(weights.clone()).map(|(&position, weight)| weight * at(position));
        weighted.sum::<f64>() / weights.take(self.nearby.len().max(1)).sum::<f64>()
    }
}

impl Neighbours {
    pub(super) fn new(dimensions: usize) -> Self {
        Self { coordinates: vec![Vec::new(); dimensions] }
    }

    pub(super) fn push(&mut self, point: &[f32]) {
        self.coordinates.iter_mut().zip(point).for_each(|(values, &value)| values.push(value));
    }

    /// The surroundings of a point, without the stored point at `skipped`.
    pub(super) fn around(&self, point: &[f32], skipped: Option<usize>) -> Surroundings {
        let nearest = self.nearest(point, skipped);
        let closest = &nearest[..CLOSEST.min(nearest.len())];
        let mut between = Array2::eye(closest.len());
        for [(i, a), (j, b)] in closest.iter().enumerate().array_combinations() {
            between[[i, j]] = correlation(self.coordinates.iter().map(|at| (at[a.1] - at[b.1]).powi(2)).sum());
            between[[j, i]] = between[[i, j]];
        }
        let towards = closest.iter().map(|&(squared, _)| correlation(squared)).collect();
        let weights = solve_ridge(between, towards, NOISE).unwrap_or_default();
        Surroundings { nearby: nearest.into_iter().map(|(_, position)| position).collect(), weights }
    }

    /// Squared distances and positions. Of points equally near, the newest come first.
    fn nearest(&self, point: &[f32], skipped: Option<usize>) -> Vec<(f32, usize)> {
        let mut squares = vec![0.0; self.coordinates.first().map_or(0, Vec::len)];
        for (values, &own) in self.coordinates.iter().zip(point) {
            squares.iter_mut().zip(values).for_each(|(square, value)| *square += (value - own) * (value - own));
        }
        let mut nearest: Vec<(f32, usize)> = Vec::with_capacity(NEARBY + 1);
        let mut bar = f32::INFINITY;
        for (position, &square) in squares.iter().enumerate().rev() {
            if square < bar && Some(position) != skipped {
                nearest.insert(nearest.partition_point(|other| other.0 <= square), (square, position));
                nearest.truncate(NEARBY);
                bar = nearest.get(NEARBY - 1).map_or(bar, |farthest| farthest.0);
            }
        }
        nearest
    }
}

fn correlation(squared_distance: f32) -> f64 {
    f64::from(-squared_distance.sqrt()).exp()
}
