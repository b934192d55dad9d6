//! Lengths of time, such as `90s` and `1h30m`.

use std::time::Duration;

/// Text that is not a length of time.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a duration such as 90s, 1h30m or 2d")]
pub struct BadDuration(String);

const UNITS: [(&str, f64); 5] = [("d", 86_400.0), ("h", 3_600.0), ("m", 60.0), ("s", 1.0), ("ms", 0.001)];

/// Reads amounts that each have a unit (`d`, `h`, `m`, `s` or `ms`), with or without spaces between them.
pub fn parse(text: &str) -> Result<Duration, BadDuration> {
    sum_of_amounts(text)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| BadDuration(text.to_owned()))
}

fn sum_of_amounts(mut text: &str) -> Option<f64> {
    let mut seconds = 0.0;
    loop {
        let (amount, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let (_, unit_seconds) = UNITS.into_iter().find(|(known, _)| *known == unit)?;
        seconds += amount.parse::<f64>().ok()? * unit_seconds;
        if rest.is_empty() {
            return Some(seconds);
        }
        text = rest.trim_start();
    }
}

/// A length of time for people to read, in at most two units: `250ms`, `4.5s`, `1h30m`.
pub fn format(seconds: f64) -> String {
    let seconds = seconds.max(0.0);
    if seconds < 0.9995 {
        return format!("{:.0}ms", seconds * 1e3);
    }
    if seconds < 59.95 {
        return format!("{}s", (seconds * 10.0).round() / 10.0);
    }
    let ((large, small), small_seconds, smalls_in_large) = match seconds {
        ..3_599.5 => (("m", "s"), 1.0, 60),
        ..86_370.0 => (("h", "m"), 60.0, 60),
        _ => (("d", "h"), 3_600.0, 24),
    };
    let smalls = (seconds / small_seconds).round() as u64;
    match (smalls / smalls_in_large, smalls % smalls_in_large) {
        (larges, 0) => format!("{larges}{large}"),
        (larges, smalls) => format!("{larges}{large}{smalls}{small}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_add_up() {
        for (text, seconds) in
            [("90s", 90.0), ("1h30m", 5400.0), ("1.5h", 5400.0), ("2d", 172_800.0), ("1m 3s", 63.0), ("250ms", 0.25)]
        {
            assert_eq!(parse(text), Ok(Duration::from_secs_f64(seconds)), "{text}");
        }
    }

    #[test]
    fn a_duration_needs_amounts_and_units() {
        for text in ["", "90", "h", "-1s", "1h30", "1 h", "1w", "1e3s", "1..2s", "99999999999999999999999d"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn rounding_carries_into_the_larger_unit() {
        for (seconds, text) in [
            (-1.0, "0ms"),
            (0.25, "250ms"),
            (4.53, "4.5s"),
            (59.99, "1m"),
            (95.0, "1m35s"),
            (3599.9, "1h"),
            (5400.0, "1h30m"),
            (86_399.0, "1d"),
            (180_000.0, "2d2h"),
        ] {
            assert_eq!(format(seconds), text);
        }
    }
}
