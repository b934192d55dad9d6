//! From a series of demand to the demand to provide for, and from that to replicas.

pub mod backtest;
mod forecaster;
mod headroom;
mod members;
mod policy;
pub mod replay;
pub mod replicas;
mod seasons;
mod signals;
mod smoothed;

pub use forecaster::{Forecaster, Outlook, REMEMBERED_STEPS};
pub use policy::{LatencyClass, Method, Policy, UnknownName};
