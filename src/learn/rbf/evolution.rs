//! The search for a hidden layer. Each unit has a control gene that switches it on, above its centre and width.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::{EvolvedRbf, Network, Unit};
use crate::learn::metrics::rmse;
use crate::learn::{Dataset, Regressor};

const WIDTHS: (f64, f64) = (0.1, 5.0);
/// The fitness is 1 / ((A + B·e^(units / (D·inputs))) · mean squared error), so a larger layer must earn its place.
const A: f64 = 0.95;
const B: f64 = 0.05;
const D: f64 = 3.0;
/// The chances of a crossover, and of each gene's mutation, for a parent of average fitness or less. For the best they halve.
const CROSSOVER: f64 = 0.9;
const MUTATION: f64 = 0.15;
const DRIFT: f64 = 0.2;

type Genes = Vec<(bool, Unit)>;

pub(super) fn fittest(search: &EvolvedRbf, data: &Dataset, rng: &mut impl Rng) -> Vec<Unit> {
    let judged = |genes: Genes| (fitness(&genes, data), genes);
    let mut population = (0..search.population).map(|_| judged(founder(search.units, data, rng))).collect_vec();
    for _ in 0..search.generations {
        population.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some(best) = population.first().cloned() else { break };
        let mean = population.iter().map(|(fitness, _)| fitness).sum::<f64>() / population.len() as f64;
        let offspring = (1..population.len()).map(|_| {
            let [mother, father] = [(); 2].map(|()| population.choose_weighted(rng, |it| it.0).unwrap_or(&best));
            let restlessness = 1.0 - 0.5 * ((mother.0 - mean) / (best.0 - mean).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            judged(child(&mother.1, &father.1, restlessness, rng))
        });
        let offspring = offspring.collect_vec();
        population = offspring.into_iter().chain([best]).collect();
    }
    population.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, genes)| expressed(genes)).unwrap_or_default()
}

fn founder(units: usize, data: &Dataset, rng: &mut impl Rng) -> Genes {
    let gene = |_| {
        let centre = data.x().row(rng.random_range(0..data.rows())).to_owned();
        (rng.random_bool(0.7), Unit { centre, width: rng.random_range(WIDTHS.0.ln()..WIDTHS.1.ln()).exp() })
    };
    (0..units).map(gene).collect()
}

fn child(mother: &Genes, father: &Genes, restlessness: f64, rng: &mut impl Rng) -> Genes {
    let cut = if rng.random_bool(CROSSOVER * restlessness) { rng.random_range(0..mother.len()) } else { mother.len() };
    let genes = mother.iter().zip(father).enumerate().map(|(position, (own, other))| {
        let (mut is_on, mut unit) = own.clone();
        if position >= cut {
            let share: f64 = rng.random();
            is_on = other.0;
            unit.centre.zip_mut_with(&other.1.centre, |own, other| *own += share * (other - *own));
            unit.width += share * (other.1.width - unit.width);
        }
        is_on ^= rng.random_bool(MUTATION * restlessness);
        if rng.random_bool(MUTATION * restlessness) {
            unit.centre.mapv_inplace(|at| at + rng.random_range(-DRIFT..DRIFT));
            unit.width = (unit.width * rng.random_range(0.5..2.0)).clamp(WIDTHS.0, WIDTHS.1);
        }
        (is_on, unit)
    });
    genes.collect()
}

fn expressed(genes: &Genes) -> Vec<Unit> {
    genes.iter().filter(|(is_on, _)| *is_on).map(|(_, unit)| unit.clone()).collect()
}

fn fitness(genes: &Genes, data: &Dataset) -> f64 {
    let network = Network::weighed(expressed(genes), data);
    let size = A + B * (network.units.len() as f64 / (D * data.columns() as f64)).exp();
    let fitness = 1.0 / (size * (rmse(data.y(), network.predict_all(data.x()).view()).powi(2) + 1e-12));
    if fitness.is_finite() { fitness } else { 0.0 }
}
