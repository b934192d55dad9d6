//! The operator as admins use it: installed by Helm on a real cluster, and driven with kubectl and `simsize`.
//!
//! `./dev test` runs these. They are ignored so that a plain `cargo test` needs no cluster; without one they fail.

#![cfg(test)]

mod adopting;
mod ahead;
mod documented;
mod failures;
mod history;
#[path = "../manual/mod.rs"]
mod manual;
mod measuring;
mod operating;
mod planning;
mod polling;
mod pools;
mod ranks;
mod resizing;
mod restoring;
mod shapes;
mod sizing;
mod specs;
mod support;
mod whole_cluster;
