//! Gaussian process regression, with its hyperparameters chosen by marginal likelihood.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Zip, array};

use super::adam::Adam;
use super::cholesky::InverseFactor;
use super::{Dataset, FitError, Learner, Model, Normal, Regressor};

/// Fitting is cubic in the rows, so the search for hyperparameters sees at most this many.
const SEARCH_ROWS: usize = 80;
const SEARCH_STEPS: usize = 30;

/// The most rows that the fitted process is conditioned on.
const MAX_ROWS: usize = 400;

/// Each hyperparameter stays within this factor of 1, which keeps the covariance matrix invertible.
const MAX_FACTOR: f64 = 1e5;

/// How alike the targets of two rows are, by the distance between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kernel {
    /// Infinitely smooth.
    SquaredExponential,
    /// Once differentiable: Matérn with ν = 3/2.
    Matern,
    /// A mixture of length scales.
    RationalQuadratic,
    /// The exponential sine squared. It is taken column by column, as on distances it is no covariance.
    Periodic,
}

impl Kernel {
    /// Every kernel.
    pub const ALL: [Self; 4] = [Self::SquaredExponential, Self::Matern, Self::RationalQuadratic, Self::Periodic];

    /// The correlation of two rows, and its derivatives by the logarithms of the length and the shape.
    fn correlation(self, a: ArrayView1<f64>, b: ArrayView1<f64>, length: f64, shape: f64) -> [f64; 3] {
        let sum = |term: &dyn Fn(f64) -> f64| a.iter().zip(b).map(|(a, b)| term(a - b)).sum::<f64>() / length.powi(2);
        let squared = || sum(&|gap| gap * gap);
        match self {
            Self::SquaredExponential => {
                let squared = squared();
                let value = (-0.5 * squared).exp();
                [value, value * squared, 0.0]
            }
            Self::Matern => {
                let distance = (3.0 * squared()).sqrt();
                let decay = (-distance).exp();
                [(1.0 + distance) * decay, distance * distance * decay, 0.0]
            }
            Self::RationalQuadratic => {
                let ratio = squared() / (2.0 * shape);
                let (value, share) = ((1.0 + ratio).powf(-shape), ratio / (1.0 + ratio));
                [value, 2.0 * value * shape * share, value * shape * (share - ratio.ln_1p())]
            }
            Self::Periodic => {
                let sines = sum(&|gap| (PI * gap / shape).sin().powi(2));
                let turn = sum(&|gap| (TAU * gap / shape).sin() * TAU * gap / shape);
                let value = (-2.0 * sines).exp();
                [value, 4.0 * value * sines, value * turn]
            }
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SquaredExponential => "squared exponential",
            Self::Matern => "Matérn",
            Self::RationalQuadratic => "rational quadratic",
            Self::Periodic => "periodic",
        })
    }
}

/// A process with mean zero, before it has seen any rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prior {
    /// The kernel.
    pub kernel: Kernel,
    /// The variance of the function.
    pub signal: f64,
    /// The variance of a target around the function.
    pub noise: f64,
    /// The length scale.
    pub length: f64,
    /// The rational quadratic's α, or the period.
    pub shape: f64,
}

impl Prior {
    /// The prior with these logarithms of signal, noise, length and shape.
    pub fn from_logarithms(kernel: Kernel, logarithms: &Array1<f64>) -> Self {
        let [signal, noise, length, shape] = [0, 1, 2, 3].map(|n| logarithms.get(n).map_or(1.0, |log| log.exp()));
        Self { kernel, signal, noise, length, shape }
    }

    /// For each pair of rows, in the lower triangle.
    fn correlations(&self, x: ArrayView2<f64>) -> Array2<[f64; 3]> {
        let pair = |i, j| self.kernel.correlation(x.row(i), x.row(j), self.length, self.shape);
        Array2::from_shape_fn((x.nrows(), x.nrows()), |(i, j)| if j <= i { pair(i, j) } else { [0.0; 3] })
    }

    fn covariance(&self, correlations: &Array2<[f64; 3]>) -> Result<InverseFactor, FitError> {
        let mut covariance = correlations.mapv(|[value, ..]| self.signal * value);
        covariance.diag_mut().mapv_inplace(|variance| variance + self.noise);
        InverseFactor::of(covariance)
    }

