//! A profile's `adopt`, checked.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube::api::ObjectMeta;
use kube::core::{Selector, SelectorExt};

use crate::api::{Adopt, AdoptMode, names};

const LARGEST_SELECTOR_BYTES: usize = 2048;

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
        // All profiles share one webhook configuration, which the API server would refuse whole.
        check_labels(&adopt.selector).context("adopt.selector")?;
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
        self.adopt.mode == Some(AdoptMode::Apply)
    }

    pub fn selects(&self, pod: &ObjectMeta) -> bool {
        self.selector.matches(pod.labels.as_ref().unwrap_or(&Default::default()))
    }
}

fn check_labels(selector: &LabelSelector) -> Result<()> {
    ensure!(serde_json::to_vec(selector)?.len() <= LARGEST_SELECTOR_BYTES, "it is larger than 2 KiB");
    let is_word = |text: &str| {
        let is_end = |c: char| c.is_ascii_alphanumeric();
        text.len() <= 63
            && text.starts_with(is_end)
            && text.ends_with(is_end)
            && text.chars().all(|c| is_end(c) || "-_.".contains(c))
    };
    let is_domain = |text: &str| {
        let is_part = |part: &str| is_word(part) && !part.contains(|c: char| c == '_' || c.is_ascii_uppercase());
        text.len() <= 253 && text.split('.').all(is_part)
    };
    let equalities = selector.match_labels.iter().flatten().map(|(key, value)| (key, std::slice::from_ref(value)));
    let expressions = selector.match_expressions.iter().flatten();
    for rule in expressions.clone() {
        let has_values = rule.values.as_ref().is_some_and(|values| !values.is_empty());
        ensure!(
            has_values == ["In", "NotIn"].contains(&rule.operator.as_str()),
            "only In and NotIn have values, and they must"
        );
    }
    for (key, values) in
        equalities.chain(expressions.map(|rule| (&rule.key, rule.values.as_deref().unwrap_or_default())))
    {
        let is_key = key.split_once('/').map_or(is_word(key), |(domain, name)| is_domain(domain) && is_word(name));
        ensure!(is_key, "{key:?} is not a label's key");
        if let Some(value) = values.iter().find(|value| !value.is_empty() && !is_word(value)) {
            bail!("{value:?} is not a label's value");
        }
    }
    Ok(())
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
