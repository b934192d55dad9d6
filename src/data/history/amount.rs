//! Sizes, lengths of time and counts, with or without units.

use crate::data::table::{Cell, split_unit};
use crate::data::{ReadError, duration};

/// A sort of amount that a column holds.
pub struct Measure {
    /// How to write one, for errors.
    example: &'static str,
    /// An amount in a unit, given in lower case, as an amount in the base unit.
    convert: fn(f64, &str) -> Option<f64>,
    /// Far above anything real, and low enough that sums and products stay exact or finite.
    limit: (f64, &'static str),
}

const PEBIBYTE: (f64, &str) = ((1_u64 << 50) as f64, "1 PiB");

/// Bytes, where `GB` is 10⁹ of them and `GiB` is 2³⁰.
pub const BYTES: Measure = Measure {
    example: "a size such as 1048576, 2Gi or 1.5 GB",
    convert: |amount, unit| Some(amount * unit_bytes(unit, 1000.0)?),
    limit: PEBIBYTE,
};

/// Bytes, where `G` and `GB` are 2³⁰ of them, as Slurm and Nextflow have it.
pub const BINARY_BYTES: Measure = Measure {
    example: "a size such as 2048K or 1.5 GB",
    convert: |amount, unit| Some(amount * unit_bytes(unit, 1024.0)?),
    limit: PEBIBYTE,
};

/// Cores.
pub const CORES: Measure = Measure {
    example: "a number of cores such as 2 or 500m",
    convert: |amount, unit| match unit {
        "" => Some(amount),
        "m" => Some(amount / 1000.0),
        _ => None,
    },
    limit: (1e7, "ten million"),
};

const COUNT: Measure = Measure {
    example: "a whole number",
    convert: |amount, unit| (unit.is_empty() && amount.fract() == 0.0).then_some(amount),
    limit: (1e7, "ten million"),
};

/// Seconds, as one amount. [`seconds`] reads more forms.
pub const SECONDS: Measure = Measure {
    example: "a length of time such as 90, 1h30m or 01:30:00",
    convert: |amount, unit| match unit {
        "ms" => Some(amount / 1000.0),
        "" | "s" | "sec" | "secs" | "second" | "seconds" => Some(amount),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(amount * 60.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(amount * 3_600.0),
        "d" | "day" | "days" => Some(amount * 86_400.0),
        _ => None,
    },
    limit: (1e9, "a billion seconds"),
};

impl Measure {
    /// The amount that `text`, all or part of `cell`, spells, if it spells one.
    pub fn parse(&self, cell: Cell<'_>, text: &str) -> Result<Option<f64>, ReadError> {
        let (digits, unit) = split_unit(text);
        Ok(cell.number(digits)?.and_then(|amount| (self.convert)(amount, &unit.to_ascii_lowercase())))
    }

    /// The amount in `text`, all or part of `cell`, which must be a possible one.
    pub fn read_part(&self, cell: Cell<'_>, text: &str) -> Result<f64, ReadError> {
        self.check(cell, self.parse(cell, text)?)
    }

    /// The amount in `cell`, which must be a possible one.
    pub fn read(&self, cell: Cell<'_>) -> Result<f64, ReadError> {
        self.read_part(cell, cell.text())
    }

    fn check(&self, cell: Cell<'_>, amount: Option<f64>) -> Result<f64, ReadError> {
        match amount {
            None => Err(cell.error(format_args!("is not {}", self.example))),
            Some(..0.0) => Err(cell.error("is negative")),
            Some(amount) if amount > self.limit.0 => Err(cell.error(format_args!("is above {}", self.limit.1))),
            Some(amount) => Ok(amount),
        }
    }
}

fn unit_bytes(unit: &str, kilo: f64) -> Option<f64> {
    let prefix = ["bytes", "byte", "b"].into_iter().find_map(|bytes| unit.strip_suffix(bytes)).unwrap_or(unit);
    let (letter, step) = match prefix.strip_suffix('i') {
        Some(letter) if !letter.is_empty() => (letter, 1024.0),
        _ => (prefix, kilo),
    };
    let (_, power) = ["", "k", "m", "g", "t", "p", "e"].into_iter().zip(0..).find(|(known, _)| *known == letter)?;
    Some(step.powi(power))
}

/// Whole bytes. Tools write 0 for a size that they did not measure or set, and no run fits in none.
pub fn known_bytes(bytes: f64) -> Option<u64> {
    (bytes > 0.0).then(|| (bytes.round() as u64).max(1))
}

/// A whole number.
pub fn count(cell: Cell<'_>) -> Result<u32, ReadError> {
    Ok(COUNT.read(cell)? as u32)
}

/// Seconds, from `90`, `1.5 h`, `1h 30m` or `[days-]hours:minutes:seconds`.
pub fn seconds(cell: Cell<'_>) -> Result<f64, ReadError> {
    let text = cell.text();
    let spelt_out = || duration::parse(text).ok().map(|duration| duration.as_secs_f64());
    SECONDS.check(cell, SECONDS.parse(cell, text)?.or_else(|| clock_seconds(text)).or_else(spelt_out))
}

/// Seconds in `[days-]hours:minutes:seconds`. Two parts could be hours and minutes, or minutes and seconds.
pub fn clock_seconds(text: &str) -> Option<f64> {
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    let [hours, minutes, seconds] = clock.split(':').collect::<Vec<_>>()[..] else { return None };
    let whole = |part: &str| part.parse::<u32>().ok().map(f64::from);
    let seconds = seconds.replace(',', ".").parse::<f64>().ok().filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(((whole(days)? * 24.0 + whole(hours)?) * 60.0 + whole(minutes)?) * 60.0 + seconds)
}
