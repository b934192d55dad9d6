//! The learners, against values from scikit-learn, against finite differences, and on problems with known answers.

#![cfg(test)]

mod calibration;
mod conv_lstm;
mod gaussian_process;
mod network;
mod products;
mod stack;
mod support;
mod trees;
