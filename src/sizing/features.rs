//! Turns settings into the numbers that models learn from.
