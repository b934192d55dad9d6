//! The client for Prometheus, or any store with its HTTP API.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use prometheus_http_query::response::{InstantVector, RangeVector, Sample};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Url};

use super::demand::{self, Gauge, Source};
use super::need::{Moment, Samples, Usage, WORKING_SET};
use super::nodes::{self, NodeSample};
use super::query::{self, Page, Target};
use crate::balance::Index;

const RUNNING_PODS_A_QUERY: usize = 500;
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

/// Asks Prometheus what containers used.
pub struct Prometheus {
    client: prometheus_http_query::Client,
    connection: Connection,
}

impl Prometheus {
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
        Ok(Self { client, connection })
    }

    /// Succeeds if Prometheus answers and has container metrics.
    pub async fn probe(&self) -> Result<()> {
        let answer = self.instant(query::probe(&self.connection.matchers)).await?;
        ensure!(!answer.is_empty(), "it has no {WORKING_SET}; does it scrape the kubelets' /metrics/cadvisor?");
        Ok(())
    }

    /// The use of each target in turn, or none for one with a pod that was too thinly sampled.
    pub async fn measure(&self, namespace: &str, targets: &[Target]) -> Result<Vec<Option<Usage>>> {
        let mut pods = HashMap::new();
        for page in Page::covering(targets) {
            for series in self.range(page.promql(namespace, &self.connection.matchers), page.range()).await? {
                add_series(&mut pods, &series);
            }
        }
        let usage = |target: &Target| {
            let (started, finished) = (target.started_at.as_second(), target.finished_at.as_second());
            let ranks = target.pods.iter().map(|pod| Usage::from_samples(pods.get(pod)?, started, finished));
            ranks.collect::<Option<Vec<_>>>()?.into_iter().reduce(Usage::max)
        };
        Ok(targets.iter().map(usage).collect())
    }

    /// The latest sample of each running pod that has one, by name.
    pub async fn latest(&self, namespace: &str, container: &str, pods: &[String]) -> Result<HashMap<String, Moment>> {
        let mut values = HashMap::<_, BTreeMap<_, _>>::new();
        for page in pods.chunks(RUNNING_PODS_A_QUERY) {
            for series in self.instant(query::latest(namespace, container, page, &self.connection.matchers)).await? {
                let (mut labels, sample) = series.into_inner();
                if let (Some(pod), Some(name), true) =
                    (labels.remove("pod"), labels.remove("series"), is_amount(&sample))
                {
                    values.entry(pod).or_default().insert(name, sample.value());
                }
            }
        }
        Ok(values.into_iter().filter_map(|(pod, values)| Some((pod, Moment::new(&values)?))).collect())
    }

    /// The cores that running pods use, by pod and container.
    pub async fn cores(&self, namespace: &str, pods: &[String]) -> Result<HashMap<String, HashMap<String, f64>>> {
        let mut cores = HashMap::<_, HashMap<_, _>>::new();
        for page in pods.chunks(RUNNING_PODS_A_QUERY) {
            let answer = self.instant(demand::cores_now(namespace, page, &self.connection.matchers)).await?;
            for (mut labels, sample) in
                answer.into_iter().map(InstantVector::into_inner).filter(|(_, it)| is_amount(it))
            {
                if let Some((pod, container)) = labels.remove("pod").zip(labels.remove("container")) {
                    cores.entry(pod).or_default().insert(container, sample.value());
                }
            }
        }
        Ok(cores)
    }

    /// A gauge's value, unless it is missing, stale or no amount.
    pub async fn gauge(&self, namespace: &str, gauge: &Gauge) -> Result<Option<f64>> {
        let answer = self.instant(self.gauge_query(namespace, gauge)).await?;
        Ok(answer.first().map(InstantVector::sample).filter(|sample| is_amount(sample)).map(Sample::value))
    }

    /// The demand in each of these steps, which end at their number times `step_seconds` in Unix time.
    pub async fn history(
        &self,
        namespace: &str,
        source: &Source,
        steps: Range<i64>,
        step_seconds: i64,
        interval_seconds: i64,
    ) -> Result<Vec<Option<f64>>> {
        let resolution = demand::resolution(step_seconds, interval_seconds);
        let level = match source {
            Source::Gauge(gauge) => self.gauge_query(namespace, gauge),
            Source::Cores(pods) => demand::cores_over(namespace, pods, &self.connection.matchers, resolution),
        };
        let range = (steps.start.max(0) * step_seconds, (steps.end - 1) * step_seconds, step_seconds);
        let answer = self.range(demand::peaks(level, step_seconds, resolution), range).await?;
        let samples = answer.iter().flat_map(RangeVector::samples).filter(|sample| is_amount(sample));
        let by_step: HashMap<_, _> = samples.map(|it| (it.timestamp() as i64 / step_seconds, it.value())).collect();
        Ok(steps.map(|step| by_step.get(&step).copied()).collect())
    }

    /// Every node's load indexes, those from the better source first.
    pub async fn nodes(&self) -> Result<Vec<NodeSample>> {
        let mut samples = Vec::new();
        for index in Index::ALL {
            for promql in nodes::queries(index, &self.connection.matchers).collect::<Vec<_>>() {
                samples.extend(self.instant(promql).await?.iter().filter(|it| is_amount(it.sample())).filter_map(
                    |series| {
                        let (labels, value) = (series.metric(), series.sample().value());
                        let host = labels
                            .get("node")
                            .map(String::as_str)
                            .or(labels.get("instance").map(|it| nodes::host(it)))?;
                        Some(NodeSample { host: host.into(), index, value })
                    },
                ));
            }
        }
        Ok(samples)
    }

    fn gauge_query(&self, namespace: &str, gauge: &Gauge) -> String {
        let is_shared = self.connection.shared_metrics.iter().any(|name| name == gauge.metric());
        gauge.promql(Some(namespace).filter(|_| !is_shared), &self.connection.matchers)
    }

    async fn instant(&self, promql: String) -> Result<Vec<InstantVector>> {
        let mut request = self.client.query(promql);
        request = WHOLE_ANSWERS.into_iter().fold(request, |request, (name, value)| request.query(name, value));
        if let Some(credentials) = self.credentials()? {
            request = request.header(AUTHORIZATION, credentials);
        }
        let (data, _) = request.post().await.map_err(explained)?.into_inner();
        data.into_vector().map_err(|_| anyhow!("it did not answer an instant query with a vector"))
    }

    async fn range(&self, promql: String, (start, end, step): (i64, i64, i64)) -> Result<Vec<RangeVector>> {
        let mut request = self.client.query_range(promql, start, end, step as f64);
        request = WHOLE_ANSWERS.into_iter().fold(request, |request, (name, value)| request.query(name, value));
        if let Some(credentials) = self.credentials()? {
            request = request.header(AUTHORIZATION, credentials);
        }
        let (data, _) = request.post().await.map_err(explained)?.into_inner();
        data.into_matrix().map_err(|_| anyhow!("it did not answer a range query with a matrix"))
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

fn add_series(pods: &mut HashMap<String, Samples>, series: &RangeVector) {
    let (Some(pod), Some(metric)) = (series.metric().get("pod"), series.metric().get("__name__")) else { return };
    let samples = pods.entry(pod.clone()).or_default();
    for sample in series.samples().iter().filter(|sample| is_amount(sample)) {
        samples.entry(sample.timestamp() as i64).or_default().insert(metric.clone(), sample.value());
    }
}

fn is_amount(sample: &Sample) -> bool {
    (0.0..f64::INFINITY).contains(&sample.value())
}

fn secret_header(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The last cause says it all, such as "connection refused" or "401 Unauthorized".
fn explained(error: prometheus_http_query::Error) -> anyhow::Error {
    anyhow!("{}", anyhow::Error::new(error).root_cause())
}
