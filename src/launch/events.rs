//! All that the launcher waits for arrives on one channel, so that it sleeps in one place.

use std::io;
use std::sync::mpsc::Sender;
use std::thread;

use rustix::process::Signal;
use signal_hook::iterator::Signals;

/// All that can be caught, but for those that the kernel aims at the launcher itself: faults, pipes and job control.
const CAUGHT: [Signal; 15] = [
    Signal::CHILD,
    Signal::HUP,
    Signal::INT,
    Signal::QUIT,
    Signal::ABORT,
    Signal::USR1,
    Signal::USR2,
    Signal::ALARM,
    Signal::TERM,
    Signal::CONT,
    Signal::TSTP,
    Signal::URG,
    Signal::XCPU,
    Signal::WINCH,
    Signal::POWER,
];

pub(super) enum Event {
    Signal(Signal),
    /// Every rank is ready.
    Met,
    /// The ranks did not meet in time, for this reason.
    Missed(anyhow::Error),
    /// Rank 0's launcher has ended.
    LeaderLeft,
}

/// From now on, turns signals into events.
pub(super) fn catch_signals(events: Sender<Event>) -> io::Result<()> {
    let mut signals = Signals::new(CAUGHT.map(Signal::as_raw))?;
    thread::Builder::new().spawn(move || {
        signals.forever().filter_map(Signal::from_named_raw).try_for_each(|signal| events.send(Event::Signal(signal)))
    })?;
    Ok(())
}
