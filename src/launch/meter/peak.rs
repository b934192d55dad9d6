//! A run's need for memory, from samples of its cgroup.

/// One sample, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    /// With the file cache.
    pub usage: u64,
    /// The most usage so far. Cgroup v2 lacks it before Linux 5.19.
    pub high_water: Option<u64>,
    pub file_cache: u64,
}

/// The largest, over time, of usage less file cache and of the high-water mark less the largest file cache so far.
#[derive(Default)]
pub(super) struct Peak {
    largest_cache: u64,
    need: Option<u64>,
}

impl Peak {
    pub fn observe(&mut self, Memory { usage, high_water, file_cache }: Memory) {
        self.largest_cache = self.largest_cache.max(file_cache);
        let now = usage.saturating_sub(file_cache);
        let between_samples = high_water.map(|mark| mark.saturating_sub(self.largest_cache));
        self.need = self.need.max(Some(now)).max(between_samples);
    }

    /// A running container holds some memory, so a zero comes from a sandbox that only imitates cgroups.
    pub fn bytes(&self) -> Option<u64> {
        self.need.filter(|bytes| *bytes > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn need_is_told_from_cache() {
        for (claim, samples, need) in [
            ("a spike between samples counts", vec![(1, 1, 0), (1, 121, 0)], Some(121)),
            ("file cache does not", vec![(41, 41, 0), (341, 341, 300)], Some(41)),
            ("nor does a deleted file's", vec![(341, 341, 300), (41, 341, 0)], Some(41)),
            ("later cache does not hide an earlier spike", vec![(1, 121, 0), (301, 301, 300)], Some(121)),
            ("a heap that pushes cache out counts", vec![(500, 500, 490), (500, 500, 100)], Some(400)),
            ("zeros are no measurement", vec![(0, 0, 0)], None),
        ] {
            let mut peak = Peak::default();
            for (usage, high_water, file_cache) in samples {
                peak.observe(Memory { usage, high_water: Some(high_water), file_cache });
            }
            assert_eq!(peak.bytes(), need, "{claim}");
        }
    }
}
