//! Times runtime prediction.

fn main() {}
