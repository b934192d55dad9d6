//! The launcher, which is linked statically so that it runs in any image.

use std::process::ExitCode;

fn main() -> ExitCode {
    simsize::launch::main()
}
