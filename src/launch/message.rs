//! The termination message: the report, then whatever the simulator wrote there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Report;
use super::command_line::say;
use super::report::name_and_number;

/// The kubelet keeps this much of the end of a message.
const MESSAGE_BYTES: u64 = 4096;
/// How much of the end of the simulator's file of numbers is read.
const OBSERVED_BYTES: u64 = 256 * 1024;
// With these, a report fits in the 2048 bytes of log from which the kubelet may make a message.
const MOST_NUMBERS: usize = 24;
const LONGEST_NAME: usize = 40;

/// The simulator's own numbers. The last line for a name counts.
pub(super) fn read_observed(path: &Path) -> BTreeMap<String, f64> {
    let Ok(bytes) = tail(path, OBSERVED_BYTES) else { return BTreeMap::new() };
    let text = String::from_utf8_lossy(&bytes);
    let cut_lines = usize::from(bytes.len() as u64 == OBSERVED_BYTES);
    let mut numbers = BTreeMap::new();
    let mut ignored = 0;
    for line in text.lines().skip(cut_lines).filter(|line| !line.trim().is_empty()) {
        match name_and_number(line).filter(|(name, _)| is_name(name)) {
            Some((name, number)) if numbers.len() < MOST_NUMBERS || numbers.contains_key(name) => {
                numbers.insert(name.to_owned(), number);
            }
            _ => ignored += 1,
        }
    }
    if ignored > 0 {
        say(format_args!(
            "ignored {ignored} of the lines in {}: it takes name=number, \
             for {MOST_NUMBERS} names of at most {LONGEST_NAME} letters, digits and underscores",
            path.display()
        ));
    }
    numbers
}

fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Leaves the report where the kubelet will find it. `log_stands_in` says that an empty message is replaced by the
/// end of the log, which writing a message would prevent.
pub(super) fn leave(report: &Report, path: &Path, log_stands_in: bool) {
    let simulators = tail(path, MESSAGE_BYTES).unwrap_or_default();
    if simulators.is_empty() && log_stands_in {
        // A log that is closed is no reason to fail the run.
        let _ = io::stderr().write_all(format!("\n{report}\n").as_bytes());
    } else {
        write(report, path, &simulators);
    }
}

/// Leaves the report of a command that never ran.
pub(super) fn leave_with_reason(report: &Report, path: &Path, reason: &str) {
    write(report, path, reason.as_bytes());
}

fn write(report: &Report, path: &Path, text: &[u8]) {
    let mut message = report.to_string().into_bytes();
    if !text.is_empty() {
        message.push(b'\n');
        let room = (MESSAGE_BYTES as usize).saturating_sub(message.len());
        message.extend(text.iter().skip(text.len().saturating_sub(room)));
    }
    if let Err(error) = fs::write(path, message) {
        say(format_args!("cannot write the report to {}: {error}", path.display()));
    }
}

fn tail(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most_bytes)))?;
    let mut bytes = Vec::new();
    file.take(most_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
