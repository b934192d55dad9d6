//! Kubernetes' rule for `$(name)`.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Container;

/// Replaces each `$(name)` that has a value, and `$$` with `$`, as Kubernetes does.
pub fn expand<'a>(mut text: &'a str, mut value_of: impl FnMut(&'a str) -> Option<String>) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once('$') {
        expanded += before;
        let (replacement, rest) = match after.strip_prefix('(').and_then(|reference| reference.split_once(')')) {
            Some((name, rest)) => {
                let value = value_of(name).filter(|value| expanded.len() + value.len() <= LONGEST_EXPANSION_BYTES);
                (value.unwrap_or_else(|| format!("$({name})")), rest)
            }
            None => ("$".into(), after.strip_prefix('$').unwrap_or(after)),
        };
        expanded += &replacement;
        text = rest;
    }
    expanded + text
}

/// Variables that each repeat the one before would otherwise double in size without end. Nothing this long can
/// be in a pod's environment or annotations.
const LONGEST_EXPANSION_BYTES: usize = 512 * 1024;

/// The values of a container's variables that can be known before it runs.
pub fn known_values(container: &Container) -> BTreeMap<&str, String> {
    let (mut values, mut bytes) = (BTreeMap::new(), 0);
    for variable in container.env.iter().flatten().filter(|variable| variable.value_from.is_none()) {
        let has_room = bytes < 4 * LONGEST_EXPANSION_BYTES;
        let value_of = |name| values.get(name).filter(|_| has_room).cloned();
        let value = expand(variable.value.as_deref().unwrap_or_default(), value_of);
        bytes += value.len();
        values.insert(variable.name.as_str(), value);
    }
    values
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::EnvVar;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn references_follow_the_rule_of_kubernetes() {
        let expanded = expand("$(a) $$(a) $$$(a) $(b) $a $( $", |name| (name == "a").then(|| "$(a)1".into()));
        assert_eq!(expanded, "$(a)1 $(a) $$(a)1 $(b) $a $( $");
    }

    #[test]
    fn variables_that_keep_doubling_stay_bounded() {
        let doubled =
            |n: i32| EnvVar { name: format!("v{n}"), value: Some(format!("$(v{0})$(v{0})", n - 1)), value_from: None };
        let container = Container { env: Some((0..200).map(doubled).collect()), ..Container::default() };
        assert!(known_values(&container).values().map(String::len).sum::<usize>() < 4 << 20);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_with_its_dollars_doubled_arrives_as_typed(value in r#"[$()a "'\n]{0,12}"#) {
            prop_assert_eq!(expand(&value.replace('$', "$$"), |_| Some("wrong".into())), value);
        }
    }
}
