//! A pool on a repeating load. This is the longest test, and its name has it start early.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::pools::{once, pool, queue, replicas, small, workers};
use crate::support::*;

#[test]
#[ignore = "needs a cluster"]
fn after_a_few_cycles_replicas_are_ready_before_each_rise_and_gone_between() {
    const PERIOD: i64 = 36;
    let ns = Namespace::new();
    workers(&ns, 0, "trap sleep 600", small());
    queue(&ns, 8, 0, PERIOD as u32);
    let wait_for_second = |phase: i64| {
        sleep(Duration::from_millis(
            (1000 * phase - jiff::Timestamp::now().as_millisecond()).rem_euclid(1000 * PERIOD) as u64
        ))
    };
    // The pool comes late, as after a restart, so it can know the cycle only from Prometheus.
    sleep(Duration::from_secs(7 * PERIOD as u64 / 2));
    ns.apply(&pool("sim", json!({ "leadTime": "8s", "interval": "1s" })));
    once(&ns, "sim", "Measuring", "Measuring");
    wait_for_second(PERIOD - 15);
    let cycles = [(); 2].map(|()| {
        let between = replicas(&ns);
        wait_for_second(0);
        let ready = ns.get("deployment/sim")["status"]["readyReplicas"].as_u64().unwrap_or_default();
        wait_for_second(PERIOD - 15);
        (ready, between.min(replicas(&ns)))
    });
    println!("ready at each rise, and replicas between: {cycles:?}; {}", ns.get("pool/sim")["status"]);
    assert!(cycles.iter().all(|&(ready, between)| ready >= 2 && between < ready), "{cycles:?}");
}
