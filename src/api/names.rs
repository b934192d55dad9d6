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
/// Label: the UID of the CapacityPlan that a placeholder belongs to.
pub const PLAN: &str = "simsize.dev/plan";
/// Label: a placeholder's group.
pub const GROUP: &str = "simsize.dev/group";
/// Label: the Lease that the operator's replicas compete for.
pub const LEADERSHIP: &str = "simsize.dev/leadership";
/// Label: a pod of the operator that serves admission.
pub const ADMISSION: &str = "simsize.dev/admission";

/// Annotation on such a pod: its certificate.
pub const CERTIFICATE: &str = "simsize.dev/certificate";
/// Annotation on the Lease: what its holder knows of its own health.
pub const HEALTH: &str = "simsize.dev/health";
/// Annotation on a SimulationJob: its name and [`SWEEP`] label, which outlive its UID in a backup.
pub const IDENTITY: &str = "simsize.dev/identity";
/// Annotation on a pod: why it has its size.
pub const WHY: &str = "simsize.dev/why";
/// Annotation on a SimulationJob: each new value queues its failed runs again.
pub const RETRY: &str = "simsize.dev/retry";
/// Annotations on a pod, with a number appended: the content of one of `spec.files`.
pub const FILE_PREFIX: &str = "simsize.dev/file-";

/// Annotation on an adopted pod: the resources that its owner asked for.
pub const ORIGINAL: &str = "simsize.dev/original-resources";
/// Annotation on a pod: a queue has charged its quota for this size.
pub const QUEUED: &str = "simsize.dev/queued";
/// Annotation on a pool's pod: the deletion cost that simsize gave it, which tells that from its owner's.
pub const RANKED: &str = "simsize.dev/deletion-cost";
/// Kubernetes' annotation for which of a ReplicaSet's pods go first.
pub const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
/// Kubernetes' annotation on the pods of an Indexed Job.
pub const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";

/// Whether a label or annotation shows that a queue charges for an object.
pub fn is_queue_key(key: &str) -> bool {
    key == QUEUED || key.starts_with("kueue.x-k8s.io/")
}

/// Holds a pod until its outcome is recorded.
pub const FINALIZER: &str = "simsize.dev/record";
