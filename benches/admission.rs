//! How long the installed operator takes to size a pod, over TLS, at 500 reviews a second: idle, and while refitting.
//!
//! It needs the test cluster: see docs/adopting.md.

use std::io::Write;
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use reqwest::{Certificate, Client};
use serde_json::json;

const NAMESPACE: &str = "admission-benchmark";
const HOST: &str = "simsize.simsize-system.svc";
const PERIOD: Duration = Duration::from_millis(2);
const REVIEWS: u32 = 5000;

fn run(program: &str, arguments: &str, input: &str) -> Result<String> {
    let mut child =
        Command::new(program).args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().context("no input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{program} {arguments} failed");
    Ok(String::from_utf8(output.stdout)?)
}

fn set_profile(risk_percent: f64) -> Result<String> {
    let adopt = json!({ "selector": { "matchLabels": { "app": "sim" } }, "mode": "Apply" });
    let spec = json!({ "adopt": adopt, "memory": { "oomRiskPercent": risk_percent } });
    let profile = json!({ "apiVersion": "simsize.dev/v1alpha1", "kind": "SizingProfile", "metadata": { "name": "sim" }, "spec": spec });
    run("kubectl", &format!("-n {NAMESPACE} apply -f -"), &profile.to_string())
}

fn review(turn: u32) -> String {
    let arguments = format!("--cells {} --layers {} --steps 500", 10 + turn % 90, 1 + turn % 7);
    let container = json!({ "name": "sim", "image": "sim", "args": arguments.split(' ').collect_vec(), "resources": { "requests": { "memory": "8Gi" } } });
    let pod = json!({ "metadata": { "labels": { "app": "sim" } }, "spec": { "containers": [container] } });
    json!({ "request": { "uid": turn.to_string(), "namespace": NAMESPACE, "object": pod } }).to_string()
}

async fn is_sized(client: &Client, body: String) -> Result<bool> {
    Ok(client.post(format!("https://{HOST}/pods")).body(body).send().await?.text().await?.contains("JSONPatch"))
}

/// Reviews are sent on schedule whether or not earlier ones have been answered, so a stall cannot hide.
async fn measure(client: &Client, label: &str) -> Result<()> {
    let (mut schedule, mut sent) = (tokio::time::interval(PERIOD), Vec::new());
    for turn in 0..REVIEWS {
        let (client, body) = (client.clone(), review(turn));
        schedule.tick().await;
        sent.push(tokio::spawn(async move {
            let start = Instant::now();
            ensure!(is_sized(&client, body).await?, "a pod was not sized");
            Ok(start.elapsed())
        }));
    }
    let times: Vec<Duration> = futures::future::try_join_all(sent).await?.into_iter().try_collect()?;
    let times = times.into_iter().sorted().collect_vec();
    let [median, tail] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!("{label}: median {median:.2?}, 99th percentile {tail:.2?}");
    Ok(())
}

async fn connect() -> Result<Client> {
    let address = run("kubectl", "-n simsize-system get service simsize -o jsonpath={.spec.clusterIP}", "")?;
    let authority = "get mutatingwebhookconfiguration simsize -o jsonpath={.webhooks[0].clientConfig.caBundle}";
    run("kubectl", "wait --for create mutatingwebhookconfiguration/simsize --timeout 1m", "")?;
    let authority = Certificate::from_pem(&BASE64_STANDARD.decode(run("kubectl", authority, "")?)?)?;
    let client = Client::builder()
        .no_proxy()
        .tls_certs_only([authority])
        .resolve(HOST, SocketAddr::new(address.parse()?, 443))
        .build()?;
    for _ in 0..120 {
        if is_sized(&client, review(0)).await? {
            return Ok(client);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    anyhow::bail!("the profile never came to size pods")
}

async fn benchmark() -> Result<()> {
    let row = |run: u64| {
        format!("{},{},500,{}\n", 10 + run % 90, 1 + run % 7, ((10 + run % 90) * (1 + run % 7) + run % 3 + 30) << 20)
    };
    let history = format!("cells,layers,steps,peak_memory_bytes\n{}", (0..5000).map(row).join(""));
    set_profile(2.0)?;
    run(env!("CARGO_BIN_EXE_simsize"), &format!("history import sim - -n {NAMESPACE}"), &history)?;
    let client = connect().await?;
    tokio::time::sleep(Duration::from_secs(5)).await;
    measure(&client, "idle").await?;

    // Another risk means fitting the whole history again.
    set_profile(1.0)?;
    measure(&client, "during a refit of 5,000 runs").await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    ensure!(std::env::var_os("SIMSIZE_DEV_CLUSTER").is_some(), "there is no test cluster: run this through ./dev exec");
    #[expect(deprecated, reason = "it is the provider that the program uses")]
    rustls::crypto::ring::default_provider().install_default().ok();
    run("kubectl", &format!("create namespace {NAMESPACE}"), "")?;
    let result = benchmark().await;
    run("kubectl", &format!("delete namespace {NAMESPACE}"), "")?;
    result
}
