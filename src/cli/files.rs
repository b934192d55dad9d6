//! Reading and writing the files that commands name.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::data::history::{self, History};
use crate::data::{MAX_FILE_BYTES, ReadError, Run};

/// The runs in `RUNS.csv`, `sacct -P` output or a Nextflow trace. `-` is standard input.
pub fn read_history(path: &Path) -> anyhow::Result<Vec<Run>> {
    read_runs(path, history::read)
}

/// The runs that `parse` finds in a file. Its warnings go to standard error.
pub fn read_runs(path: &Path, parse: impl FnOnce(&[u8]) -> Result<History, ReadError>) -> anyhow::Result<Vec<Run>> {
    let history = read(path, parse)?;
    history.warnings.iter().for_each(|warning| warn(format_args!("{}: {warning}", path.display())));
    Ok(history.runs)
}

/// What `parse` finds in a file. `-` is standard input.
pub fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, ReadError>) -> anyhow::Result<T> {
    let read = || anyhow::Ok(parse(&bytes_of(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// At most one byte past the limit, which is enough for the reader to refuse it.
fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Tells the user of something that does not stop the command.
pub fn warn(message: impl std::fmt::Display) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "warning: {message}");
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut out = Watched { inner: io::stdout().lock(), is_closed: false };
    let result = buffered(&mut out, write);
    if out.is_closed { Ok(()) } else { result }
}

/// Writes a file, in place of any that is there.
pub fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let create = || buffered(File::create(path)?, write);
    create().with_context(|| format!("cannot write {}", path.display()))
}

/// Finds, before long work, an output that has no folder to go in or that would replace one of `others`.
pub fn check_output(path: &Path, others: &[&Path]) -> anyhow::Result<()> {
    let shown = path.display();
    let identity = |path: &Path| fs::metadata(path).ok().filter(|file| file.is_file()).map(|f| (f.dev(), f.ino()));
    let is_same = |other: &&Path| *other == path || identity(path).is_some_and(|file| identity(other) == Some(file));
    ensure!(!others.iter().any(is_same), "cannot write {shown}: this command uses that file for something else");
    ensure!(!path.is_dir(), "cannot write {shown}: it is a folder");
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(folder.is_none_or(Path::is_dir), "cannot write {shown}: its folder does not exist");
    Ok(())
}

/// Checks each output against the input and those before it.
pub fn check_outputs<'a>(outputs: impl Iterator<Item = &'a PathBuf>, input: &'a Path) -> anyhow::Result<()> {
    let mut taken = vec![input];
    for output in outputs {
        check_output(output, &taken)?;
        taken.push(output);
    }
    Ok(())
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(out);
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Notices a closed pipe at the source, as serialisers wrap the error in ways that hide its kind.
struct Watched<W> {
    inner: W,
    is_closed: bool,
}

impl<W> Watched<W> {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.inner.write(bytes);
        self.watch(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.inner.flush();
        self.watch(result)
    }
}
