//! The load paper's ten indexes, and the two criteria above them.

/// A sign of how loaded a node is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Index {
    /// The share of its cores in use.
    Cpu,
    /// The share of its memory in use.
    Memory,
    /// The processes that want a core, for each core.
    Processes,
    /// Bytes read and written.
    DiskIo,
    /// The share of its busiest link in use.
    Bandwidth,
    /// Bytes sent and received.
    NetworkIo,
    /// How long a process waits for a core.
    ResponseTime,
    /// The share of time in which nothing can run, for want of memory or disk.
    FailureTime,
    /// The share of packets that are dropped or faulty.
    LinkFailures,
    /// The share of segments that are sent again.
    NetworkDelay,
}

/// What a group of indexes tells of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Criterion {
    /// How much of the node is in use.
    Performance,
    /// How well it serves.
    Time,
}

impl Criterion {
    /// Both, in the paper's order.
    pub const ALL: [Self; 2] = [Self::Performance, Self::Time];
}

impl Index {
    /// All, in the paper's order.
    pub const ALL: [Self; 10] = {
        use Index::*;
        [Cpu, Memory, Processes, DiskIo, Bandwidth, NetworkIo, ResponseTime, FailureTime, LinkFailures, NetworkDelay]
    };

    /// Its group.
    pub fn criterion(self) -> Criterion {
        if self < Self::ResponseTime { Criterion::Performance } else { Criterion::Time }
    }

    /// What counts as full load until some node has shown more, so that the noise of an idle cluster counts as little.
    pub fn full_load(self) -> f64 {
        match self {
            Self::Cpu | Self::Memory | Self::Bandwidth => 1.0,
            Self::Processes => 2.0,
            Self::DiskIo | Self::NetworkIo => 1e8,
            Self::ResponseTime => 0.01,
            Self::FailureTime | Self::LinkFailures | Self::NetworkDelay => 0.1,
        }
    }
}
