//! Deep embedded clustering: an autoencoder, k-means in its code, and then both sharpened together.

use itertools::Itertools;
use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_clustering::KMeans;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::Rng;

use super::adam::Adam;
use super::network::{Activation, Architecture, Network, squared_error};
use super::{FitError, seeded};

const HIDDEN: [usize; 1] = [16];
const CODE: usize = 4;
/// These fix the cost of a fit, whatever the number of rows.
const BATCH: usize = 128;
const K_MEANS_ROWS: usize = 2000;
const PRETRAINING: (usize, f64) = (600, 0.01);
const REFINING: (usize, f64) = (100, 0.001);

/// Centres in a learnt code.
#[derive(Debug, Clone)]
pub struct Clusters {
    encoder: Network,
    centres: Array2<f64>,
}

impl Clusters {
    /// Finds `count` clusters among rows of standardised columns, of which at least that many must differ.
    pub fn fit(x: ArrayView2<f64>, count: usize, seed: u64) -> Result<Self, FitError> {
        let rng = &mut seeded(seed);
        let encoder = Architecture::new(x.ncols(), &HIDDEN, CODE, Activation::Tanh);
        let mut weights = pretrained(&encoder, x, rng)?;
        let mut centres =
            k_means(encoder.network(&weights).outputs(sample(x, K_MEANS_ROWS, rng).view()).view(), count)?;

        let (mut for_weights, mut for_centres) = (Adam::new(weights.len()), Adam::new(centres.len()));
        for _ in 0..REFINING.0 {
            let mut pull = Array2::zeros(centres.raw_dim());
            let (_, gradient, _) = encoder.pull_back(&weights, sample(x, BATCH, rng).view(), |codes| {
                let (loss, by_codes);
                (loss, by_codes, pull) = divergence(codes, &centres, &sharpened(&memberships(codes, &centres)));
                (loss, by_codes)
            });
            for_weights.step(&mut weights, &gradient, REFINING.1);
            let mut flat = Array1::from_iter(centres.iter().copied());
            for_centres.step(&mut flat, &pull.into_iter().collect(), REFINING.1);
            centres.iter_mut().zip(flat).for_each(|(centre, moved)| *centre = moved);
        }
        Ok(Self { encoder: encoder.network(&weights), centres })
    }

    /// The cluster of each row.
    pub fn assign(&self, x: ArrayView2<f64>) -> Vec<usize> {
        nearest(self.encoder.outputs(x).view(), &self.centres)
    }
}

/// The centres that k-means finds, the best of several starts, which are always the same.
pub fn k_means(x: ArrayView2<f64>, count: usize) -> Result<Array2<f64>, FitError> {
    let fitted = KMeans::params(count).n_runs(5).max_n_iterations(50).fit(&DatasetBase::from(x));
    Ok(fitted.map_err(FitError::solver)?.centroids().clone())
}

/// For each row, the position of the nearest centre.
pub fn nearest(x: ArrayView2<f64>, centres: &Array2<f64>) -> Vec<usize> {
    let closest = |row: ArrayView1<f64>| row.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    squared_distances(x, centres).rows().into_iter().map(closest).collect()
}

fn sample(x: ArrayView2<f64>, rows: usize, rng: &mut impl Rng) -> Array2<f64> {
    x.select(Axis(0), &rand::seq::index::sample(rng, x.nrows(), rows.min(x.nrows())).into_vec())
}

/// The encoder's weights, once a decoder can rebuild the rows from its code.
fn pretrained(encoder: &Architecture, x: ArrayView2<f64>, rng: &mut impl Rng) -> Result<Array1<f64>, FitError> {
    let decoder = Architecture::new(CODE, &HIDDEN, x.ncols(), Activation::Tanh);
    let (mut encoding, mut decoding) = (encoder.initial_weights(rng), decoder.initial_weights(rng));
    let (mut for_encoding, mut for_decoding) = (Adam::new(encoding.len()), Adam::new(decoding.len()));
    for _ in 0..PRETRAINING.0 {
        let batch = sample(x, BATCH, rng);
        let (_, gradient, _) = encoder.pull_back(&encoding, batch.view(), |codes| {
            let (loss, gradient, by_codes) =
                decoder.pull_back(&decoding, codes.view(), |out| squared_error(out, batch.view()));
            for_decoding.step(&mut decoding, &gradient, PRETRAINING.1);
            (loss, by_codes)
        });
        for_encoding.step(&mut encoding, &gradient, PRETRAINING.1);
    }
    if encoding.iter().all(|weight| weight.is_finite()) { Ok(encoding) } else { Err(FitError::NotFinite) }
}