    /// The log marginal likelihood of the rows, and its gradient by the logarithms of [`Self::from_logarithms`].
    pub fn likelihood_and_gradient(&self, data: &Dataset) -> Result<(f64, Array1<f64>), FitError> {
        let correlations = self.correlations(data.x());
        let covariance = self.covariance(&correlations)?;
        let (precision, weights) = (covariance.inverse(), covariance.solve(data.y()));
        let likelihood = -0.5 * (covariance.log_determinant() + weights.dot(&data.y()) + data.rows() as f64 * TAU.ln());
        let mut gradient = Array1::zeros(4);
        Zip::indexed(&correlations).and(&precision).for_each(|(i, j), &[value, by_length, by_shape], &precision| {
            // A pair off the diagonal stands for its mirror image too.
            let pull = if i == j { 0.5 } else { 1.0 } * (weights[i] * weights[j] - precision);
            gradient[0] += pull * self.signal * value;
            gradient[1] += pull * self.noise * f64::from(i == j);
            gradient[2] += pull * self.signal * by_length;
            gradient[3] += pull * self.signal * by_shape;
        });
        Ok((likelihood, gradient))
    }

    /// The process given these rows.
    pub fn condition(self, data: &Dataset) -> Result<Posterior, FitError> {
        let covariance = self.covariance(&self.correlations(data.x()))?;
        let weights = covariance.solve(data.y());
        Ok(Posterior { prior: self, x: data.x().to_owned(), covariance, weights })
    }
}

/// A fitted process.
#[derive(Debug, Clone)]
pub struct Posterior {
    prior: Prior,
    x: Array2<f64>,
    covariance: InverseFactor,
    weights: Array1<f64>,
}

impl Posterior {
    fn covariances(&self, row: ArrayView1<f64>) -> Array1<f64> {
        let Prior { kernel, signal, length, shape, .. } = self.prior;
        self.x.rows().into_iter().map(|known| signal * kernel.correlation(row, known, length, shape)[0]).collect()
    }
}

impl Regressor for Posterior {
    fn predict(&self, row: ArrayView1<f64>) -> f64 {
        self.covariances(row).dot(&self.weights)
    }

    fn distribution(&self, row: ArrayView1<f64>) -> Option<Normal> {
        let covariances = self.covariances(row);
        let explained = self.covariance.quadratic_form(covariances.view());
        let variance = (self.prior.signal - explained).max(0.0) + self.prior.noise;
        Some(Normal { mean: covariances.dot(&self.weights), deviation: variance.sqrt() })
    }
}

/// A process with the likeliest hyperparameters for its kernel. It needs [`Scaled`](super::Scaled) data.
#[derive(Debug, Clone, Copy)]
pub struct GaussianProcess(pub Kernel);

impl GaussianProcess {
    /// Climbs the marginal likelihood of the rows.
    pub fn likeliest_prior(&self, data: &Dataset) -> Result<Prior, FitError> {
        // Standardised rows lie about this far apart, and a period must start above that to see a trend.
        let span = (data.columns() as f64).sqrt();
        let shape = if self.0 == Kernel::Periodic { 12.0 } else { 1.0 };
        let mut logarithms = array![1.0, 0.05, span, shape].mapv(f64::ln);
        let mut adam = Adam::new(logarithms.len());
        for step in 0..SEARCH_STEPS {
            let (_, gradient) = Prior::from_logarithms(self.0, &logarithms).likelihood_and_gradient(data)?;
            adam.step(&mut logarithms, &-gradient, 0.5 * (1.0 - step as f64 / SEARCH_STEPS as f64));
            logarithms.mapv_inplace(|log| log.clamp(-MAX_FACTOR.ln(), MAX_FACTOR.ln()));
        }
        Ok(Prior::from_logarithms(self.0, &logarithms))
    }
}

impl Learner for GaussianProcess {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<Model, FitError> {
        let prior = self.likeliest_prior(&data.at_most(SEARCH_ROWS, seed)?)?;
        Ok(Arc::new(prior.condition(&data.at_most(MAX_ROWS, seed)?)?))
    }
}
