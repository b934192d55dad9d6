//! The file readers, and the offline commands through the built program.
//!
//! The browser test is ignored by default, as it needs `chromium` on `PATH`; `./dev test` runs it.

#![cfg(test)]

mod browser;
mod documented;
mod evaluate;
mod forecast;
mod fuzz;
#[path = "../manual/mod.rs"]
mod manual;
mod nextflow;
mod predict;
mod replay;
mod report;
mod round_trip;
mod runs_csv;
mod slurm;
mod support;
mod sweep;
