//! One run from start to end: meet the other ranks, watch over the command, and report.

use std::io::ErrorKind;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};

use anyhow::Context;
use rustix::process::Signal;

use super::command_line::{OWN_FAILURE, Options, say};
use super::events::{self, Event};
use super::gang::Member;
use super::meter::Meter;
use super::process::{Child, code_of_signal};
use super::{Report, contract, message};

/// `EX_TEMPFAIL` of sysexits.h.
const NOT_MET: u8 = 75;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Why the command never ran.
struct NoStart {
    code: u8,
    reason: String,
}

impl From<anyhow::Error> for NoStart {
    fn from(error: anyhow::Error) -> Self {
        Self { code: OWN_FAILURE, reason: format!("{error:#}") }
    }
}

/// Runs the command, leaves the report, and gives the exit code for the container.
pub(super) fn run(options: &Options) -> u8 {
    match attempt(options) {
        Ok((code, report)) => {
            let observed = message::read_observed(&options.observed_file());
            let log_stands_in = options.fallback_to_logs && code != 0;
            message::leave(&Report { observed, ..report }, &options.termination_log, log_stands_in);
            code
        }
        Err(NoStart { code, reason }) => {
            say(&reason);
            let report = Report { start_failed: code == NOT_MET, ..Report::default() };
            message::leave_with_reason(&report, &options.termination_log, &reason);
            code
        }
    }
}

fn attempt(options: &Options) -> Result<(u8, Report), NoStart> {
    let (sender, events) = mpsc::channel();
    events::catch_signals(sender.clone()).context("cannot catch signals")?;

    let (program, arguments) = options.command.split_first().context("there is no command")?;
    let mut command = Command::new(program);
    command.args(arguments).env(contract::OBSERVED, options.observed_file());

    if let Some(member) = Member::new(options)? {
        if member.is_worker() {
            let server = spawn(member.ssh_server()?)?;
            member.meet(sender)?;
            await_ranks(&events, Some(&server))?;
            return Ok(watch(&server, Meter::start(&options.procfs), &events, Role::Server));
        }
        command.envs(member.prepare()?);
        member.meet(sender)?;
        await_ranks(&events, None)?;
    }
    let meter = Meter::start(&options.procfs);
    Ok(watch(&spawn(command)?, meter, &events, Role::Command))
}

fn spawn(command: Command) -> Result<Child, NoStart> {
    let program = command.get_program().to_owned();
    Child::spawn(command).map_err(|error| NoStart {
        code: if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN },
        reason: format!("cannot run {}: {error}", program.display()),
    })
}

fn await_ranks(events: &Receiver<Event>, server: Option<&Child>) -> Result<(), NoStart> {
    for event in events {
        let (code, reason) = match event {
            Event::Met => break,
            Event::Missed(reason) => (NOT_MET, format!("the ranks did not meet in time: {reason:#}")),
            Event::Signal(signal @ (Signal::TERM | Signal::INT | Signal::HUP | Signal::QUIT)) => {
                (code_of_signal(signal.as_raw()), "stopped while waiting for the other ranks".to_owned())
            }
            Event::Signal(_) | Event::LeaderLeft => match server.and_then(Child::reap) {
                Some(code) => (OWN_FAILURE, format!("sshd ended with exit code {code}; the log says why")),
                None => continue,
            },
        };
        return Err(NoStart { code, reason });
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Command,
    /// A worker's ssh server, which should last for as long as rank 0 runs.
    Server,
}

/// Measures and passes signals on, until the child's work is over.
fn watch(child: &Child, mut meter: Meter, events: &Receiver<Event>, role: Role) -> (u8, Report) {
    let mut terminated = false;
    let code = loop {
        match events.recv_timeout(meter.time_to_next_sample()) {
            Ok(Event::Signal(Signal::CHILD)) => {
                meter.before_reaping();
                if let Some(code) = child.reap() {
                    break if role == Role::Server { code.max(1) } else { code };
                }
            }
            Ok(Event::Signal(signal)) => {
                terminated |= signal == Signal::TERM;
                child.signal(signal);
            }
            Ok(Event::LeaderLeft) if role == Role::Server => break 0,
            _ => {}
        }
        meter.sample_when_due();
        // Under cgroup v1 the kernel kills one process, and the rest may hang or go on to a wrong result.
        if meter.saw_oom_kill() {
            child.kill();
        }
    };
    let report = Report { terminated, ..meter.finish() };
    if report.oom_killed {
        say("the kernel killed a process in this container for lack of memory");
        return (code_of_signal(Signal::KILL.as_raw()), report);
    }
    (code, report)
}
