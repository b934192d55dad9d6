//! What the operator's service account must be allowed. The chart's role gives the reason for each.

use anyhow::Result;
use futures::future::try_join_all;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::PostParams;
use kube::{Api, Client};

use crate::operator::{LEASE_NAME, WEBHOOK_CONFIGURATION};

/// A group, its resources, and the verbs for each.
type Rule = (&'static str, &'static str, &'static str);

const EVERYWHERE: [Rule; 16] = [
    ("simsize.dev", "capacityplans loadpolicies simulationjobs simulationpools", "list watch"),
    ("simsize.dev", "capacityplans/status loadpolicies/status simulationpools/status sizingprofiles/status", "patch"),
    ("simsize.dev", "simulationjobs simulationjobs/status", "patch"),
    ("simsize.dev", "sizingprofiles", "get list watch create"),
    ("simsize.dev", "runhistories", "get list watch create update delete"),
    ("batch", "jobs", "get list watch create delete"),
    ("", "pods", "list watch patch"),
    ("", "pods/resize", "patch"),
    ("", "configmaps", "get create update"),
    ("", "services secrets", "create"),
    ("", "nodes limitranges resourcequotas", "list watch"),
    ("", "events", "list"),
    ("events.k8s.io", "events", "create patch"),
    ("autoscaling", "horizontalpodautoscalers", "list watch"),
    ("apps", "deployments", "list create patch delete"),
    ("scheduling.k8s.io", "priorityclasses", "get"),
];
const LEASE: Rule = ("coordination.k8s.io", "leases", "get create update");
const WEBHOOK: Rule = ("admissionregistration.k8s.io", "mutatingwebhookconfigurations", "get create patch delete");

/// The rights that a service account lacks, such as `create jobs`.
pub async fn missing(client: &Client, namespace: &str, account: &str, has_webhook: bool) -> Result<Vec<String>> {
    let rules = EVERYWHERE.into_iter().map(|rule| (rule, None, None));
    let rules = rules.chain([(LEASE, Some(namespace), Some(LEASE_NAME))]);
    let rules = rules.chain(has_webhook.then_some((WEBHOOK, None, Some(WEBHOOK_CONFIGURATION))));
    let rights = rules.flat_map(|((group, resources, verbs), at, name)| {
        itertools::iproduct!(resources.split(' '), verbs.split(' ')).map(move |(path, verb)| {
            let (resource, subresource) = path.split_once('/').unwrap_or((path, ""));
            let attributes = ResourceAttributes {
                group: Some(group.into()),
                resource: Some(resource.into()),
                subresource: Some(subresource.into()),
                verb: Some(verb.into()),
                namespace: at.map(String::from),
                name: name.map(String::from),
                ..ResourceAttributes::default()
            };
            (format!("{verb} {path}"), attributes)
        })
    });
    let api = &Api::<SubjectAccessReview>::all(client.clone());
    let reviews = rights.map(|(right, attributes)| async move {
        let groups = ["authenticated", "serviceaccounts", &format!("serviceaccounts:{namespace}")]
            .map(|group| format!("system:{group}"));
        let spec = SubjectAccessReviewSpec {
            user: Some(format!("system:serviceaccount:{namespace}:{account}")),
            groups: Some(groups.into()),
            resource_attributes: Some(attributes),
            ..SubjectAccessReviewSpec::default()
        };
        let review = api.create(&PostParams::default(), &SubjectAccessReview { spec, ..Default::default() }).await?;
        anyhow::Ok((!review.status.is_some_and(|status| status.allowed)).then_some(right))
    });
    Ok(try_join_all(reviews).await?.into_iter().flatten().collect())
}
