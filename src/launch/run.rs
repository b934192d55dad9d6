//! One run from start to end: meet the other ranks, watch over the command, and report.

use std::io::ErrorKind;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};

use anyhow::Context;
use rustix::process::Signal;

use super::command_line::{Options, say};
use super::events::{self, Event};
use super::gang::Member;
use super::meter::Meter;
use super::process::{Child, code_of_signal};
use super::{Report, contract, message};

/// `EX_TEMPFAIL` of sysexits.h.
const NOT_MET: u8 = 75;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

struct Ending {
    code: u8,
    report: Report,
}

impl Ending {
    fn before_the_start(code: u8) -> Self {
        Self { code, report: Report::default() }
    }
}

/// Runs the command, and gives the exit code for the container.
pub(super) fn run(options: &Options) -> anyhow::Result<u8> {
    let (sender, events) = mpsc::channel();
    events::catch_signals(sender.clone()).context("cannot catch signals")?;

    let (program, arguments) = options.command.split_first().context("there is no command")?;
    let observed = options.directory.join("observed");
    let mut command = Command::new(program);
    command.args(arguments).env(contract::OBSERVED, &observed);

    let Ending { code, mut report } = match Member::new(options)? {
        None => run_command(command, &events, options),
        Some(member) if member.is_worker() => {
            let server = member.ssh_server(&observed)?;
            member.meet(sender)?;
            serve(server, &events, options)
        }
        Some(member) => {
            command.envs(member.prepare()?);
            member.meet(sender)?;
            await_ranks(&events, None).unwrap_or_else(|| run_command(command, &events, options))
        }
    };
    report.observed = message::read_observed(&observed);
    message::leave(&report, &options.termination_log, options.fallback_to_logs && code != 0);
    Ok(code)
}

fn run_command(command: Command, events: &Receiver<Event>, options: &Options) -> Ending {
    let meter = Meter::start(&options.procfs);
    match spawn(command) {
        Ok(child) => watch(&child, meter, events, Role::Command),
        Err(code) => Ending::before_the_start(code),
    }
}

/// Runs a worker's ssh server for as long as rank 0 runs.
fn serve(server: Command, events: &Receiver<Event>, options: &Options) -> Ending {
    let child = match spawn(server) {
        Ok(child) => child,
        Err(code) => return Ending::before_the_start(code),
    };
    let ending = await_ranks(events, Some(&child))
        .unwrap_or_else(|| watch(&child, Meter::start(&options.procfs), events, Role::Server));
    child.kill_group();
    ending
}

fn spawn(command: Command) -> Result<Child, u8> {
    let program = command.get_program().to_owned();
    Child::spawn(command).map_err(|error| {
        say(format_args!("cannot run {}: {error}", program.display()));
        if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN }
    })
}

/// Waits until the ranks have met, or gives the ending that came first.
fn await_ranks(events: &Receiver<Event>, server: Option<&Child>) -> Option<Ending> {
    for event in events {
        match event {
            Event::Met => break,
            Event::Missed(reason) => {
                say(format_args!("the ranks did not meet in time: {reason:#}"));
                return Some(Ending { code: NOT_MET, report: Report { start_failed: true, ..Report::default() } });
            }
            Event::Signal(signal @ (Signal::TERM | Signal::INT | Signal::HUP | Signal::QUIT)) => {
                return Some(Ending::before_the_start(code_of_signal(signal.as_raw())));
            }
            Event::Signal(_) | Event::LeaderLeft => {
                if let Some(code) = server.and_then(Child::reap) {
                    return Some(Ending::before_the_start(Role::Server.code_after(code)));
                }
            }
        }
    }
    None
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Command,
    Server,
}

impl Role {
    /// A server should outlast the run, so its end is a failure whatever it says.
    fn code_after(self, childs_code: u8) -> u8 {
        if self == Self::Server { childs_code.max(1) } else { childs_code }
    }
}

/// Measures and passes signals on, until the child's work is over.
fn watch(child: &Child, mut meter: Meter, events: &Receiver<Event>, role: Role) -> Ending {
    let code = loop {
        match events.recv_timeout(meter.time_to_next_sample()) {
            Ok(Event::Signal(Signal::CHILD)) => {
                meter.before_reaping();
                if let Some(code) = child.reap() {
                    break role.code_after(code);
                }
            }
            Ok(Event::Signal(signal)) => child.signal(signal),
            Ok(Event::LeaderLeft) if role == Role::Server => break 0,
            _ => {}
        }
        meter.sample_when_due();
        // Under cgroup v1 the kernel kills one process, and the rest may hang or go on to a wrong result.
        if meter.saw_oom_kill() {
            child.kill_group();
            child.signal(Signal::KILL);
        }
    };
    let report = meter.finish();
    if report.oom_killed {
        say("the kernel killed a process in this container for lack of memory");
        return Ending { code: code_of_signal(Signal::KILL.as_raw()), report };
    }
    Ending { code, report }
}
