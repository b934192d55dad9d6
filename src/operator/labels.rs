//! Label selectors from users, checked as the API server would.
//!
//! All of them share one webhook configuration, which the API server would refuse whole.

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

const LARGEST_SELECTOR_BYTES: usize = 2048;

/// Reads a selector in the form that `/scale` gives, such as `app=sim,tier in (a,b),!canary`.
pub fn parse(text: &str) -> Result<LabelSelector> {
    let mut is_in_set = false;
    let parts = text.split(|c| {
        is_in_set = c == '(' || (is_in_set && c != ')');
        c == ',' && !is_in_set
    });
    let rules = parts.map(|part| requirement(part.trim())).collect();
    let selector = LabelSelector { match_expressions: Some(rules), match_labels: None };
    check(&selector).with_context(|| format!("the selector {text:?}"))?;
    Ok(selector)
}

fn requirement(text: &str) -> LabelSelectorRequirement {
    let forms = [(" notin ", "NotIn"), (" in ", "In"), ("!=", "NotIn"), ("==", "In"), ("=", "In")];
    let compared = forms.into_iter().find_map(|(sign, operator)| Some((text.split_once(sign)?, operator)));
    let (key, operator, values) = match (compared, text.strip_prefix('!')) {
        (Some(((key, values), operator)), _) => (key, operator, Some(values.trim().trim_matches(['(', ')']))),
        (None, Some(key)) => (key, "DoesNotExist", None),
        (None, None) => (text, "Exists", None),
    };
    let values = values.map(|values| values.split(',').map(|value| value.trim().to_owned()).collect());
    LabelSelectorRequirement { key: key.trim().into(), operator: operator.into(), values }
}

pub fn check(selector: &LabelSelector) -> Result<()> {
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
    use kube::core::Selector;

    use super::*;

    #[test]
    fn each_form_of_a_selector_is_read() {
        let read = |text| parse(text).map(|selector| Selector::try_from(selector).unwrap().to_string());
        assert_eq!(
            read("a.b/c=d, e!=f,g in (h, i),j notin (k),l,!m").unwrap(),
            "a.b/c in (d),e notin (f),g in (h,i),j notin (k),l,!m"
        );
        assert!(["", "a=b=c", "a>1"].iter().all(|text| read(text).is_err()));
    }
}
