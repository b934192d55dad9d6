//! The labels, annotations and finalizer that simsize puts on objects.

/// Label: the SimulationJob that an object belongs to.
pub const JOB: &str = "simsize.dev/job";
/// Label: tells a SimulationJob from an earlier one of the same name.
pub const SWEEP: &str = "simsize.dev/sweep";
/// Label: the run's number, from 0.
pub const RUN: &str = "simsize.dev/run";
/// Label: the attempt's number, from 1.
pub const ATTEMPT: &str = "simsize.dev/attempt";
/// Label: the SizingProfile that a RunHistory belongs to.
pub const PROFILE: &str = "simsize.dev/profile";

/// Annotation on a pod: why it has its size.
pub const WHY: &str = "simsize.dev/why";
/// Annotation on a SimulationJob: each new value queues its failed runs again.
pub const RETRY: &str = "simsize.dev/retry";
/// Annotations on a pod, with a number appended: the content of one of `spec.files`.
pub const FILE_PREFIX: &str = "simsize.dev/file-";

/// Holds a pod until its outcome is recorded.
pub const FINALIZER: &str = "simsize.dev/record";