fn squared_distances(x: ArrayView2<f64>, centres: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((x.nrows(), centres.nrows()), |(row, centre)| {
        x.row(row).iter().zip(centres.row(centre)).map(|(a, b)| (a - b).powi(2)).sum()
    })
}

fn kernel(codes: &Array2<f64>, centres: &Array2<f64>) -> Array2<f64> {
    (1.0 + squared_distances(codes.view(), centres)).recip()
}

fn in_shares(amounts: Array2<f64>) -> Array2<f64> {
    &amounts / &amounts.sum_axis(Axis(1)).insert_axis(Axis(1))
}

/// How much each code belongs to each centre, by Student's t.
fn memberships(codes: &Array2<f64>, centres: &Array2<f64>) -> Array2<f64> {
    in_shares(kernel(codes, centres))
}

/// The memberships to aim at: more confident, and not in favour of large clusters.
fn sharpened(memberships: &Array2<f64>) -> Array2<f64> {
    in_shares(memberships.pow2() / memberships.sum_axis(Axis(0)))
}

/// The mean Kullback-Leibler divergence from `aim`, and its gradients by the codes and by the centres.
fn divergence(codes: &Array2<f64>, centres: &Array2<f64>, aim: &Array2<f64>) -> (f64, Array2<f64>, Array2<f64>) {
    let (shares, rows) = (memberships(codes, centres), codes.nrows() as f64);
    let pulls = 2.0 * kernel(codes, centres) * (aim - &shares) / rows;
    let by_codes = codes * &pulls.sum_axis(Axis(1)).insert_axis(Axis(1)) - pulls.dot(centres);
    let by_centres = centres * &pulls.sum_axis(Axis(0)).insert_axis(Axis(1)) - pulls.t().dot(codes);
    ((aim * (aim / shares).ln()).sum() / rows, by_codes, by_centres)
}

/// How alike two divisions of the same rows are: 1 for the same, and about 0 for chance.
pub fn adjusted_rand_index(a: &[usize], b: &[usize]) -> f64 {
    let pairs = |count: usize| (count * count.saturating_sub(1)) as f64;
    let [in_a, in_b] = [a, b].map(|labels| labels.iter().counts().into_values().map(pairs).sum::<f64>());
    let in_both: f64 = a.iter().zip(b).counts().into_values().map(pairs).sum();
    let by_chance = in_a * in_b / pairs(a.len());
    Some((in_both - by_chance) / (in_a.midpoint(in_b) - by_chance)).filter(|index| index.is_finite()).unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_divergences_gradients_match_finite_differences() {
        let mut rng = seeded(0);
        let mut random = |rows| Array2::from_shape_simple_fn((rows, 2), || rng.random_range(-1.0..1.0));
        let (codes, centres) = (random(5), random(3));
        let aim = sharpened(&memberships(&codes, &centres));
        let (loss, by_codes, by_centres) = divergence(&codes, &centres, &aim);
        let nudged = |matrix: &Array2<f64>, at| {
            let mut matrix = matrix.clone();
            matrix[at] += 1e-7;
            matrix
        };
        for at in [[0, 0], [1, 1], [2, 0]] {
            assert!(((divergence(&nudged(&codes, at), &centres, &aim).0 - loss) / 1e-7 - by_codes[at]).abs() < 1e-6);
            assert!(((divergence(&codes, &nudged(&centres, at), &aim).0 - loss) / 1e-7 - by_centres[at]).abs() < 1e-6);
        }
    }

    #[test]
    fn the_rand_index_ignores_names_and_discounts_chance() {
        assert_eq!(adjusted_rand_index(&[0, 0, 1, 1], &[5, 5, 2, 2]), 1.0);
        assert!((adjusted_rand_index(&[0, 0, 1, 2], &[0, 0, 1, 1]) - 4.0 / 7.0).abs() < 1e-12);
    }
}
