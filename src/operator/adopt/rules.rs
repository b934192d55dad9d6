//! A profile's `adopt`, checked.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube::api::ObjectMeta;
use kube::core::{Selector, SelectorExt};

use crate::api::{Adopt, Mode, names};
use crate::operator::labels;

/// Which pods a profile adopts, and how.
#[derive(Debug, Clone)]
pub struct Rules {
    pub adopt: Adopt,
    /// The profile's selector, less the pods of SimulationJobs, which are sized and recorded already.
    pub labels: LabelSelector,
    pub selector: Selector,
}

impl Rules {
    pub fn new(adopt: &Adopt) -> Result<Self> {
        labels::check(&adopt.selector).context("adopt.selector")?;
        if let Some(name) = adopt.parameters.iter().flatten().map(|source| &source.name).duplicates().next() {
            bail!("adopt.parameters: {name} is given twice");
        }
        let mut labels = adopt.selector.clone();
        let not_own =
            LabelSelectorRequirement { key: names::SWEEP.into(), operator: "DoesNotExist".into(), values: None };
        labels.match_expressions.get_or_insert_default().push(not_own);
        let selector = labels.clone().try_into().context("adopt.selector")?;
        Ok(Self { adopt: adopt.clone(), labels, selector })
    }

    pub fn applies(&self) -> bool {
        self.adopt.mode == Some(Mode::Apply)
    }

    pub fn selects(&self, pod: &ObjectMeta) -> bool {
        self.selector.matches(pod.labels.as_ref().unwrap_or(&Default::default()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn rules(selector: Value) -> Result<Rules> {
        Rules::new(&from_value(json!({ "selector": selector })).unwrap())
    }

    #[test]
    fn a_simulation_jobs_own_pods_are_never_adopted() {
        let rules = rules(json!({ "matchLabels": { "example.com/app": "sim" } })).unwrap();
        let selects = |labels: Value| rules.selects(&from_value(json!({ "labels": labels })).unwrap());
        assert!(selects(json!({ "example.com/app": "sim" })));
        assert!(!selects(json!({ "example.com/app": "sim", names::SWEEP: "1" })));
    }

    #[test]
    fn a_selector_that_the_api_server_would_refuse_is_refused_here() {
        let rule =
            |operator, values| json!({ "matchExpressions": [{ "key": "a", "operator": operator, "values": values }] });
        for selector in [
            json!({ "matchLabels": { "app": "a,b=c" } }),
            json!({ "matchLabels": { "Example.com/app": "a" } }),
            rule("In", json!([])),
            rule("Exists", json!(["a"])),
            rule("Like", json!([])),
        ] {
            assert!(rules(selector.clone()).is_err(), "{selector}");
        }
    }
}
