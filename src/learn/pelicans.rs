//! Pelican optimisation, with the fractional memory of its last four positions.
//!
//! As published, each move shrinks a position toward the origin, which helps only where the optimum happens to lie
//! there. So positions here are measured from the best one found, and that pull becomes a search around it.

use std::collections::VecDeque;

use ndarray::Array1;
use rand::{Rng, RngExt};

/// The reach of the first local move, as a share of the space. It falls to nothing over the hunt.
const SKIM: f64 = 0.2;

/// A search that needs no gradient.
#[derive(Debug, Clone, Copy)]
pub struct Pelicans {
    /// How many search at once.
    pub flock: usize,
    /// Each costs two evaluations a pelican.
    pub rounds: usize,
    /// The fractional order, above 0. With 1 only the latest position counts, as in the plain algorithm.
    pub order: f64,
}

struct Pelican {
    /// The latest first.
    path: VecDeque<Array1<f64>>,
    loss: f64,
}

impl Pelicans {
    /// The best position found, from `start` and from others within `reach` of it in each dimension.
    pub fn minimise(
        &self,
        start: Array1<f64>,
        reach: f64,
        loss: impl Fn(&Array1<f64>) -> f64,
        rng: &mut impl Rng,
    ) -> Array1<f64> {
        let mut best = (loss(&start), start);
        let mut flock: Vec<_> = (0..self.flock)
            .map(|_| best.1.mapv(|at| at + reach * rng.random_range(-1.0..1.0)))
            .map(|position| Pelican { loss: loss(&position), path: vec![position; 4].into() })
            .collect();
        for round in 0..self.rounds {
            let radius = SKIM * reach * (1.0 - round as f64 / self.rounds as f64).powi(2);
            for index in 0..flock.len() {
                let prey = &flock[rng.random_range(0..flock.len())];
                let (prey, prey_loss) = (&prey.path[0] - &best.1, prey.loss);
                let pelican = &mut flock[index];
                let dive = &best.1 + self.dive(pelican, &best.1, (&prey, prey_loss), rng);
                pelican.try_out(dive, &loss, &mut best);
                let skim = pelican.path[0].mapv(|at| at + radius * rng.random_range(-1.0..1.0));
                pelican.try_out(skim, &loss, &mut best);
            }
        }
        best.1
    }

    /// A move toward better prey or away from worse, measured from `origin`.
    fn dive(
        &self,
        pelican: &Pelican,
        origin: &Array1<f64>,
        (prey, prey_loss): (&Array1<f64>, f64),
        rng: &mut impl Rng,
    ) -> Array1<f64> {
        let own = &pelican.path[0] - origin;
        let intensity = f64::from(rng.random_range(1..=2));
        let direction = if prey_loss < pelican.loss { prey - intensity * own } else { own - prey };
        let remembered = self.memory().into_iter().zip(&pelican.path);
        remembered
            .fold(direction.mapv(|step| step * rng.random::<f64>()), |sum, (weight, at)| sum + weight * (at - origin))
    }

    /// The Grünwald-Letnikov weights of the last four positions.
    fn memory(&self) -> [f64; 4] {
        let mut weight = -1.0;
        [0.0, 1.0, 2.0, 3.0].map(|back| {
            weight *= (back - self.order) / (back + 1.0);
            weight
        })
    }
}

impl Pelican {
    fn try_out(&mut self, position: Array1<f64>, loss: impl Fn(&Array1<f64>) -> f64, best: &mut (f64, Array1<f64>)) {
        let loss = loss(&position);
        if loss < best.0 {
            *best = (loss, position.clone());
        }
        if loss < self.loss {
            self.path.pop_back();
            self.path.push_front(position);
            self.loss = loss;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::seeded;

    #[test]
    fn the_memory_has_the_grunwald_letnikov_weights() {
        let memory = |order| Pelicans { flock: 0, rounds: 0, order }.memory();
        assert_eq!((memory(0.5), memory(1.0)), ([0.5, 0.125, 0.0625, 0.039_062_5], [1.0, 0.0, 0.0, 0.0]));
    }

    #[test]
    fn it_makes_real_progress_where_the_optimum_is_not_at_the_origin() {
        let shift = Array1::linspace(-3.0, 4.0, 10);
        let sphere = |at: &Array1<f64>| (at - &shift).pow2().sum();
        let rastrigin =
            |at: &Array1<f64>| (at - &shift).mapv(|x| x * x + 10.0 - 10.0 * (std::f64::consts::TAU * x).cos()).sum();
        for (name, loss, share) in
            [("sphere", &sphere as &dyn Fn(&Array1<f64>) -> f64, 1e-4), ("Rastrigin", &rastrigin, 0.3)]
        {
            for (order, seed) in [(0.7, 0), (0.7, 1), (1.0, 0)] {
                let found = Pelicans { flock: 20, rounds: 100, order }.minimise(
                    Array1::zeros(10),
                    5.0,
                    loss,
                    &mut seeded(seed),
                );
                println!("{name}, order {order}: from {:.0} to {:.1e}", loss(&Array1::zeros(10)), loss(&found));
                assert!(loss(&found) < share * loss(&Array1::zeros(10)));
            }
        }
    }
}
