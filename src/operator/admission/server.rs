//! Answers the API server's admission reviews over TLS.
//!
//! An answer has no side effect and makes no call, so a dry run is like any other. Whatever goes wrong, it allows.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;
use rustls::ServerConfig;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tls_listener::TlsListener;
use tls_listener::rustls::TlsAcceptor;
use tokio::net::TcpListener;

use super::mutation;
use crate::operator::Context;
use crate::operator::cluster::{cached_beside, readable};
use crate::operator::pool::NewPods;

pub const PODS_PATH: &str = "/pods";
pub const JOBS_PATH: &str = "/jobs";
/// A review of an update holds two objects of up to 3 MiB.
const LARGEST_REVIEW_BYTES: usize = 7 << 20;

#[derive(Deserialize)]
struct Review<K> {
    request: Request<K>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request<K> {
    uid: String,
    namespace: String,
    object: K,
    old_object: Option<K>,
}

pub async fn serve(context: Arc<Context>, listener: TcpListener, tls: ServerConfig) -> Result<()> {
    let routes = Router::new().route(PODS_PATH, post(pods)).route(JOBS_PATH, post(jobs)).route("/healthz", get(()));
    let routes = routes.layer(DefaultBodyLimit::max(LARGEST_REVIEW_BYTES)).with_state(context);
    let listener = TlsListener::new(TlsAcceptor::from(Arc::new(tls)), listener);
    Ok(axum::serve(listener.tap_io(|stream| drop(stream.get_ref().0.set_nodelay(true))), routes).await?)
}

async fn pods(State(context): State<Arc<Context>>, body: Bytes) -> Response {
    answer(&context, &body, |Request { namespace, mut object, .. }: Request<Pod>| {
        let advisor = context.advisors.for_pod(&namespace, &object.metadata);
        object.metadata.namespace = Some(namespace);
        let (metadata, spec, around) = (&object.metadata, object.spec.as_ref()?, context.cluster.surroundings(&object));
        match advisor {
            Some(advisor) => mutation::for_pod(&advisor, metadata, spec, &around),
            None => readable(&cached_beside(&context.cluster.pools, &object))
                .filter_map(NewPods::of)
                .find_map(|pool| mutation::for_worker(pool, metadata, spec, &around)),
        }
    })
}

async fn jobs(State(context): State<Arc<Context>>, body: Bytes) -> Response {
    answer(&context, &body, |Request { namespace, mut object, old_object, .. }: Request<Job>| {
        if let Some(old) = old_object {
            return mutation::for_reapplied_job(&old, &object);
        }
        let advisor = context.advisors.for_pod(&namespace, object.spec.as_ref()?.template.metadata.as_ref()?)?;
        object.metadata.namespace = Some(namespace);
        mutation::for_job(&advisor, &object, &context.cluster.surroundings(&object))
    })
}

fn answer<K: DeserializeOwned>(
    context: &Context,
    body: &[u8],
    patch: impl FnOnce(Request<K>) -> Option<Vec<Value>>,
) -> Response {
    let begun = Instant::now();
    let (uid, patch) = match serde_json::from_slice::<Review<K>>(body) {
        Ok(Review { request }) => (request.uid.clone(), patch(request)),
        Err(_) => {
            (serde_json::from_slice::<Review<IgnoredAny>>(body).map(|it| it.request.uid).unwrap_or_default(), None)
        }
    };
    let mut response = json!({ "uid": uid, "allowed": true });
    if let Some(patch) = patch {
        response["patchType"] = json!("JSONPatch");
        response["patch"] = json!(BASE64_STANDARD.encode(json!(patch).to_string()));
    }
    let review = json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response });
    context.metrics.admission_seconds.observe(begun.elapsed().as_secs_f64());
    ([(CONTENT_TYPE, "application/json")], review.to_string()).into_response()
}
