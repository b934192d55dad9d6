//! A progress bar for long work.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Does `work`, which reports its steps done and its steps in all, under a bar on standard error.
/// The bar shows only on a terminal, and leaves nothing behind.
pub fn with_bar<T>(doing: &'static str, work: impl FnOnce(&dyn Fn(usize, usize)) -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.set_message(doing);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    let result = work(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}
