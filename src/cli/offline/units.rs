//! Amounts for people to read.

use itertools::Itertools;

use crate::data::Setting;
use crate::data::quantity::format_bytes;

/// `1,234,567`.
pub fn count(count: usize) -> String {
    let digits = count.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `1 run`, `1,500 runs`.
pub fn runs(runs: usize) -> String {
    format!("{} run{}", count(runs), if runs == 1 { "" } else { "s" })
}

/// `0.0123`, `1.23`, `12,345`: three figures, or the whole number where that has more.
pub fn figures(amount: f64) -> String {
    match amount.abs() {
        0.0 => "0".to_owned(),
        size @ ..99.95 => format!("{amount:.*}", (2.0 - size.log10().floor()).min(12.0) as usize),
        size @ ..1e15 => format!("{}{}", if amount < 0.0 { "-" } else { "" }, count(size.round() as usize)),
        _ => format!("{amount:.2e}"),
    }
}

/// A share as `7.5%` or `1,250%`.
pub fn percent(share: f64) -> String {
    if share.abs() < 0.9995 { format!("{:.1}%", 100.0 * share) } else { format!("{}%", figures(100.0 * share)) }
}

/// `1.5 GiB`.
pub fn bytes(bytes: f64) -> String {
    format_bytes(bytes.round() as u64)
}

/// `melt box=20 cpus=2`.
pub fn setting(setting: &Setting) -> String {
    let kind = Some(setting.kind.clone()).filter(|kind| !kind.is_empty());
    let parameters = setting.parameters.iter().map(|(name, value)| format!("{name}={value}"));
    let shape = [setting.cpus.map(|cpus| format!("cpus={cpus}")), setting.ranks.map(|ranks| format!("ranks={ranks}"))];
    kind.into_iter().chain(parameters).chain(shape.into_iter().flatten()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_three_figures_and_group_their_thousands() {
        for (amount, text) in
            [(0.0, "0"), (0.012_34, "0.0123"), (1.5, "1.50"), (99.99, "100"), (-12_345.6, "-12,346"), (1e20, "1.00e20")]
        {
            assert_eq!(figures(amount), text);
        }
        assert_eq!([0.0, 0.0751, 12.5].map(percent), ["0.0%", "7.5%", "1,250%"]);
    }
}
