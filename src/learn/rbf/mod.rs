//! Radial basis function networks. A genetic search shapes the hidden layer, and recursive least squares weighs it.

mod evolution;

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, Zip};

use super::{Dataset, FitError, Learner, Model, Regressor, seeded};

/// An older row counts this much as the next.
const FORGETTING: f64 = 0.9995;
/// The variance that each weight starts with. Wide units overlap, and without a bound their weights would cancel wildly.
const PRIOR_VARIANCE: f64 = 1e4;

/// One Gaussian unit.
#[derive(Debug, Clone)]
struct Unit {
    centre: Array1<f64>,
    width: f64,
}

impl Unit {
    fn output(&self, row: ArrayView1<f64>) -> f64 {
        let squared = Zip::from(row).and(&self.centre).fold(0.0, |sum, x, centre| sum + (x - centre).powi(2));
        (-0.5 * squared / (self.width * self.width)).exp()
    }
}

#[derive(Debug, Clone)]
struct Network {
    units: Vec<Unit>,
    /// One for each unit, and then the bias.
    weights: Array1<f64>,
}

impl Network {
    fn hidden(&self, row: ArrayView1<f64>) -> Array1<f64> {
        self.units.iter().map(|unit| unit.output(row)).chain([1.0]).collect()
    }

    /// Weighs these units by recursive least squares, from the first row to the last.
    fn weighed(units: Vec<Unit>, data: &Dataset) -> Self {
        let mut covariance = Array2::<f64>::eye(units.len() + 1) * PRIOR_VARIANCE;
        let mut network = Self { weights: Array1::zeros(units.len() + 1), units };
        for (row, &target) in data.x().rows().into_iter().zip(data.y()) {
            let hidden = network.hidden(row);
            let direction = covariance.dot(&hidden);
            let scale = FORGETTING + hidden.dot(&direction);
            network.weights.scaled_add((target - hidden.dot(&network.weights)) / scale, &direction);
            Zip::from(covariance.rows_mut()).and(&direction).for_each(|mut line, &own| {
                line.zip_mut_with(&direction, |cell, &other| *cell = (*cell - own * other / scale) / FORGETTING);
            });
        }
        network
    }
}

impl Regressor for Network {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.hidden(row).dot(&self.weights)
    }
}

/// The hybrid hierarchical genetic algorithm, for columns that lie between about 0 and 1.
#[derive(Debug, Clone, Copy)]
pub struct EvolvedRbf {
    /// The most hidden units.
    pub units: usize,
    /// The networks in each generation.
    pub population: usize,
    /// How many generations.
    pub generations: usize,
    /// The most rows that a network is judged on during the search. The winner is weighed on all.
    pub search_rows: usize,
}

impl Learner for EvolvedRbf {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let units = evolution::fittest(self, &data.at_most(self.search_rows, seed)?, &mut seeded(seed));
        let network = Network::weighed(units, data);
        if network.weights.iter().all(|weight| weight.is_finite()) {
            Ok(Arc::new(network))
        } else {
            Err(FitError::NotFinite)
        }
    }
}
