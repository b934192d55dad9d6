//! A prediction with its uncertainty.

/// A predicted amount and the interval that holds the true one 95% of the time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The best single guess.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}
