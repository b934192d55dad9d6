//! Memory sizing as its callers see it: on the measured runs in `data/`, and on sweeps made to be awkward.

#![cfg(test)]

mod accuracy;
mod awkward;
mod kills;
mod replay;
mod risk;
mod support;
