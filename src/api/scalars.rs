//! Single values whose schema is more than their Rust type says.

use std::borrow::Cow;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// A Kubernetes quantity that is not negative, such as `2`, `500m` or `1.5Gi`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Amount(pub Quantity);

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "x-kubernetes-int-or-string": true,
            "maxLength": 32,
            "pattern": r"^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$",
        })
    }
}

/// A length of time, such as `90s`, `1h30m` or `2d`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Period(#[schemars(length(max = 32), pattern(r"^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$"))] pub String);

/// Whether anything is changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "variant docs would turn the schema's enum into a oneOf")]
pub enum Mode {
    Recommend,
    Apply,
}

/// A number, a boolean or text. A schema can only say "anything", so the operator checks the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scalar(pub serde_json::Value);

impl JsonSchema for Scalar {
    fn schema_name() -> Cow<'static, str> {
        "Scalar".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "x-kubernetes-preserve-unknown-fields": true })
    }
}

/// An object that the API server stores as it is.
pub(super) fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true })
}
