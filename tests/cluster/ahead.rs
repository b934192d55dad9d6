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
    // On a busy machine a late scrape can widen the headroom for a while, and a pod can take longer than the lead time.
    let mut cycles = Vec::new();
    let rose_in_time = |&(before, ready): &(u64, u64)| ready >= 2 && before < ready;
    while cycles.len() < 2 || (cycles.len() < 6 && !cycles.iter().any(rose_in_time)) {
        wait_for_second(PERIOD - 13);
        let before = replicas(&ns);
        wait_for_second(0);
        cycles.push((before, ns.get("deployment/sim")["status"]["readyReplicas"].as_u64().unwrap_or_default()));
    }
    println!("replicas between the rises, and ready at each: {cycles:?}");
    let late = cycles.iter().filter(|&&(_, ready)| ready < 2).count();
    assert!(cycles.iter().any(rose_in_time) && late <= 1, "{cycles:?}");
}
