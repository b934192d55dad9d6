//! The published memory rules of VPA and KRR with their default settings, re-implemented for comparison.
//!
//! Both pool every run of a kind, which real VPA does only within one owner, and neither forgets old runs.

use std::collections::BTreeMap;

const MIB: f64 = (1 << 20) as f64;

/// Both add 15%.
const MARGIN: f64 = 1.15;

/// VPA's histogram starts with a bucket of 10 MB, and each is 5% wider than the last.
const FIRST_BUCKET_BYTES: f64 = 1e7;
const BUCKET_GROWTH: f64 = 1.05;

/// What the two rules remember of the peaks of one kind.
#[derive(Debug, Default)]
pub(super) struct Peers {
    histogram: BTreeMap<i32, usize>,
    largest: Option<u64>,
}

impl Extend<u64> for Peers {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, peaks: I) {
        for peak in peaks {
            let bucket = ((BUCKET_GROWTH - 1.0) * peak as f64 / FIRST_BUCKET_BYTES + 1.0).log(BUCKET_GROWTH);
            *self.histogram.entry(bucket as i32).or_default() += 1;
            self.largest = self.largest.max(Some(peak));
        }
    }
}

impl Peers {
    /// The upper edge of the 90th percentile's bucket with the margin, and at least 250 MiB.
    pub(super) fn vpa(&self) -> Option<u64> {
        let total: usize = self.histogram.values().sum();
        let mut seen = 0;
        let (bucket, _) = self.histogram.iter().find(|&(_, count)| {
            seen += count;
            10 * seen >= 9 * total
        })?;
        let edge = FIRST_BUCKET_BYTES * (BUCKET_GROWTH.powi(bucket + 1) - 1.0) / (BUCKET_GROWTH - 1.0);
        Some((MARGIN * edge).max(250.0 * MIB) as u64)
    }

    /// VPA records a kill as a peak 20% or 100 MiB higher.
    pub(super) fn vpa_after_oom(killed_at_bytes: u64) -> u64 {
        let bytes = killed_at_bytes as f64;
        (MARGIN * (1.2 * bytes).max(bytes + 100.0 * MIB)) as u64
    }

    /// The largest peak with the margin, and at least 100 MB.
    pub(super) fn krr(&self) -> Option<u64> {
        self.largest.map(|peak| (MARGIN * peak as f64).max(1e8) as u64)
    }

    /// KRR adds 25% to a limit that killed.
    pub(super) fn krr_after_oom(killed_at_bytes: u64) -> u64 {
        killed_at_bytes.saturating_add(killed_at_bytes.div_ceil(4))
    }
}
