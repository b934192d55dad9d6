//! simsize sizes each simulation run from its parameters.
//!
//! Imports point down this list only. Nothing from `groups` down knows Kubernetes, HTTP or the clock, so the
//! offline commands and the operator run the same decisions.
//!
//! | Module | Job |
//! |---|---|
//! | [`cli`] | commands, tables and the HTML report |
//! | [`operator`] | the controllers |
//! | [`launch`] | what runs inside a simulation's pod |
//! | [`usage`] | Prometheus to what a run used |
//! | [`api`] | the resource types |
//! | [`groups`] | runs to groups, and their coming demand |
//! | [`sizing`] | runs to memory, runtime, cores and order |
//! | [`forecast`] | a series to demand quantiles, and those to replicas |
//! | [`balance`] | a node's load, its prediction, and weights |
//! | [`data`] | the run record, the time series, and their file forms |
//! | [`learn`] | regressors and stacking: arrays in, arrays out |

pub mod api;
pub mod balance;
pub mod cli;
pub mod data;
pub mod forecast;
pub mod groups;
pub mod launch;
pub mod learn;
pub mod operator;
pub mod sizing;
pub mod usage;
