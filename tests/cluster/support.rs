//! A throwaway namespace, and the commands that a user would run in it.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::thread::{panicking, sleep};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::polling::{path, read};

pub const MIB: f64 = 1_048_576.0;
const PATIENCE: Duration = Duration::from_secs(300);

/// Tests that stop the operator or Prometheus, or need the node's cores, run alone.
static CLUSTER: RwLock<()> = RwLock::new(());

pub struct Namespace {
    pub name: String,
    _shared: Option<RwLockReadGuard<'static, ()>>,
    _alone: Option<RwLockWriteGuard<'static, ()>>,
}

/// One line of `simsize history export`.
#[derive(Debug, Clone, PartialEq)]
pub struct Record(BTreeMap<String, String>);

impl Record {
    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("no number in {column} of {self:?}"))
    }

    pub fn peak_mib(&self) -> f64 {
        self.number("peak_memory_bytes") / MIB
    }

    pub fn given_mib(&self) -> f64 {
        self.number("requested_memory_bytes") / MIB
    }
}

/// A job named `sim` that runs the test workload's `steps` under the launcher. `more` is merged into its spec.
pub fn job(steps: &str, memory: &str, more: Value) -> Value {
    let mut job = json!({
        "apiVersion": "simsize.dev/v1alpha1",
        "kind": "SimulationJob",
        "metadata": { "name": "sim" },
        "spec": { "template": { "spec": {
            "terminationGracePeriodSeconds": 2,
            "containers": [{
                "name": "sim",
                "image": "localhost/workload:dev",
                "command": ["workload"],
                "args": steps.split_whitespace().collect::<Vec<_>>(),
                "resources": { "requests": { "cpu": "20m", "memory": memory } },
            }],
        } } },
    });
    job["spec"].as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    job
}

/// A job that runs a shell script.
pub fn script(script: &str, more: Value) -> Value {
    let mut job = job("", "32Mi", more);
    container(&mut job)["image"] = json!("localhost/busybox:dev");
    container(&mut job)["command"] = json!(["sh", "-c", script]);
    job
}

/// The same job run by its image's entry point, so that only Prometheus can measure it.
pub fn by_entry_point(mut job: Value) -> Value {
    container(&mut job).as_object_mut().unwrap().remove("command");
    job
}

pub fn container(job: &mut Value) -> &mut Value {
    &mut job["spec"]["template"]["spec"]["containers"][0]
}

pub fn grid(name: &str, values: impl serde::Serialize) -> Value {
    json!({ "grid": [{ "name": name, "values": values }] })
}

pub fn profile(spec: Value) -> Value {
    json!({ "apiVersion": "simsize.dev/v1alpha1", "kind": "SizingProfile", "metadata": { "name": "sim" }, "spec": spec })
}

/// The objects of a file in `examples/`.
pub fn examples(name: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(&std::fs::read_to_string(format!("examples/{name}.yaml")).unwrap()).unwrap()
}

/// A profile that adopts the pods of [`plain_pod`].
pub fn adopting(mode: &str, limits: &str) -> Value {
    profile(json!({ "adopt": { "selector": { "matchLabels": { "app": "sim" } }, "mode": mode, "limits": limits } }))
}

pub fn plain_pod(name: &str, steps: &str, resources: Value) -> Value {
    let mut spec = by_entry_point(job(steps, "", json!({})))["spec"]["template"]["spec"].take();
    (spec["restartPolicy"], spec["containers"][0]["resources"]) = (json!("Never"), resources);
    json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": name, "labels": { "app": "sim" } }, "spec": spec })
}

/// The memory in the `requests` or `limits` of a pod's first container.
pub fn mib(pod: &Value, side: &str) -> f64 {
    simsize::data::quantity::parse(pod["spec"]["containers"][0]["resources"][side]["memory"].as_str().unwrap()).unwrap()
        / MIB
}

pub fn condition<'a>(object: &'a Value, type_: &str) -> &'a Value {
    let conditions = object["status"]["conditions"].as_array();
    conditions.and_then(|all| all.iter().find(|condition| condition["type"] == type_)).unwrap_or(&Value::Null)
}

