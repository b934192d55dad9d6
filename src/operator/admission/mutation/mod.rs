//! The JSON patch for a pod or a queued Job. It touches only what it changes, so unknown fields survive.

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements};
use kube::api::ObjectMeta;
use kube::core::{Selector, SelectorExt};
use serde_json::{Value, json};

use crate::api::names;
use crate::operator::adopt::{Advice, Advisor, original_resources};
use crate::operator::pool::NewPods;
use crate::operator::resources::{Requirements, Surroundings};

const TEMPLATE: &str = "/spec/template";
/// An Indexed Job's pods share one template, which is sized for the largest of up to this many of them.
const INDEXES_TRIED: i32 = 64;

/// Sizes a new pod. One that has been sized already is changed only to raise it above an OOM kill.
pub fn for_pod(advisor: &Advisor, metadata: &ObjectMeta, pod: &PodSpec, around: &Surroundings) -> Option<Vec<Value>> {
    let subject = advisor.subject(metadata, pod, around)?;
    let limit = Requirements::of(subject.container, &around.limit_ranges).memory.limit;
    let was_killed_at_this_size =
        advisor.kills.limit_for(&subject.setting).zip(limit).is_some_and(|(at, now)| at as f64 >= now);
    if original_resources(metadata).is_some() && !was_killed_at_this_size {
        return None;
    }
    Some(sizing(
        "",
        metadata,
        (subject.index, subject.container),
        &advisor.advise(&subject, advisor.limits(), around)?,
        false,
    ))
}

/// Sizes a new pod of a pool. Its template stays as it is, so there is no rollout.
pub fn for_worker(pool: NewPods, metadata: &ObjectMeta, pod: &PodSpec, around: &Surroundings) -> Option<Vec<Value>> {
    let is_selected = Selector::try_from(pool.selector).ok()?.matches(metadata.labels.as_ref()?);
    let index = pool.sizing.index(pod).filter(|_| is_selected)?;
    Some(sizing("", metadata, (index, &pod.containers[index]), &pool.sizing.advise(pool.requests, pod, around)?, false))
}

/// Sizes a new Job's template, which is what Kueue charges its quota for.
pub fn for_job(advisor: &Advisor, job: &Job, around: &Surroundings) -> Option<Vec<Value>> {
    let spec = job.spec.as_ref()?;
    let (metadata, pod) = (spec.template.metadata.as_ref()?, spec.template.spec.as_ref()?);
    let subject = advisor.subject(metadata, pod, around).filter(|_| original_resources(metadata).is_none())?;
    let last = spec.completions.filter(|_| spec.completion_mode.as_deref() == Some("Indexed")).map(|count| count - 1);
    let advice_at = |step: i32| {
        let mut metadata = metadata.clone();
        if let Some(last) = last {
            let index = i64::from(last) * i64::from(step) / i64::from(INDEXES_TRIED - 1);
            metadata.annotations.get_or_insert_default().insert(names::COMPLETION_INDEX.into(), index.to_string());
        }
        advisor.advise(&advisor.subject(&metadata, pod, around)?, advisor.limits(), around)
    };
    let each: Vec<_> = (0..if last.is_some() { INDEXES_TRIED } else { 1 }).map(advice_at).collect::<Option<_>>()?;
    Some(sizing(
        TEMPLATE,
        metadata,
        (subject.index, subject.container),
        each.iter().max_by_key(|advice| advice.resources.memory_bytes)?,
        true,
    ))
}

/// Keeps a sized template as it is when the Job's own manifest is applied again, since a template cannot change.
pub fn for_reapplied_job(old: &Job, new: &Job) -> Option<Vec<Value>> {
    let (old, new) = (&old.spec.as_ref()?.template, &new.spec.as_ref()?.template);
    let old_metadata = old.metadata.as_ref()?;
    let original = original_resources(old_metadata)?;
    let mut patch = Vec::new();
    for (index, (old, new)) in old.spec.as_ref()?.containers.iter().zip(&new.spec.as_ref()?.containers).enumerate() {
        // What simsize added stays through an apply, and what it changed goes back.
        let (sized, applied) = (old.resources.clone().unwrap_or_default(), new.resources.clone().unwrap_or_default());
        let sides = |it: &ResourceRequirements| [&it.requests, &it.limits].map(|side| side.clone().unwrap_or_default());
        let is_only_undone =
            sides(&applied).iter().zip(sides(&sized)).zip(sides(&original)).all(|((applied, sized), original)| {
                applied
                    .iter()
                    .all(|(name, amount)| [&sized, &original].iter().any(|side| side.get(name) == Some(amount)))
            });
        if applied != sized && is_only_undone {
            patch.extend(resources(TEMPLATE, index, new.resources.is_some(), &sized));
        }
    }
    let kept = [names::ORIGINAL, names::WHY, names::QUEUED]
        .map(|name| Some((name, old_metadata.annotations.as_ref()?.get(name)?.clone())));
    let new_metadata = new.metadata.as_ref().filter(|_| !patch.is_empty())?;
    patch.extend(annotations(TEMPLATE, new_metadata, kept.into_iter().flatten()));
    Some(patch)
}

fn sizing(
    root: &str,
    metadata: &ObjectMeta,
    (index, container): (usize, &Container),
    advice: &Advice,
    is_queued: bool,
) -> Vec<Value> {
    let current = container.resources.clone().unwrap_or_default();
    let original = original_resources(metadata).unwrap_or_else(|| current.clone());
    let mut sized = current;
    advice.resources.apply_to(&mut sized);
    let notes = [(names::ORIGINAL, json!(original).to_string()), (names::WHY, advice.why.clone())];
    let notes = notes.into_iter().chain(is_queued.then(|| (names::QUEUED, "true".into())));
    [resources(root, index, container.resources.is_some(), &sized), annotations(root, metadata, notes)].concat()
}

fn resources(root: &str, index: usize, has_resources: bool, wanted: &ResourceRequirements) -> Vec<Value> {
    let path = format!("{root}/spec/containers/{index}/resources");
    let sides = [("requests", &wanted.requests), ("limits", &wanted.limits)];
    let sides =
        sides.into_iter().filter_map(|(side, amounts)| Some(add(format!("{path}/{side}"), json!(amounts.as_ref()?))));
    (!has_resources).then(|| add(path.clone(), json!({}))).into_iter().chain(sides).collect()
}

fn annotations<'a>(root: &str, metadata: &ObjectMeta, notes: impl Iterator<Item = (&'a str, String)>) -> Vec<Value> {
    let path = format!("{root}/metadata/annotations");
    let notes = notes.map(|(name, note)| add(format!("{path}/{}", name.replace('/', "~1")), json!(note)));
    metadata.annotations.is_none().then(|| add(path.clone(), json!({}))).into_iter().chain(notes).collect()
}

fn add(path: String, value: Value) -> Value {
    json!({ "op": "add", "path": path, "value": value })
}

#[cfg(test)]
mod tests;
