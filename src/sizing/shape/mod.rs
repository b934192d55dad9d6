//! How many cores and ranks a run should get.
