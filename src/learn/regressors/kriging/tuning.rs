//! Finds the kernel under which the targets are most likely.

use itertools::{Itertools, izip};
use ndarray::{ArrayView1, s};
use rand::seq::SliceRandom;

use super::kernel::Kernel;
use super::rows::Rows;
use crate::learn::{Dataset, FitError, seeded};

const STEPS: usize = 25;
/// A step costs the cube of the rows that it sees together, so it sees a few blocks of them apart.
const BLOCK_ROWS: usize = 256;
const MAX_BLOCKS: usize = 3;
/// A column is a code when it has up to this many values, each in several rows. With two, it is one already.
const MAX_CODES: usize = 16;
const ROWS_PER_CODE: usize = 6;

/// Climbs the posterior by resilient steps: each knob moves by a stride of its own, which grows while its slope
/// keeps its sign. That needs no line search, and no knob has to share a scale with another.
pub(super) fn tune(data: &Dataset, importances: ArrayView1<f64>, seed: u64) -> Result<Kernel, FitError> {
    let (is_code, blocks) = (codes(data), blocks(data, seed)?);
    let priors = Kernel::priors(importances);
    let mut knobs = priors.iter().map(|prior| prior.mean).collect_vec();
    let mut strides = priors.iter().map(|prior| prior.deviation / 5.0).collect_vec();
    let mut last_slopes = vec![0.0; knobs.len()];
    for _ in 0..STEPS {
        let mut slopes =
            izip!(&priors, &knobs).map(|(prior, knob)| (prior.mean - knob) / prior.deviation.powi(2)).collect_vec();
        for block in &blocks {
            add_likelihood_gradient(&mut slopes, Kernel::new(&knobs, &is_code), block)?;
        }
        for (knob, stride, last, slope) in izip!(&mut knobs, &mut strides, &mut last_slopes, slopes) {
            if slope * *last < 0.0 {
                (*stride, *last) = (*stride / 2.0, 0.0);
            } else if slope != 0.0 {
                *stride = if *last == 0.0 { *stride } else { (*stride * 1.2).min(1.0) };
                (*knob, *last) = (*knob + stride.copysign(slope), slope);
            }
        }
    }
    Ok(Kernel::new(&knobs, &is_code))
}

fn codes(data: &Dataset) -> Vec<bool> {
    let counts = 3..=MAX_CODES.min(data.rows() / ROWS_PER_CODE);
    let x = data.x();
    x.columns()
        .into_iter()
        .map(|column| counts.contains(&column.iter().map(|x| x.to_bits()).unique().count()))
        .collect()
}

fn blocks(data: &Dataset, seed: u64) -> Result<Vec<Dataset>, FitError> {
    let mut rows = (0..data.rows()).collect_vec();
    rows.shuffle(&mut seeded(seed));
    rows.chunks(BLOCK_ROWS).take(MAX_BLOCKS).map(|block| data.select(block)).collect()
}

/// The log-likelihood's slope in the covariance matrix `K` is `(α·αᵀ - K⁻¹) / 2`, where `α = K⁻¹·y`.
fn add_likelihood_gradient(gradient: &mut [f64], kernel: Kernel, data: &Dataset) -> Result<(), FitError> {
    let rows = Rows::new(kernel, data.x());
    let mut all_pairs = Vec::new();
    let factor = rows.factor(|pairs| all_pairs.push(pairs))?;
    let (alpha, inverse) = (factor.solve(data.y()), factor.inverse());
    for (index, pairs) in all_pairs.iter().enumerate() {
        // Each pair below the diagonal stands for its mirror image too.
        let mut weights = &alpha.slice(s![..=index]) * alpha[index] - inverse.slice(s![index, ..=index]);
        weights[index] /= 2.0;
        let (row, others) = rows.up_to(index);
        rows.kernel.add_gradient(gradient, (row, others, pairs), (weights.view(), weights[index]));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use linfa_linalg::eigh::EigValsh;
    use ndarray::{Array1, Array2, array};
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences_of_the_likelihood() {
        let mut random = seeded(1);
        let x = Array2::from_shape_simple_fn((12, 2), || f64::from(random.random_range(-2..5)));
        let data = Dataset::new(x, Array1::from_shape_simple_fn(12, || random.random_range(-1.0..1.0))).unwrap();
        let knobs = Kernel::priors(array![0.5, 0.5].view())
            .iter()
            .map(|prior| prior.mean + random.random_range(-0.3..0.3))
            .collect_vec();
        let likelihood = |knob: usize, shift: f64| {
            let mut knobs = knobs.clone();
            knobs[knob] += shift;
            let factor = Rows::new(Kernel::new(&knobs, &[true, false]), data.x()).factor(drop).unwrap();
            (factor.inverse().eigvalsh().unwrap().mapv(f64::ln).sum() - data.y().dot(&factor.solve(data.y()))) / 2.0
        };
        let mut gradient = vec![0.0; knobs.len()];
        add_likelihood_gradient(&mut gradient, Kernel::new(&knobs, &[true, false]), &data).unwrap();
        for (knob, slope) in gradient.into_iter().enumerate() {
            let expected = (likelihood(knob, 1e-4) - likelihood(knob, -1e-4)) / 2e-4;
            assert!((slope - expected).abs() < 1e-4, "knob {knob}: {slope} against {expected}");
        }
    }
}
