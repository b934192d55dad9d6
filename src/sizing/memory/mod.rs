//! How much memory a run should get.
