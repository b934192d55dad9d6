//! The three predictions that `Auto` starts from: a trend, the trend with a forest on what it misses, and a forest.
//!
//! The trend blends two formulas, since trees cannot extrapolate and sweeps grow.

use itertools::{Itertools, izip};
use ndarray::{Array1, ArrayView1, Axis, stack};

use crate::learn::linear::{Ridge, convex_weights};
use crate::learn::metrics::mae;
use crate::learn::products::{Formula, Products};
use crate::learn::trees::{Forest, Grove, Randomness, Tree};
use crate::learn::{Dataset, FitError, Model, Regressor};

const MAX_TERMS: usize = 8;
const POWER_LAW_PENALTY: f64 = 0.3;
const TREES: usize = 16;
const COLUMN_SHARE: f64 = 0.5;

/// The formulas may pass the peaks seen by a logarithm of this over their error: at 10%, by a factor of about 2.5.
const TRUST: f64 = 0.1;

/// One prediction of each base.
pub(super) type Predictions = [f64; 3];

#[derive(Debug, Clone)]
pub(super) struct Bases {
    products: Formula,
    power_law: Model,
    /// The weight of the products in the trend. The power law has the rest.
    products_share: f64,
    /// The range that the formulas are held within.
    trusted: (f64, f64),
    residual_forest: Grove,
    forest: Grove,
}

impl Bases {
    /// The bases, with their held-out predictions. `scaled` is `data` with its columns on a logarithmic scale.
    pub(super) fn fit(
        data: &Dataset,
        scaled: &Dataset,
        earlier: Option<&Self>,
        seed: u64,
    ) -> Result<(Self, Vec<Predictions>), FitError> {
        let earlier = earlier.map(|bases| &bases.products);
        let (products, by_products) = Products { max_terms: MAX_TERMS }.refine(data, earlier, seed)?;
        let law = Ridge { penalty: POWER_LAW_PENALTY }.leave_one_out(scaled)?;
        let errors = stack![Axis(1), &data.y() - &by_products, &data.y() - &law.held_out];
        let products_share = convex_weights(errors.view())[0];
        let trend = products_share * &by_products + (1.0 - products_share) * &law.held_out;

        let reach = TRUST / (mae(data.y(), trend.view()) + 0.01);
        let (least, most) = data.y().iter().copied().minmax().into_option().ok_or(FitError::TooFewRows)?;
        let trusted = (least - reach, most + reach);

        let tree = Tree { max_depth: 16, min_leaf: 1 };
        let recipe = Forest { randomness: Randomness::Both, trees: TREES, tree, column_share: COLUMN_SHARE };
        let residual_forest = recipe.grow(&scaled.with_targets(&data.y() - &trend)?, seed);
        let forest = recipe.grow(scaled, seed);
        let held_out = izip!(&trend, &residual_forest.out_of_bag, &forest.out_of_bag)
            .map(|(&trend, residual, &alone)| [trend, trend + residual, alone])
            .collect();
        Ok((Self { products, power_law: law.model, products_share, trusted, residual_forest, forest }, held_out))
    }

    pub(super) fn predict(&self, row: ArrayView1<f64>, scaled: ArrayView1<f64>) -> Predictions {
        let formulas = [self.products.predict(row), self.power_law.predict(scaled)];
        let [products, power_law] = formulas.map(|log| log.max(self.trusted.0).min(self.trusted.1));
        let trend = power_law + self.products_share * (products - power_law);
        [trend, trend + self.residual_forest.predict(scaled), self.forest.predict(scaled)]
    }

    /// Each column's share of what the forests gain.
    pub(super) fn relevance(&self) -> Array1<f64> {
        let shares = |gains: &Array1<f64>| gains / gains.sum().max(f64::MIN_POSITIVE);
        0.5 * (shares(&self.forest.gains) + shares(&self.residual_forest.gains))
    }
}
