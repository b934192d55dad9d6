//! How far predictions are from the truth. Each measure of no rows is 0.

use ndarray::{ArrayView1, Zip};

fn mean_of(truth: ArrayView1<f64>, predicted: ArrayView1<f64>, loss: impl Fn(f64, f64) -> f64) -> f64 {
    Zip::from(truth).and(predicted).fold(0.0, |sum, &truth, &guess| sum + loss(truth, guess))
        / truth.len().max(1) as f64
}

/// Root mean squared error.
pub fn rmse(truth: ArrayView1<f64>, predicted: ArrayView1<f64>) -> f64 {
    mean_of(truth, predicted, |truth, guess| (truth - guess).powi(2)).sqrt()
}

/// Mean absolute error.
pub fn mae(truth: ArrayView1<f64>, predicted: ArrayView1<f64>) -> f64 {
    mean_of(truth, predicted, |truth, guess| (truth - guess).abs())
}

/// Mean relative error, as a share of true values, none of which may be 0.
pub fn mre(truth: ArrayView1<f64>, predicted: ArrayView1<f64>) -> f64 {
    mean_of(truth, predicted, |truth, guess| ((truth - guess) / truth).abs())
}

/// The value that `share` of the values lie at or below, interpolated between neighbours. `None` for no values.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let position = share.clamp(0.0, 1.0) * values.len().checked_sub(1)? as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let next = above.iter().copied().reduce(f64::min).unwrap_or(below);
    Some(below + position.fract() * (next - below))
}
