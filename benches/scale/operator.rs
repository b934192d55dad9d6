//! The operator as a child process, and what can be read of it from outside.

use std::fs;
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tokio::time::sleep;

const PROGRAM: &str = env!("CARGO_BIN_EXE_simsize");
const ADDRESS: &str = "127.0.0.1:18080";
const TICKS_A_SECOND: f64 = 100.0;
pub const WRITES: &str = r#"simsize_api_requests_total{access="write"}"#;

/// Killed when it is dropped.
pub struct Operator(Child);

impl Operator {
    /// Returns once it is ready and leads.
    pub async fn start(store: SocketAddr) -> Result<Self> {
        let arguments =
            format!("run --prometheus-url http://{store} --listen {ADDRESS} --pod-name bench --log-level warn");
        // The variable is as the chart sets it.
        let child = Command::new(PROGRAM).args(arguments.split(' ')).env("MALLOC_ARENA_MAX", "2").spawn()?;
        let (operator, begun) = (Self(child), Instant::now());
        while operator.metric("simsize_leader").await.ok() != Some(1.0) {
            ensure!(begun.elapsed().as_secs() < 60, "the operator did not come to lead");
            sleep(Duration::from_millis(50)).await;
        }
        Ok(operator)
    }

    pub async fn metric(&self, series: &str) -> Result<f64> {
        let http = reqwest::Client::builder().tls_certs_only([]).build()?;
        let text = http.get(format!("http://{ADDRESS}/metrics")).send().await?.text().await?;
        text.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok()).context("no such series")
    }

    pub fn cpu_seconds(&self) -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        Ok(stat.split(' ').skip(13).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
    }

    /// The most that it has had resident.
    pub fn peak_mib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        Ok(kib.context("no VmHWM")?.parse::<f64>()? / 1024.0)
    }

    /// Waits for its first quiet second.
    pub async fn settle(&self) -> Result<()> {
        loop {
            let before = self.cpu_seconds()?;
            sleep(Duration::from_secs(1)).await;
            if self.cpu_seconds()? - before < 0.1 {
                return Ok(());
            }
        }
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Prints how long a command takes.
pub fn time_command(arguments: &str, namespace: &str) -> Result<()> {
    let (mut command, begun) = (Command::new(PROGRAM), Instant::now());
    command.args(arguments.split(' ')).args(["-n", namespace]).stdout(Stdio::null());
    ensure!(command.status()?.success(), "{arguments} failed");
    println!("  simsize {arguments}: {:.2} s", begun.elapsed().as_secs_f64());
    Ok(())
}
