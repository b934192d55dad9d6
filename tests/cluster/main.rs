//! The operator as admins use it: installed by Helm on a real cluster, and driven with kubectl and `simsize`.
//!
//! `./dev test` runs these. They are ignored so that a plain `cargo test` needs no cluster; without one they fail.

#![cfg(test)]

mod adopting;
mod ahead;
mod failures;
mod history;
mod measuring;
mod planning;
mod pools;
mod ranks;
mod resizing;
mod shapes;
mod sizing;
mod specs;
mod support;
mod whole_cluster;
