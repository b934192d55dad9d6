//! Reads what tests wait on without kubectl. Starting that twice a second in each test would take half the cores.

use std::sync::LazyLock;

use kube::Client;
use serde_json::Value;
use tokio::runtime::Runtime;

const OWN: &str = "apis/simsize.dev/v1alpha1";
/// The name that kubectl takes, the API, and the plural.
const KINDS: [(&str, &str, &str); 8] = [
    ("sj", OWN, "simulationjobs"),
    ("sp", OWN, "sizingprofiles"),
    ("pool", OWN, "simulationpools"),
    ("capacityplan", OWN, "capacityplans"),
    ("deployment", "apis/apps/v1", "deployments"),
    ("job", "apis/batch/v1", "jobs"),
    ("pod", "api/v1", "pods"),
    ("runhistory", OWN, "runhistories"),
];

/// The path of one object of those kinds, such as `sj/sim`.
pub fn path(namespace: &str, what: &str) -> Option<String> {
    let (kind, name) = what.split_once('/').filter(|_| !what.contains(' '))?;
    let (_, api, plural) = KINDS.into_iter().find(|known| known.0 == kind)?;
    Some(format!("/{api}/namespaces/{namespace}/{plural}/{name}"))
}

/// Only a test with a namespace calls this, so it is sure to be on the test cluster.
pub fn read(path: &str) -> Value {
    static CONNECTION: LazyLock<(Runtime, Client)> = LazyLock::new(|| {
        #[expect(deprecated, reason = "it is the provider that the program uses")]
        rustls::crypto::ring::default_provider().install_default().unwrap();
        let runtime = Runtime::new().unwrap();
        let client = runtime.block_on(Client::try_default()).unwrap();
        (runtime, client)
    });
    let (runtime, client) = &*CONNECTION;
    runtime.block_on(client.request(http::Request::get(path).body(Vec::new()).unwrap())).unwrap()
}
