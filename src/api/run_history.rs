//! RunHistory: one chunk of a profile's finished attempts.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Finished attempts. Read them with `simsize history export`; do not edit them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, CustomResource, JsonSchema)]
#[kube(
    group = "simsize.dev",
    version = "v1alpha1",
    kind = "RunHistory",
    plural = "runhistories",
    namespaced,
    category = "simsize",
    shortname = "rh",
    doc = "A chunk of a SizingProfile's finished attempts, tied to it by the label simsize.dev/profile.",
    printcolumn(name = "Profile", type_ = "string", json_path = r".metadata.labels.simsize\.dev/profile"),
    printcolumn(name = "Format", type_ = "integer", json_path = ".spec.format"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct RunHistorySpec {
    /// The version of the records' format. A chunk of an unknown version is left untouched.
    #[schemars(range(min = 1, max = 1000))]
    pub format: u32,
    /// One JSON object a line.
    pub records: String,
}
