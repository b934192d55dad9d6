//! How simsize is let in to a metrics store, and what it makes of a faulty one. The store here is a stand-in on
//! loopback; the cluster tests use a real one.

#![cfg(test)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use clap::Parser;
use jiff::Timestamp;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use simsize::usage::{Connection, Gauge, Level, Prometheus, Target};
use tempfile::NamedTempFile;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    connection: Connection,
}

fn install_tls() {
    #[expect(deprecated, reason = "it is the provider that the program uses")]
    rustls::crypto::ring::default_provider().install_default().ok();
}

fn client(flags: &str) -> anyhow::Result<Prometheus> {
    install_tls();
    Prometheus::new(Flags::try_parse_from(["simsize"].into_iter().chain(flags.split(' ')))?.connection)
}

/// A store that gives one answer to every request. Gives its port, and the requests in lower case.
fn store(status: &'static str, body: Value, tls: Option<ServerConfig>) -> (u16, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, (sender, requests)) = (listener.local_addr().unwrap().port(), channel());
    let kind = if body.is_object() { "application/json" } else { "text/plain" };
    let answer = format!(
        "HTTP/1.1 {status}\r\ncontent-type: {kind}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
        body.to_string().len()
    );
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let request = match tls.clone() {
                Some(tls) => serve(StreamOwned::new(ServerConnection::new(Arc::new(tls)).unwrap(), socket), &answer),
                None => serve(socket, &answer),
            };
            sender.send(request.unwrap_or_default()).ok();
        }
    });
    (port, requests)
}

fn serve(socket: impl Read + Write, answer: &str) -> std::io::Result<String> {
    let (mut reader, mut request) = (BufReader::new(socket), String::new());
    while reader.read_line(&mut request)? > 2 {}
    request.make_ascii_lowercase();
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.by_ref().take(length.unwrap_or_default()).read_to_string(&mut request)?;
    reader.get_mut().write_all(answer.as_bytes())?;
    Ok(request)
}

fn usage_of(values: Value) -> Value {
    let series = |name| json!({ "metric": { "__name__": name, "pod": "p" }, "values": values });
    let result = [series("container_memory_usage_bytes"), series("container_memory_max_usage_bytes")];
    json!({ "status": "success", "data": { "resultType": "matrix", "result": result } })
}

fn sound() -> Value {
    usage_of(json!([[5, "100"], [18, "300"]]))
}

async fn peak(prometheus: &Prometheus) -> Result<Option<u64>, String> {
    let (started_at, finished_at) = (Timestamp::UNIX_EPOCH, Timestamp::from_second(20).unwrap());
    let target = Target { pods: vec!["p".into()], container: "sim".into(), started_at, finished_at };
    let usages = prometheus.measure("sims", &[target]).await.map_err(|error| format!("{error:#}"))?;
    Ok(usages[0].map(|usage| usage.peak_memory_bytes))
}

