//! Kubernetes quantities, such as `100m` and `2Gi`.

/// Text that is not a Kubernetes quantity.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a quantity such as 2, 500m or 1.5Gi")]
pub struct BadQuantity(String);

const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

/// The amount in base units: cores or bytes.
pub fn parse(text: &str) -> Result<f64, BadQuantity> {
    let suffix_start = text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len());
    let (number, suffix) = text.split_at(suffix_start);
    scaled(number, suffix).filter(|amount| amount.is_finite()).ok_or_else(|| BadQuantity(text.to_owned()))
}

fn scaled(number: &str, suffix: &str) -> Option<f64> {
    if let Some((_, power)) = BINARY_SUFFIXES.into_iter().zip(1..).find(|(known, _)| *known == suffix) {
        return Some(number.parse::<f64>().ok()? * 1024_f64.powi(power));
    }
    let exponent = match DECIMAL_SUFFIXES.into_iter().find(|(known, _)| *known == suffix) {
        Some((_, exponent)) => exponent,
        None => suffix.strip_prefix(['e', 'E'])?.parse().ok()?,
    };
    // Parsing rounds once, where multiplying would turn 700m into 0.7000000000000001.
    format!("{number}e{exponent}").parse().ok()
}

/// A size for people to read, to three figures: `512 B`, `1.5 GiB`.
pub fn format_bytes(bytes: u64) -> String {
    let (mut amount, mut prefix) = (bytes as f64, "");
    for larger in BINARY_SUFFIXES {
        if amount.round() < 1024.0 {
            break;
        }
        (amount, prefix) = (amount / 1024.0, larger);
    }
    let precision = [(10.0, 100.0), (100.0, 10.0)].into_iter().find(|(below, _)| amount < *below).map_or(1.0, |p| p.1);
    format!("{} {prefix}B", (amount * precision).round() / precision)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_quantity_is_read() {
        for (text, amount) in [
            ("2", 2.0),
            ("700m", 0.7),
            ("250000n", 0.00025),
            ("+.5", 0.5),
            ("-1k", -1e3),
            ("1.5Gi", 1_610_612_736.0),
            ("1Ei", 2_f64.powi(60)),
            ("1E", 1e18),
            ("1E3", 1e3),
            ("12e-1", 1.2),
        ] {
            assert_eq!(parse(text), Ok(amount), "{text}");
        }
    }

    #[test]
    fn what_kubernetes_refuses_is_refused() {
        for text in ["", "--1", "1K", "1 Gi", " 1", "1GB", "Gi", "1e", "1e3Gi", "1e1.5", "1.2.3", "NaN", "inf", "1e999"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_shown_to_three_figures() {
        for (bytes, text) in [
            (0, "0 B"),
            (1023, "1023 B"),
            (1_048_575, "1 MiB"),
            (146_821_120, "140 MiB"),
            (1_610_612_736, "1.5 GiB"),
            (13_250_000_000, "12.3 GiB"),
            (u64::MAX, "16 EiB"),
        ] {
            assert_eq!(format_bytes(bytes), text);
        }
    }
}
