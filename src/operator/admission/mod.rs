//! The mutating webhook that sizes adopted pods and those of pools.

mod mutation;
mod registration;
mod replicas;
mod server;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::api::PartialObjectMeta;
use kube::runtime::reflector::Store;
use kube::{Api, Client, ResourceExt};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep};

pub use registration::{WEBHOOK_CONFIGURATION, unregister};

use super::Context;
use super::cache::follow;
use super::cluster::{describe, readable};
use super::pool::NewPods;
use crate::api::names;

/// The key is only ever in memory, and the API server trusts only the latest, so no key outlives this.
const RENEW_EVERY: Duration = Duration::from_secs(30 * 86_400);
const COMPARE_EVERY: Duration = Duration::from_millis(500);
/// How soon a configuration that someone has changed or deleted returns.
const CHECK_EVERY: Duration = Duration::from_secs(10);

/// Where the webhook listens, and the Service through which the API server reaches it.
#[derive(Debug, Clone)]
pub struct Webhook {
    /// The address to listen on.
    pub address: SocketAddr,
    /// The Service's namespace, which is the operator's.
    pub namespace: String,
    /// The Service's name.
    pub service: String,
}

/// Serves admission, with a new certificate from time to time. It ends only if it cannot listen.
pub(super) async fn control(context: Arc<Context>, webhook: Webhook, own_client: Client) -> Result<()> {
    let pods = Api::namespaced(own_client, &webhook.namespace);
    let replicas = follow(pods.clone(), names::ADMISSION, |_| {}, |_| {});
    loop {
        let (tls, authority) = certificate(&webhook).context("cannot make the webhook's certificate")?;
        let address = webhook.address;
        let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        let register = async {
            if let Some(name) = &context.settings.pod_name {
                replicas::show(&pods, name, &authority).await;
            }
            keep_registered(&context, &webhook, &authority, &replicas).await;
        };
        tokio::select! {
            result = server::serve(context.clone(), listener, tls) => return result,
            () = register => {}
            () = sleep(RENEW_EVERY) => {}
        }
    }
}

fn certificate(Webhook { namespace, service, .. }: &Webhook) -> Result<(ServerConfig, String)> {
    let made = rcgen::generate_simple_self_signed([format!("{service}.{namespace}.svc")])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let provider = CryptoProvider::get_default().context("TLS is not set up")?.clone();
    let tls = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok((tls.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into())?, made.cert.pem()))
}

/// The pods of each pool that sizes them, with their namespace.
fn sizing_pools(context: &Context) -> Vec<(String, LabelSelector)> {
    let pools = context.cluster.pools.state();
    let selections = readable(&pools).filter_map(|pool| Some((pool.namespace()?, NewPods::of(pool)?.selector)));
    selections.filter(|(namespace, _)| !context.advisors.is_exempt(namespace)).sorted_by(|a, b| a.0.cmp(&b.0)).collect()
}

async fn keep_registered(
    context: &Context,
    webhook: &Webhook,
    authority: &str,
    replicas: &Store<PartialObjectMeta<Pod>>,
) {
    let client = &context.cluster.client;
    let (mut registered, mut version, mut check_at) = (None, None, Instant::now());
    loop {
        sleep(COMPARE_EVERY).await;
        if !context.leadership.is_held() {
            registered = None;
            continue;
        }
        let wanted = (replicas::bundle(authority, replicas), context.advisors.applying(), sizing_pools(context));
        let is_changed = registered.as_ref() != Some(&wanted);
        if is_changed || Instant::now() >= check_at {
            let result = async {
                if is_changed || registration::version(client).await? != version {
                    let (bundle, profiles, pools) = &wanted;
                    let webhooks = registration::webhooks(webhook, bundle, profiles, pools);
                    version = registration::register(client, &webhooks).await?;
                }
                anyhow::Ok(())
            };
            let fault = result.await.err().map(|error| describe(&error));
            if let Some(fault) = &fault {
                tracing::warn!("{fault}");
                version = Some(String::new());
            }
            if context.health.set_webhook_fault(fault) {
                context.cluster.wake_profiles();
            }
            (registered, check_at) = (Some(wanted), Instant::now() + CHECK_EVERY);
        }
    }
}