fn file(content: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

#[tokio::test]
async fn the_prefix_headers_matchers_and_password_are_sent() {
    let ((port, requests), password) = (store("200 OK", sound(), None), file("sesame\n"));
    let flags = format!(
        "--prometheus-url http://127.0.0.1:{port}/select/7/prometheus/ --prometheus-header X-Scope-OrgID=a=b \
         --prometheus-matcher cluster=hpc --prometheus-username ali --prometheus-password-file {}",
        password.path().display()
    );
    assert_eq!(peak(&client(&flags).unwrap()).await, Ok(Some(300)));
    let request = requests.recv().unwrap();
    let parts = [
        "post /select/7/prometheus/api/v1/query_range ",
        "x-scope-orgid: a=b",
        "basic ywxponnlc2ftzq==",
        "cluster%3D%22hpc%22",
        "partial_response=false",
    ];
    assert!(parts.iter().all(|part| request.contains(part)), "{request}");
}

#[tokio::test]
async fn a_rotated_token_is_used_at_once() {
    let ((port, requests), token) = (store("200 OK", sound(), None), file(""));
    let prometheus =
        client(&format!("--prometheus-url http://127.0.0.1:{port} --prometheus-token-file {}", token.path().display()));
    for value in ["first", "second"] {
        fs::write(&token, format!("{value}\n")).unwrap();
        peak(prometheus.as_ref().unwrap()).await.unwrap();
        assert!(requests.recv().unwrap().contains(&format!("authorization: bearer {value}\r\n")));
    }
}

#[tokio::test]
async fn only_the_given_authority_is_trusted() {
    install_tls();
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let tls = ServerConfig::builder_with_provider(CryptoProvider::get_default().unwrap().clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key.into());
    let (port, _requests) = store("200 OK", sound(), Some(tls.unwrap()));
    for (authority, is_trusted) in [(own, true), (other, false)] {
        let ca = file(&authority.cert.pem());
        let flags = format!("--prometheus-url https://127.0.0.1:{port} --prometheus-ca-file {}", ca.path().display());
        assert_eq!(peak(&client(&flags).unwrap()).await.is_ok(), is_trusted);
    }
}

#[tokio::test]
async fn a_fault_is_shown_and_never_read_as_zero() {
    let failure = json!({ "status": "error", "errorType": "execution", "error": "too many samples" });
    let mut partial = sound();
    partial["warnings"] = json!(["remote_read: connection refused"]);
    for (status, body, cause) in [
        ("401 Unauthorized", json!("no org id"), "401 Unauthorized"),
        ("422 Unprocessable", failure, "too many samples"),
        ("422 Unprocessable", json!({ "status": "error", "errorType": "422", "error": "too long" }), "too long"),
        ("200 OK", partial, "may be partial: remote_read"),
        ("200 OK", json!("<html>"), "not Prometheus'"),
    ] {
        let (port, _requests) = store(status, body, None);
        let error = peak(&client(&format!("--prometheus-url http://127.0.0.1:{port}")).unwrap()).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn remarks_on_the_query_and_other_stores_statistics_spoil_no_answer() {
    let mut answer = sound();
    (answer["warnings"], answer["data"]["stats"]) = (json!(["PromQL info: no counter"]), json!({ "samples": {} }));
    let (port, _requests) = store("200 OK", answer, None);
    assert_eq!(peak(&client(&format!("--prometheus-url http://127.0.0.1:{port}")).unwrap()).await, Ok(Some(300)));
}

#[tokio::test]
async fn a_store_that_never_answers_is_a_fault() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let prometheus = client(&format!("--prometheus-url http://{}", silent.local_addr().unwrap())).unwrap();
    assert!(peak(&prometheus).await.unwrap_err().contains("timed out"));
}

#[tokio::test]
async fn a_gauge_that_is_no_amount_is_unknown_and_one_with_a_failing_target_is_partial() {
    let (gauge, failing) = (Gauge::new("tasks", &[].into()).unwrap(), json!({ "instance": "queue-1" }));
    let series = |metric: &Value, value| json!({ "metric": metric, "value": [5, value] });
    for (result, level) in [
        (vec![series(&json!({}), "NaN")], None),
        (vec![series(&failing, "1")], None),
        (vec![series(&json!({}), "42")], Some(Level { value: 42.0, is_partial: false })),
        (vec![series(&failing, "1"), series(&json!({}), "2")], Some(Level { value: 2.0, is_partial: true })),
    ] {
        let (port, _requests) = store("200 OK", json!({ "data": { "result": result } }), None);
        let prometheus = client(&format!("--prometheus-url http://127.0.0.1:{port}")).unwrap();
        assert_eq!(prometheus.gauge("sims", &gauge).await.unwrap(), level);
    }
}

#[tokio::test]
async fn samples_that_are_not_amounts_leave_a_run_unmeasured() {
    let (port, _requests) =
        store("200 OK", usage_of(json!([[5, "1"], [16, "NaN"], [17, "-1"], [18, "+Inf"], [19, "0"]])), None);
    assert_eq!(peak(&client(&format!("--prometheus-url http://127.0.0.1:{port}")).unwrap()).await, Ok(None));
}

#[tokio::test]
async fn a_store_without_container_metrics_fails_the_probe() {
    let (port, _requests) =
        store("200 OK", json!({ "status": "success", "data": { "resultType": "vector", "result": [] } }), None);
    let error = client(&format!("--prometheus-url http://127.0.0.1:{port}")).unwrap().probe().await.unwrap_err();
    assert!(error.to_string().contains("/metrics/cadvisor"));
}

#[test]
fn settings_that_could_leak_or_alter_a_query_are_refused() {
    for (flags, cause) in [
        ("--prometheus-url http://ali:sesame@127.0.0.1", "must not hold credentials"),
        ("--prometheus-url http://127.0.0.1 --prometheus-matcher a}or{b=c", "is not a label name"),
    ] {
        let error = client(flags).err().unwrap().to_string();
        assert!(error.contains(cause) && !error.contains("sesame"), "{error}");
    }
}
