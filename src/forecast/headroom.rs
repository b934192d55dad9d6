//! How far above a forecast to provide.
//!
//! A quantile regression says how large this step's error may be, from recent errors, those at this point of each
//! cycle, and where the forecast stands. The errors made so far then scale that to the latency class.

use ndarray::{Array1, ArrayView1};

use super::signals::Signals;
use super::smoothed::Smoothed;
use crate::learn::Dataset;
use crate::learn::calibration::Calibration;
use crate::learn::quantile::QuantileLine;

const USUAL_RATE: f64 = 0.03;
const OTHER_RATES: [f64; 3] = [0.3, 0.06, 0.008];
const CYCLE_RATE: f64 = 0.1;
/// Errors at a point of a cycle are averaged with this share of the cycle on each side.
const CYCLE_REACH: usize = 48;

/// A change of level is over in a few steps, so its errors count as at most this many usual ones.
const LEAP: f64 = 10.0;

const UPPER: QuantileLine = QuantileLine { share: 0.96, power: 1.3, penalty: 30.0 };
const LEAST_ROWS: usize = 100;
/// In usual errors: the headroom before any regression, the least after one, and the most that one error counts for.
const FIRST: f64 = 3.0;
const LEAST: f64 = 1.5;
const WILDEST: f64 = 5.0;
/// The regression's headroom lies about this many deviations out.
const DEVIATIONS: f64 = 2.3;

/// The share of the allowed shortfall that is aimed at, as surprises come in runs.
const AIM: f64 = 0.75;

/// Demand that has passed what was provided may be a new level. For this many steps it is provided for while it lasts.
const WARY_STEPS: usize = 8;
const WARY_MARGIN: f64 = 0.5;

/// The sizes of the errors so far.
#[derive(Debug, Clone)]
pub(super) struct Volatility {
    usual: Smoothed,
    others: [Smoothed; OTHER_RATES.len()],
    by_phase: Vec<Smoothed>,
}

impl Volatility {
    pub(super) fn new(periods: &[usize]) -> Self {
        Self {
            usual: Smoothed::new(USUAL_RATE),
            others: OTHER_RATES.map(Smoothed::new),
            by_phase: periods.iter().map(|&period| Smoothed::by_phase(CYCLE_RATE, period)).collect(),
        }
    }

    /// A step with no error to tell counts as a usual one.
    pub(super) fn push(&mut self, error: Option<f64>) {
        let Some(size) = error.map(f64::abs).or(self.usual.before(0)) else { return };
        let usual = self.usual.latest();
        let size = size.min(if usual > 0.0 { LEAP * usual } else { f64::INFINITY });
        for average in self.others.iter_mut().chain(&mut self.by_phase).chain([&mut self.usual]) {
            average.push(size);
        }
    }

    /// What the regression sees. The usual error comes first.
    pub(super) fn inputs(&self, signals: &Signals, forecast: f64) -> Array1<f64> {
        let (usual, horizon) = (self.usual.latest(), signals.horizon);
        let mut inputs = vec![usual, forecast];
        inputs.extend(self.others.iter().map(Smoothed::latest));
        inputs.extend(signals.averages().map(|average| average - forecast));
        let cycles = self.by_phase.iter().zip(&signals.periods);
        inputs.extend(cycles.map(|(errors, period)| errors.ahead(horizon, period / CYCLE_REACH).unwrap_or(usual)));
        inputs.into()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Headroom {
    /// The share of steps in which demand may pass it.
    shortfall: f64,
    /// What to add to the first headroom.
    line: Option<Array1<f64>>,
    errors: Calibration,
    /// The demand that last passed the headroom, and the steps for which that still counts.
    surprise: (f64, usize),
}

impl Headroom {
    pub(super) fn new(shortfall: f64) -> Self {
        Self { shortfall, line: None, errors: Calibration::default(), surprise: (0.0, 0) }
    }

    /// Learns from the [`Volatility::inputs`] at each step, and the error of the forecast that was made there.
    pub(super) fn refit(&mut self, errors: Option<(Dataset, Array1<f64>)>) {
        self.line = errors.filter(|(errors, _)| errors.rows() >= LEAST_ROWS).and_then(|(errors, importance)| {
            let usual = errors.x().column(0).to_owned();
            let wildest = WILDEST * usual.mean()?;
            let beyond = (&errors.y() - FIRST * usual).mapv(|error| error.max(-wildest).min(wildest));
            UPPER.solve(&errors.with_targets(beyond).ok()?, importance.view()).ok()
        });
    }

    /// The scale of the error to expect.
    pub(super) fn deviation(&self, inputs: ArrayView1<f64>) -> f64 {
        let (usual, learnt) = (inputs[0], self.line.as_ref().map_or(0.0, |line| line.dot(&inputs)));
        (FIRST * usual + learnt).max(LEAST * usual) / DEVIATIONS
    }

    /// Takes in a measured value with its error in deviations, and tells whether that was a surprise either way.
    pub(super) fn learn(&mut self, value: f64, error: f64) -> bool {
        let (deviations, (highest, steps)) = (self.deviations(), self.surprise);
        self.surprise = if error > deviations {
            (value.max(if steps > 0 { highest } else { 0.0 }), WARY_STEPS)
        } else {
            (highest, steps.saturating_sub(1))
        };
        self.errors.record(error);
        error.abs() > deviations
    }

    /// The demand to provide for.
    pub(super) fn upper(&self, signals: &Signals, forecast: f64, deviation: f64) -> f64 {
        let calibrated = forecast + deviation * self.deviations();
        let (highest, wary_steps) = self.surprise;
        let lasting = highest.min(signals.before(0).max(signals.before(1))) + WARY_MARGIN * deviation;
        if wary_steps > 0 { calibrated.max(lasting) } else { calibrated }
    }

    fn deviations(&self) -> f64 {
        self.errors.above(AIM * self.shortfall).max(0.0)
    }
}
