//! A progress bar for long work.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Does `work` under a spinner on standard error, which becomes a bar once `work` reports its steps done and its
/// steps in all. It shows only on a terminal, and leaves nothing behind.
pub fn with_bar<T>(doing: &'static str, work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    let bar = ProgressBar::no_length().with_style(style("{spinner} {msg} {elapsed}")).with_message(doing);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    let result = work(&|done, total| {
        if bar.length().is_none() {
            bar.set_style(style("{spinner} {msg} {elapsed} {wide_bar} {percent:>3}%"));
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}
