//! Whether to hold the model's sizes down to the plain rule's, judged by what that would have cost so far.

/// How far each contestant goes from the lower offer to the higher.
const STANCES: [f64; 3] = [0.0, 0.5, 1.0];

/// Costs are in multiples of the lower offer. One wild offer counts as no more than a kill does.
const KILL_PENALTY: f64 = 3.0;

/// The share of its past costs that a contestant keeps after each run.
const PERSISTENCE: f64 = 0.99;

/// How sharply the lead in cost turns into weight.
const SHARPNESS: f64 = 4.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Contest {
    costs: [f64; STANCES.len()],
}

impl Contest {
    /// A size between the two offers.
    pub(super) fn blend(&self, (low, high): (f64, f64)) -> f64 {
        let least = self.costs.into_iter().fold(f64::INFINITY, f64::min);
        let weights = self.costs.map(|cost| (SHARPNESS * (least - cost)).exp());
        let stance: f64 = weights.iter().zip(STANCES).map(|(weight, stance)| weight * stance).sum();
        low + (high - low) * stance / weights.iter().sum::<f64>()
    }

    pub(super) fn score(&mut self, (low, high): (f64, f64), peak: f64) {
        for (cost, stance) in self.costs.iter_mut().zip(STANCES) {
            let extra = stance * (high - low);
            *cost = PERSISTENCE * *cost + extra.exp().min(KILL_PENALTY) + KILL_PENALTY * f64::from(low + extra < peak);
        }
    }
}
