//! When to trim a running pod's CPU request.

use super::Trace;

const SECONDS_NEEDED: f64 = 30.0;

/// The smaller CPU request that the run should get now, or none to leave it alone.
pub fn trimmed_cores(trace: &Trace, request_cores: f64) -> Option<f64> {
    let [first, .., last] = trace.samples() else { return None };
    let seconds = last.seconds - first.seconds;
    let used = (last.cpu_seconds? - first.cpu_seconds?) / seconds;
    (seconds >= SECONDS_NEEDED && used < 0.4 * request_cores).then_some((used * 1.5).max(0.01))
}
