//! One Deployment of idle pods for each group. They make a node autoscaler add nodes, and any real pod preempts them.

use anyhow::{Context as _, Result};
use kube::api::{ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::{Value, json};

use crate::api::{CapacityPlan, GroupStatus, Warm, names};
use crate::operator::Context;
use crate::operator::cluster::unless_gone;
use crate::operator::conditions::Refusal;

const LONGEST_NAME_PART: usize = 30;

fn resource(group: &str, kind: &str, plural: &str) -> ApiResource {
    ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, "v1", kind), plural)
}

/// Refuses placeholders that could keep a real run from starting.
pub async fn check(
    context: &Context,
    plan: &CapacityPlan,
    Warm { priority_class_name: name, .. }: &Warm,
) -> Result<()> {
    let refusal = |message: String| Err(Refusal::new("CannotWarm", message).into());
    if context.settings.launcher.is_none() {
        return refusal(
            "placeholders run simsize's image, which the operator knows only with the launcher enabled".into(),
        );
    }
    let classes = Api::<DynamicObject>::all_with(
        context.cluster.client.clone(),
        &resource("scheduling.k8s.io", "PriorityClass", "priorityclasses"),
    );
    let class = classes.get_opt(name).await.context("cannot read the PriorityClass")?;
    if class.and_then(|class| class.data["value"].as_i64()).is_none_or(|value| value >= 0) {
        return refusal(format!(
            "there is no PriorityClass {name} with a value below zero, so runs could not displace the placeholders"
        ));
    }
    // Preemption frees a node, but never a quota.
    let is_shared = |key: &String| ["cpu", "memory", "pods"].iter().any(|counted| key.ends_with(counted));
    let quotas = context.cluster.surroundings(plan).quotas;
    let shared = quotas.iter().find(|quota| {
        quota.spec.as_ref().is_some_and(|spec| {
            spec.scope_selector.is_none() && spec.hard.iter().flatten().any(|(key, _)| is_shared(key))
        })
    });
    shared.map_or(Ok(()), |quota| {
        refusal(format!(
            "placeholders would use up ResourceQuota {}; give it a scopeSelector that leaves out {name}",
            quota.name_any()
        ))
    })
}

pub fn deployments(context: &Context, plan: &CapacityPlan, warm: &Warm, groups: &[GroupStatus]) -> Vec<Value> {
    let (Some(image), Some(uid)) = (&context.settings.launcher, plan.uid()) else { return Vec::new() };
    let prefix: String = plan.name_any().replace('.', "-").chars().take(LONGEST_NAME_PART).collect();
    let deployment = |group: &GroupStatus| {
        let (labels, size) = (
            json!({ names::PLAN: uid, names::GROUP: group.name }),
            json!({ "cpu": group.cpu, "memory": group.memory }),
        );
        let container = json!({
            "name": "placeholder",
            "image": image.name,
            "imagePullPolicy": image.pull_policy,
            "args": ["idle"],
            "resources": { "requests": size, "limits": size },
            "securityContext": { "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": { "drop": ["ALL"] } },
        });
        let pod = json!({
            "containers": [container],
            "priorityClassName": warm.priority_class_name,
            "nodeSelector": warm.node_selector,
            "tolerations": warm.tolerations,
            "terminationGracePeriodSeconds": 0,
            "automountServiceAccountToken": false,
            "securityContext": { "runAsNonRoot": true, "seccompProfile": { "type": "RuntimeDefault" } },
        });
        let name = format!("{prefix}-{}-{}", uid.split('-').next().unwrap_or_default(), group.name);
        json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": { "name": name, "labels": labels, "ownerReferences": [plan.controller_owner_ref(&())] },
            "spec": {
                "replicas": group.warm_pods,
                "revisionHistoryLimit": 0,
                // A surge would pass the limits.
                "strategy": { "type": "Recreate" },
                "selector": { "matchLabels": labels },
                "template": { "metadata": { "labels": labels }, "spec": pod },
            },
        })
    };
    groups.iter().map(deployment).collect()
}

/// Makes these the plan's only Deployments.
pub async fn keep(client: &Client, plan: &CapacityPlan, wanted: &[Value]) -> Result<()> {
    let api = deployments_in(client, plan);
    let own = ListParams::default().labels(&format!("{}={}", names::PLAN, plan.uid().unwrap_or_default()));
    let name = |deployment: &Value| deployment["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    for existing in api.list(&own).await.context("cannot list the placeholders")? {
        if wanted.iter().all(|deployment| name(deployment) != existing.name_any()) {
            remove(client, &existing).await?;
        }
    }
    for deployment in wanted {
        let (params, patch) = (PatchParams::apply("simsize").force(), Patch::Apply(deployment));
        api.patch(&name(deployment), &params, &patch).await.context("cannot apply the placeholders")?;
    }
    Ok(())
}

/// Removes every plan's placeholders, which with no operator would hold their nodes for ever.
pub async fn remove_all(client: &Client) -> Result<()> {
    let api = Api::<DynamicObject>::all_with(client.clone(), &resource("apps", "Deployment", "deployments"));
    for existing in api.list(&ListParams::default().labels(names::PLAN)).await.context("cannot list placeholders")? {
        remove(client, &existing).await?;
    }
    Ok(())
}

async fn remove(client: &Client, deployment: &DynamicObject) -> Result<()> {
    let deleted = deployments_in(client, deployment).delete(&deployment.name_any(), &DeleteParams::background()).await;
    unless_gone(deleted).context("cannot remove placeholders")
}

fn deployments_in(client: &Client, beside: &impl Resource) -> Api<DynamicObject> {
    let namespace = beside.namespace().unwrap_or_default();
    Api::namespaced_with(client.clone(), &namespace, &resource("apps", "Deployment", "deployments"))
}
