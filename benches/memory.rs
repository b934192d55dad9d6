//! Times memory sizing.

fn main() {}
