//! The resource types: the one source of `crds/`.
//!
//! Doc comments on fields are what `kubectl explain` prints.

mod adopt;
mod capacity_plan;
mod job_status;
mod load_policy;
pub mod names;
mod run_history;
mod scalars;
mod simulation_job;
mod simulation_pool;
mod sizing_profile;
mod sweep;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

pub use adopt::{Adopt, AdoptedTotals, GroupKey, Limits, ParameterSource};
pub use capacity_plan::{CapacityPlan, CapacityPlanSpec, CapacityPlanStatus, GroupStatus, Warm, WarmLimits};
pub use job_status::{Finish, MemoryTotals, Phase, RunCounts, SimulationJobStatus};
pub use load_policy::{Judgement, LoadMethod, LoadPolicy, LoadPolicySpec, LoadPolicyStatus, NodeLoad};
pub use run_history::{RunHistory, RunHistorySpec};
pub use scalars::{Amount, Mode, Period, Scalar};
pub use simulation_job::{File, Goal, JobMetadata, RankMode, Ranks, SimulationJob, SimulationJobSpec, Span};
pub use simulation_pool::{
    AmountRange, Demand, PoolResources, Replicas, Requests, SimulationPool, SimulationPoolSpec, SimulationPoolStatus,
    TargetRef,
};
pub use sizing_profile::{
    CpuPolicy, MemoryPolicy, RuntimePolicy, SizingProfile, SizingProfileSpec, SizingProfileStatus,
};
pub use sweep::{Axis, ConfigMapKey, Range, SweepSpec};

/// The definition of every resource.
pub fn definitions() -> [CustomResourceDefinition; 6] {
    [
        SimulationJob::crd(),
        SizingProfile::crd(),
        SimulationPool::crd(),
        CapacityPlan::crd(),
        LoadPolicy::crd(),
        RunHistory::crd(),
    ]
}
