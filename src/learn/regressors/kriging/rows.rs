//! Training rows under one kernel.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::kernel::{Kernel, Pairs};
use crate::learn::FitError;
use crate::learn::cholesky::InverseFactor;

#[derive(Debug, Clone)]
pub(super) struct Rows {
    pub kernel: Kernel,
    /// The rows, transposed.
    columns: Array2<f64>,
    sizes: Array1<f64>,
    /// The variance of each row's target, but for the effects of its codes.
    variances: Array1<f64>,
}

impl Rows {
    pub fn new(kernel: Kernel, x: ArrayView2<f64>) -> Self {
        let sizes = x.map_axis(Axis(1), |row| kernel.size(row));
        let variances = x.map_axis(Axis(1), |row| kernel.size(row).powi(2) + kernel.noise(row));
        Self { kernel, columns: x.t().as_standard_layout().into_owned(), sizes, variances }
    }

    /// Any row against all of these.
    pub fn pairs(&self, row: ArrayView1<f64>) -> Pairs {
        self.kernel.pairs(row, self.columns.view(), self.sizes.view())
    }

    /// One of these rows, and the rows up to and including it.
    pub fn up_to(&self, index: usize) -> (ArrayView1<'_, f64>, ArrayView2<'_, f64>) {
        (self.columns.column(index), self.columns.slice(s![.., ..=index]))
    }

    /// Factors the covariances of the targets, showing `visit` each row's pairs with the rows up to it.
    pub fn factor(&self, mut visit: impl FnMut(Pairs)) -> Result<InverseFactor, FitError> {
        let mut covariances = Array2::zeros((self.sizes.len(), self.sizes.len()));
        for index in 0..self.sizes.len() {
            let (row, others) = self.up_to(index);
            let pairs = self.kernel.pairs(row, others, self.sizes.slice(s![..=index]));
            covariances.slice_mut(s![index, ..=index]).assign(&(&pairs.smooth + &pairs.effects));
            covariances[(index, index)] += self.kernel.noise(row);
            visit(pairs);
        }
        InverseFactor::of(covariances)
    }

    /// The variance of a row's target that is left once its most telling neighbour is known. Conditioning on all of
    /// them would cost the square of their number for each prediction.
    pub fn unexplained(&self, row: ArrayView1<f64>, pairs: &Pairs) -> f64 {
        let explained = pairs.smooth.iter().zip(&self.variances).map(|(shared, own)| shared * shared / own);
        (self.kernel.size(row).powi(2) - explained.fold(0.0, f64::max)).max(0.0) + self.kernel.noise(row)
    }
}
