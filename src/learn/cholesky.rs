//! Solves large positive definite systems.
//!
//! The work is done in matrix products, which at a thousand rows is many times faster than going row by row.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut2, s};

use super::FitError;

/// `L⁻¹` for the lower triangular `L` with `L·Lᵀ = A`.
#[derive(Debug, Clone)]
pub struct InverseFactor(Array2<f64>);

impl InverseFactor {
    /// Factors a square, positive definite `A`, of which only the lower triangle is read.
    pub fn of(mut matrix: Array2<f64>) -> Result<Self, FitError> {
        invert_factor(matrix.view_mut())?;
        Ok(Self(matrix))
    }

    /// `A⁻¹·vector`.
    pub fn solve(&self, vector: ArrayView1<f64>) -> Array1<f64> {
        let mut solution = Array1::zeros(vector.len());
        for row in self.0.rows() {
            solution.scaled_add(row.dot(&vector), &row);
        }
        solution
    }

    /// `vectorᵀ·A⁻¹·vector`.
    pub fn quadratic_form(&self, vector: ArrayView1<f64>) -> f64 {
        self.0.rows().into_iter().map(|row| row.dot(&vector).powi(2)).sum()
    }

    /// The natural logarithm of the determinant of `A`.
    pub fn log_determinant(&self) -> f64 {
        -2.0 * self.0.diag().mapv(f64::ln).sum()
    }

    /// `A⁻¹`.
    pub fn inverse(&self) -> Array2<f64> {
        self.0.t().dot(&self.0)
    }

    /// The diagonal of `A⁻¹`, for far less than the whole costs.
    pub fn inverse_diagonal(&self) -> Array1<f64> {
        let mut diagonal = Array1::zeros(self.0.ncols());
        for row in self.0.rows() {
            diagonal.zip_mut_with(&row, |sum, value| *sum += value * value);
        }
        diagonal
    }
}

/// Works in place on the four quarters of the matrix, with the upper right one as scratch space.
fn invert_factor(mut matrix: ArrayViewMut2<f64>) -> Result<(), FitError> {
    let half = matrix.nrows() / 2;
    if half == 0 {
        matrix.mapv_inplace(|pivot| pivot.sqrt().recip());
        let is_definite = matrix.iter().all(|value| value.is_finite());
        return is_definite.ok_or_else(|| FitError::solver("a matrix is not positive definite"));
    }
    let (mut first, scratch, mut below, mut last) =
        matrix.multi_slice_mut((s![..half, ..half], s![..half, half..], s![half.., ..half], s![half.., half..]));
    let mut factor = scratch.reversed_axes();
    invert_factor(first.view_mut())?;
    general_mat_mul(1.0, &below, &first.t(), 0.0, &mut factor);
    general_mat_mul(-1.0, &factor, &factor.t(), 1.0, &mut last);
    invert_factor(last.view_mut())?;
    general_mat_mul(-1.0, &last, &factor.dot(&first), 0.0, &mut below);
    factor.fill(0.0);
    Ok(())
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::RngExt;

    use super::*;
    use crate::learn::seeded;

    #[test]
    fn the_inverse_undoes_the_matrix_at_every_size() {
        let mut random = seeded(0);
        for size in [1, 2, 3, 7, 40] {
            let root = Array2::from_shape_simple_fn((size, size), || random.random_range(-1.0..1.0));
            let matrix = root.dot(&root.t()) + Array2::<f64>::eye(size);
            let factor = InverseFactor::of(matrix.clone()).unwrap();
            let errors = (factor.inverse().dot(&matrix) - Array2::<f64>::eye(size))
                .into_iter()
                .chain(matrix.dot(&factor.solve(root.row(0))) - root.row(0))
                .chain(factor.inverse_diagonal() - factor.inverse().diag());
            assert!(errors.into_iter().all(|error| error.abs() < 1e-10), "{size} rows");
        }
    }

    #[test]
    fn an_indefinite_matrix_is_refused() {
        assert!(InverseFactor::of(array![[1.0, 2.0], [2.0, 1.0]]).is_err());
    }
}
