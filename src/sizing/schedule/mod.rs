//! How many runs should go at once, and when a sweep will finish.
