//! How Prometheus, or any store with its HTTP API, is reached, and which of its answers are believed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use prometheus_http_query::response::{InstantVector, RangeVector};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Response, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::query;

const TIMEOUT: Duration = Duration::from_secs(10);
/// By default Thanos and VictoriaMetrics answer with part of the data, which would look like less use.
const WHOLE_ANSWERS: [(&str, &str); 2] = [("partial_response", "false"), ("deny_partial_response", "1")];

/// Where Prometheus is, and how to be let in.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Prometheus")]
pub struct Connection {
    /// Its address, with any path prefix
    #[arg(long = "prometheus-url", value_name = "URL")]
    pub url: Url,
    /// A header for every request, such as a tenant; may be repeated
    #[arg(long = "prometheus-header", value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub headers: Vec<(String, String)>,
    /// A label that every series must have, such as this cluster's name; may be repeated
    #[arg(long = "prometheus-matcher", value_name = "NAME=VALUE", value_parser = matcher)]
    pub matchers: Vec<(String, String)>,
    /// A metric that pools may read in every namespace, not only their own; may be repeated
    #[arg(long = "prometheus-shared-metric", value_name = "NAME")]
    pub shared_metrics: Vec<String>,
    /// Trust these PEM certificates instead of the system's
    #[arg(long = "prometheus-ca-file", value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// The user for basic authentication
    #[arg(long = "prometheus-username", value_name = "NAME", requires = "password_file")]
    pub username: Option<String>,
    /// The password for basic authentication, read again for each request
    #[arg(long = "prometheus-password-file", value_name = "FILE", requires = "username")]
    pub password_file: Option<PathBuf>,
    /// A bearer token, read again for each request
    #[arg(long = "prometheus-token-file", value_name = "FILE", conflicts_with = "username")]
    pub token_file: Option<PathBuf>,
}

fn name_and_value(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn matcher(text: &str) -> Result<(String, String)> {
    let (name, value) = name_and_value(text)?;
    ensure!(query::is_label_name(&name), "{name:?} is not a label name");
    Ok((name, value))
}

/// Sends queries.
pub(super) struct Transport {
    client: prometheus_http_query::Client,
    pub connection: Connection,
    pub queries_sent: AtomicU64,
}

/// The library's own reading drops the warnings, and fails on the error types and statistics of other stores.
#[derive(Deserialize)]
struct Answer<Series> {
    data: Option<Data<Series>>,
    error: Option<String>,
    warnings: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Data<Series> {
    result: Option<Vec<Series>>,
}

impl Transport {
    /// Checks the settings. Nothing is sent yet.
    pub fn new(connection: Connection) -> Result<Self> {
        let url = &connection.url;
        ensure!(["http", "https"].contains(&url.scheme()), "--prometheus-url must start with http:// or https://");
        // Errors name the URL, and they are shown to everyone who can read a job.
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "--prometheus-url must not hold credentials; use --prometheus-username and --prometheus-password-file"
        );
        let header = |(name, value): &(String, String)| {
            let parsed = HeaderName::try_from(name).ok().zip(secret_header(value));
            parsed.with_context(|| format!("the header {name:?} has a character that HTTP does not allow"))
        };
        let headers = connection.headers.iter().map(header).collect::<Result<HeaderMap>>()?;

        let mut http = reqwest::Client::builder().timeout(TIMEOUT).default_headers(headers);
        if let Some(path) = &connection.ca_file {
            let certificates = Certificate::from_pem_bundle(read(path)?.as_bytes())?;
            ensure!(!certificates.is_empty(), "{} holds no PEM certificate", path.display());
            http = http.tls_certs_only(certificates);
        } else if url.scheme() == "http" {
            // Loading the system's certificates fails in an image that has none.
            http = http.tls_certs_only([]);
        }
        let http = http.build().context("cannot set up TLS for Prometheus; is --prometheus-ca-file needed?")?;
        let client = prometheus_http_query::Client::from(http, url.as_str().trim_end_matches('/'))?;
        Ok(Self { client, connection, queries_sent: AtomicU64::new(0) })
    }

    pub async fn instant(&self, promql: String) -> Result<Vec<InstantVector>> {
        self.instant_as(promql).await
    }

    pub async fn instant_as<Series: DeserializeOwned>(&self, promql: String) -> Result<Vec<Series>> {
        self.queries_sent.fetch_add(1, Ordering::Relaxed);
        let mut request = self.client.query(promql);
        request = WHOLE_ANSWERS.into_iter().fold(request, |request, (name, value)| request.query(name, value));
        if let Some(credentials) = self.credentials()? {
            request = request.header(AUTHORIZATION, credentials);
        }
        series(request.post_raw().await.map_err(explained)?).await
    }

    pub async fn range(&self, promql: String, (start, end, step): (i64, i64, i64)) -> Result<Vec<RangeVector>> {
        self.queries_sent.fetch_add(1, Ordering::Relaxed);
        let mut request = self.client.query_range(promql, start, end, step as f64);
        request = WHOLE_ANSWERS.into_iter().fold(request, |request, (name, value)| request.query(name, value));
        if let Some(credentials) = self.credentials()? {
            request = request.header(AUTHORIZATION, credentials);
        }
        series(request.post_raw().await.map_err(explained)?).await
    }

    fn credentials(&self) -> Result<Option<HeaderValue>> {
        let value = match &self.connection {
            Connection { token_file: Some(path), .. } => format!("Bearer {}", read(path)?.trim()),
            Connection { username: Some(user), password_file: Some(path), .. } => {
                let pair = format!("{user}:{}", read(path)?.trim_end_matches(['\r', '\n']));
                format!("Basic {}", BASE64_STANDARD.encode(pair))
            }
            _ => return Ok(None),
        };
        secret_header(&value).map(Some).context("the token has a character that HTTP does not allow")
    }
}

async fn series<Series: DeserializeOwned>(response: Response) -> Result<Vec<Series>> {
    let status = response.status();
    let answer = serde_json::from_slice(&response.bytes().await.map_err(explained)?);
    let Answer { data, warnings, .. } = match answer {
        Ok(Answer { error: Some(error), .. }) => bail!("{error}"),
        _ if !status.is_success() => bail!("it answered {status}"),
        answer => answer.context("its answer is not Prometheus'")?,
    };
    // Other warnings than those about the query itself mean that some of the data could not be read.
    if let Some(warning) = warnings.iter().flatten().find(|warning| !warning.starts_with("PromQL ")) {
        bail!("its answer may be partial: {warning}");
    }
    Ok(data.context("its answer has no data")?.result.unwrap_or_default())
}

fn secret_header(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The last cause says it all, such as "connection refused".
fn explained(error: impl std::error::Error + Send + Sync + 'static) -> anyhow::Error {
    anyhow!("{}", anyhow::Error::new(error).root_cause())
}
