//! When to trim a running pod's CPU request.

use super::Trace;

/// Use is averaged over spans at least this long, and the busiest span counts.
const SPAN_SECONDS: f64 = 10.0;
/// A longer span is an outage, whose average hides any burst.
const LONGEST_SPAN_SECONDS: f64 = 150.0;
const SECONDS_NEEDED: f64 = 30.0;
const HEADROOM: f64 = 1.25;
/// A run that is only waiting keeps enough weight to wake up on a busy node.
const LEAST_CORES: f64 = 0.05;
/// A resize is worth making only where it frees at least this share of the request.
const LEAST_FREED: f64 = 0.4;

/// The most cores that a run has kept busy.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct CpuUse {
    /// The run's age and CPU time when the open span began.
    span_start: Option<(f64, f64)>,
    judged_seconds: f64,
    busiest_cores: f64,
}

impl CpuUse {
    pub fn push(&mut self, seconds: f64, cpu_seconds: f64) {
        let (start, cpu_at_start) = *self.span_start.get_or_insert((seconds, cpu_seconds));
        let (span, used) = (seconds - start, cpu_seconds - cpu_at_start);
        if span < SPAN_SECONDS {
            return;
        }
        self.span_start = Some((seconds, cpu_seconds));
        // A counter that fell was reset, and says nothing of the span.
        if used >= 0.0 {
            self.judged_seconds += if span > LONGEST_SPAN_SECONDS { 0.0 } else { span };
            self.busiest_cores = self.busiest_cores.max(used / span);
        }
    }
}

/// The smaller CPU request that the run should get now, or none to leave it alone.
pub fn trimmed_cores(trace: &Trace, request_cores: f64) -> Option<f64> {
    let cores = (trace.cpu.busiest_cores * HEADROOM).max(LEAST_CORES);
    (trace.cpu.judged_seconds >= SECONDS_NEEDED && cores <= request_cores * (1.0 - LEAST_FREED)).then_some(cores)
}
