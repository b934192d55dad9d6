//! The latest numbers of a series, kept in order of size.

use std::collections::VecDeque;

/// At most a fixed count of finite numbers. The oldest leave first.
#[derive(Debug, Clone)]
pub struct Window {
    capacity: usize,
    by_age: VecDeque<f64>,
    ascending: Vec<f64>,
}

impl Window {
    /// An empty window.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, by_age: VecDeque::new(), ascending: Vec::new() }
    }

    /// Adds a number, unless it is not finite.
    pub fn push(&mut self, value: f64) {
        if !value.is_finite() {
            return;
        }
        self.by_age.push_back(value);
        self.ascending.insert(self.ascending.partition_point(|&other| other < value), value);
        if self.by_age.len() > self.capacity
            && let Some(oldest) = self.by_age.pop_front()
        {
            self.ascending.remove(self.ascending.partition_point(|&other| other < oldest));
        }
    }

    /// The numbers, the smallest first.
    pub fn ascending(&self) -> &[f64] {
        &self.ascending
    }
}