#[track_caller]
pub fn assert_says(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in {}", text.to_string());
}

/// Standard output, or standard error if the program fails.
pub fn run(program: &str, arguments: &[&str], input: &str) -> Result<String, String> {
    // Never someone's own cluster.
    assert!(std::env::var_os("SIMSIZE_DEV_CLUSTER").is_some(), "there is no test cluster: run these through ./dev");
    let mut command = Command::new(program);
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Runs kubectl in the operator's namespace.
pub fn system(arguments: &str) -> String {
    run("kubectl", &["-n", "simsize-system"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>(), "").unwrap()
}

/// The name of the operator's pod that holds the Lease.
pub fn leader() -> String {
    let holder = || Some(system("get lease simsize -o jsonpath={.spec.holderIdentity}")).filter(|it| !it.is_empty());
    until("a replica leads", holder)
}

/// The value of a series in the metrics of one of the operator's pods.
pub fn metric(pod: &str, series: &str) -> Option<f64> {
    let text = system(&format!("get --raw /api/v1/namespaces/simsize-system/pods/{pod}:8080/proxy/metrics"));
    text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}

/// The checks of `simsize doctor` that fail, with what each found.
pub fn failed_checks() -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_simsize")).arg("doctor").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let failed: String = text.split_inclusive('\n').filter(|line| line.starts_with("failed")).collect();
    assert_eq!(output.status.success(), failed.is_empty(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    failed
}

#[track_caller]
pub fn until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        sleep(Duration::from_millis(700));
    }
}

impl Namespace {
    pub fn new() -> Self {
        Self::create(Some(CLUSTER.read().unwrap_or_else(PoisonError::into_inner)), None)
    }

    /// Taking the shared lock twice could deadlock with a test that waits to run alone.
    pub fn pair() -> (Self, Self) {
        (Self::new(), Self::create(None, None))
    }

    pub fn alone() -> Self {
        Self::create(None, Some(CLUSTER.write().unwrap_or_else(PoisonError::into_inner)))
    }

    fn create(_shared: Option<RwLockReadGuard<'static, ()>>, _alone: Option<RwLockWriteGuard<'static, ()>>) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        run("kubectl", &["create", "namespace", &name], "").unwrap();
        Self { name, _shared, _alone }
    }

    pub fn run(&self, program: &str, arguments: &str, input: &str) -> Result<String, String> {
        run(program, &arguments.split(' ').chain(["-n", &self.name]).collect::<Vec<_>>(), input)
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.run("kubectl", arguments, "").unwrap()
    }

    pub fn try_simsize(&self, arguments: &str, input: &str) -> Result<String, String> {
        self.run(env!("CARGO_BIN_EXE_simsize"), arguments, input)
    }

    #[track_caller]
    pub fn simsize(&self, arguments: &str) -> String {
        self.try_simsize(arguments, "").unwrap()
    }

    pub fn try_apply(&self, object: &Value) -> Result<String, String> {
        self.run("kubectl", "apply -f -", &object.to_string())
    }

    #[track_caller]
    pub fn apply(&self, object: &Value) {
        self.try_apply(object).unwrap();
    }

    /// Applies an object of the core API, named `sim`.
    pub fn apply_core(&self, kind: &str, field: &str, value: Value) {
        self.apply(&json!({ "apiVersion": "v1", "kind": kind, "metadata": { "name": "sim" }, field: value }));
    }

    pub fn get(&self, what: &str) -> Value {
        match path(&self.name, what) {
            Some(path) => read(&path),
            None => self.kubectl(&format!("get {what} -o json")).parse().unwrap(),
        }
    }

    pub fn list(&self, what: &str) -> Vec<Value> {
        self.get(what)["items"].as_array().unwrap().clone()
    }

    /// The job `sim`, once its status passes a test.
    #[track_caller]
    pub fn once(&self, what: &str, passes: impl Fn(&Value) -> bool) -> Value {
        until(what, || Some(self.get("sj/sim")).filter(&passes))
    }

    /// The condition of the job `sim`, once it has this status.
    #[track_caller]
    pub fn once_condition(&self, type_: &str, status: &str) -> Value {
        condition(&self.once(type_, |job| condition(job, type_)["status"] == status), type_).clone()
    }

    /// The status of a job, once it has ended.
    #[track_caller]
    pub fn ended(&self, name: &str) -> Value {
        let has_ended = |job: &Value| {
            let status = &job["status"];
            (status["phase"] == "Succeeded" || status["phase"] == "Failed")
                && status["observedGeneration"] == job["metadata"]["generation"]
        };
        until("the job has ended", || Some(self.get(&format!("sj/{name}"))).filter(has_ended))["status"].take()
    }

    /// Waits for the job `sim` to succeed, and gives its history.
    #[track_caller]
    pub fn succeeded(&self) -> Vec<Record> {
        assert_eq!(self.ended("sim")["phase"], "Succeeded");
        self.history("sim")
    }

    /// Applies a job, waits for it to succeed, and gives its profile's history.
    #[track_caller]
    pub fn complete(&self, job: &Value) -> Vec<Record> {
        self.apply(job);
        let name = job["metadata"]["name"].as_str().unwrap();
        assert_eq!(self.ended(name)["phase"], "Succeeded");
        self.history(job["spec"]["profile"].as_str().unwrap_or(name))
    }

    pub fn history(&self, profile: &str) -> Vec<Record> {
        let csv = self.simsize(&format!("history export {profile}"));
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(|row| Record(row.unwrap())).collect()
    }

    pub fn runs(&self, job: &str) -> Vec<Value> {
        serde_json::from_str(&self.simsize(&format!("runs {job} -o json"))).unwrap()
    }

    /// The name of a running pod of this attempt number.
    #[track_caller]
    pub fn running_pod(&self, attempt: u32) -> String {
        let query = format!("pods -l simsize.dev/attempt={attempt} --field-selector status.phase=Running");
        until("a pod runs", || Some(self.list(&query).first()?["metadata"]["name"].as_str()?.to_owned()))
    }

    /// What a pod or Job would be created as.
    pub fn dry_run(&self, object: &Value) -> Value {
        self.run("kubectl", "create --dry-run=server -o json -f -", &object.to_string()).unwrap().parse().unwrap()
    }

    /// The same, once the webhook sizes it.
    #[track_caller]
    pub fn until_sized(&self, object: &Value) -> Value {
        until("the webhook sizes it", || {
            Some(self.dry_run(object)).filter(|it| it.to_string().contains("simsize.dev/why"))
        })
    }

    pub fn evict(&self, pod: &str) {
        let eviction = json!({ "apiVersion": "policy/v1", "kind": "Eviction", "metadata": { "name": pod } });
        let path = format!("/api/v1/namespaces/{}/pods/{pod}/eviction", self.name);
        run("kubectl", &["create", "--raw", &path, "-f", "-"], &eviction.to_string()).unwrap();
    }

    pub fn logs(&self, selector: &str) -> String {
        self.kubectl(&format!("logs -c sim --tail -1 -l {selector}"))
    }

    /// The message of the first Event of this reason, once there is one.
    #[track_caller]
    pub fn event(&self, reason: &str) -> String {
        let query = format!("events --field-selector reason={reason}");
        until(reason, || Some(self.list(&query).first()?["message"].as_str()?.to_owned()))
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        if panicking() {
            let events = "events --types Warning";
            for query in [
                "get sj,sp,pool,plan,lp -o jsonpath={.items[*].status}",
                "get pods",
                events,
                "logs --tail 20 -l simsize.dev/job",
            ] {
                eprintln!("{}", self.run("kubectl", query, "").unwrap_or_else(|error| error));
            }
            eprintln!("{}", self.try_simsize("runs sim", "").unwrap_or_default());
        }
        // The jobs go first, so that they do not try to replace what the namespace's deletion takes.
        self.run("kubectl", "delete sj --all --wait=false", "").ok();
        run("kubectl", &["delete", "namespace", "--wait=false", &self.name], "").ok();
    }
}

pub fn outcomes(history: &[Record]) -> Vec<&str> {
    history.iter().map(|record| record.text("outcome")).collect()
}
