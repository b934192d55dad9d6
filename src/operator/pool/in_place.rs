//! Brings a pool's running pods to its requests, with no restart.

use std::collections::HashMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::json;

use super::spec::Sizing;
use super::target::Target;
use crate::api::{Requests, names};
use crate::operator::adopt::original_resources;
use crate::operator::conditions::Notice;
use crate::operator::resize::{self, Pending, Step};
use crate::operator::resources::Surroundings;
use crate::operator::{Context, describe};

const PAUSE_AFTER_REFUSAL: SignedDuration = SignedDuration::from_mins(10);

/// The pods that could not be resized, by name, and when.
#[derive(Debug, Default)]
pub struct Refused(HashMap<String, Timestamp>);

pub async fn apply(
    context: &Context,
    target: &Target,
    sizing: &Sizing,
    requests: Requests,
    refused: &mut Refused,
) -> Result<()> {
    let now = Timestamp::now();
    refused.0.retain(|_, at| now.duration_since(*at) < PAUSE_AFTER_REFUSAL);
    let Some(around) = target.pods.first().map(|pod| context.cluster.surroundings(pod)) else { return Ok(()) };
    // A profile that adopts a pod sizes it, and two must not.
    let is_own = |pod: &&Pod| context.advisors.for_pod(&pod.namespace().unwrap_or_default(), &pod.metadata).is_none();
    for pod in target.pods.iter().filter(is_own) {
        let Some(container) = pod.spec.as_ref().and_then(|spec| spec.containers.get(sizing.index(spec)?)) else {
            continue;
        };
        let may_ask = !refused.0.contains_key(&pod.name_any());
        let step = Pending::of(pod, container)
            .map(|pending| pending.step(now))
            .or_else(|| wanted(pod, sizing, requests, &around).filter(|_| may_ask));
        let notice = |is_warning, reason: &str, note| Notice { is_warning, reason: reason.into(), note, job: None };
        let (resources, mut outcome) = match step.unwrap_or(Step::Hold) {
            Step::Hold => continue,
            Step::Skip(why) => (None, notice(false, "ResizeSkipped", format!("Not resized: {why}"))),
            Step::TakeBack { resources, is_final } => (Some(resources), resize::taken_back(is_final)),
            // The annotation is a write of its own, so the resize waits for the next look at the pod.
            Step::Resize { .. } if original_resources(&pod.metadata).is_none() => {
                let original = json!(container.resources.clone().unwrap_or_default()).to_string();
                target.annotate(&pod.name_any(), &json!({ names::ORIGINAL: original })).await?;
                continue;
            }
            Step::Resize { resources, why } => (Some(resources), notice(false, "Resized", why)),
        };
        if let Some(resources) = resources {
            match resize::request(context, pod, &container.name, &resources).await {
                Ok(_) => {}
                Err(kube::Error::Api(status)) if status.is_conflict() => continue,
                Err(error) => outcome = notice(true, "ResizeRefused", describe(&error.into())),
            }
        }
        if outcome.reason != "Resized" {
            refused.0.insert(pod.name_any(), now);
        }
        context.cluster.publish(pod, outcome).await;
    }
    Ok(())
}

fn wanted(pod: &Pod, sizing: &Sizing, requests: Requests, around: &Surroundings) -> Option<Step> {
    let spec =
        pod.spec.as_ref().filter(|_| pod.status.as_ref().and_then(|it| it.phase.as_deref()) == Some("Running"))?;
    let (advice, container) = (sizing.advise(requests, spec, around)?, &spec.containers[sizing.index(spec)?]);
    let mut resources = container.resources.clone().unwrap_or_default();
    advice.resources.apply_to(&mut resources);
    Some(resize::obstacle(pod, container).map_or(Step::Resize { resources, why: advice.why }, Step::Skip))
}
