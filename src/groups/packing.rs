//! The node shape that a group's pods fill best.

use itertools::iproduct;

use super::Size;

/// The shapes that the large clouds all sell: these cores, each with 2, 4 or 8 GiB.
const CORES: [u32; 7] = [2, 4, 8, 16, 32, 64, 96];
const GIB_A_CORE: [u32; 3] = [2, 4, 8];
/// The system keeps about this share of a node, and a kubelet runs about this many pods.
const RESERVED_SHARE: f64 = 0.05;
const MOST_PODS: f64 = 100.0;
/// A smaller node scales in finer steps, so a larger one must be fuller by this much.
const WORTHWHILE: f64 = 0.03;

/// A node, and how one group's pods fill it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Packing {
    cores: u32,
    gib: u32,
    pods: u32,
    /// The mean of the shares of its cores and memory that they ask for.
    fill: f64,
}

impl Packing {
    /// For pods whose size is in cores and bytes. None if no common node holds one.
    pub fn best(pod: Size) -> Option<Self> {
        let packings = iproduct!(CORES, GIB_A_CORE).map(|(cores, ratio)| {
            let shares = [pod.cpu / f64::from(cores), pod.memory / f64::from(cores * ratio) / f64::from(1 << 30)];
            let pods = ((1.0 - RESERVED_SHARE) / shares[0].max(shares[1])).floor().min(MOST_PODS);
            Self { cores, gib: cores * ratio, pods: pods as u32, fill: pods * shares[0].midpoint(shares[1]) }
        });
        packings
            .filter(|it| it.pods > 0)
            .reduce(|best, next| if next.fill > best.fill + WORTHWHILE { next } else { best })
    }
}

impl std::fmt::Display for Packing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} cores and {} GiB, {:.0}% full with {}", self.cores, self.gib, 100.0 * self.fill, self.pods)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_node_has_the_pods_ratio_and_leaves_room_for_the_system() {
        let best =
            |cpu, gib: f64| Packing::best(Size { cpu, memory: gib * f64::from(1 << 30) }).map(|it| it.to_string());
        assert_eq!(best(4.0, 8.0).unwrap(), "64 cores and 128 GiB, 94% full with 15");
        assert_eq!(best(1.0, 8.0).unwrap(), "16 cores and 128 GiB, 94% full with 15");
        assert_eq!(best(200.0, 1.0), None);
    }
}
