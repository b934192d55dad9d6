//! When to refit. A refit costs in proportion to its rows, so spacing refits by rows keeps the cost of a run constant.

use super::Method;

/// A refit is due once the new runs are this share of the rows. The paper's methods are slower, and wait longer.
const AUTO_SHARE: f64 = 0.2;
const PAPER_SHARE: f64 = 0.5;

/// A surprise brings a refit forward if enough has been saved. Each run saves this share of what regular refits cost.
const SAVING: f64 = 0.7;
const MAX_SAVED_REFITS: f64 = 3.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Pacing {
    new_runs: f64,
    saved_rows: f64,
    surprised: bool,
}

impl Pacing {
    /// Counts one more run, and tells whether to refit these rows now.
    pub(super) fn is_due(&mut self, method: Method, rows: usize, surprised: bool) -> bool {
        let (rows, share) = (rows as f64, if method == Method::Auto { AUTO_SHARE } else { PAPER_SHARE });
        self.new_runs += 1.0;
        self.surprised |= surprised;
        self.saved_rows = (self.saved_rows + SAVING / share).min(MAX_SAVED_REFITS * rows);
        if self.new_runs < share * rows {
            if !self.surprised || self.saved_rows < rows {
                return false;
            }
            self.saved_rows -= rows;
        }
        (self.new_runs, self.surprised) = (0.0, false);
        true
    }
}
