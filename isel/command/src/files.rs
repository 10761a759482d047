//! Reading inputs and writing outputs. The path `-` is standard input or output.

use crate::failure::{Failure, Outcome};
use patsel_ir::Source;
use same_file::Handle;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The text of a file, and the name that messages give it.
pub fn read(path: &Path) -> Outcome<Source> {
    let (name, text) = if is_standard_stream(path) {
        ("<stdin>".to_owned(), read_all(io::stdin().lock(), 0))
    } else {
        (
            path.display().to_string(),
            File::open(path).and_then(|file| read_all(&file, file.metadata()?.len())),
        )
    };
    match text {
        Ok(text) => Ok(Source::new(name, text)),
        Err(error) => Err(Failure::error(format!("cannot read {name}: {error}"))),
    }
}

/// The name and the text of a file that is to be written back, and so must lose no byte in being read.
pub fn read_text(path: &Path) -> Outcome<(String, String)> {
    let source = read(path)?;
    match String::from_utf8(source.text.to_vec()) {
        Ok(text) => Ok((source.name.clone(), text)),
        Err(error) => Err(Failure::error(format!("{} is not UTF-8: {error}", source.name))),
    }
}

/// Stops at the size limit, since a device or a pipe may never end.
fn read_all(input: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = Source::MAX_SIZE as u64;
    let mut text = Vec::new();
    if expected <= limit {
        text.try_reserve_exact(expected as usize)?;
        if patsel_tablegen::decoded(input).take(limit + 1).read_to_end(&mut text)? <= Source::MAX_SIZE {
            return Ok(text);
        }
    }
    Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)))
}

/// Refuses an output that is one of the inputs, under whatever name.
pub fn keep_apart<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Outcome {
    let Some(written) = regular_file(output, Handle::stdout) else { return Ok(()) };
    match inputs.into_iter().find(|input| regular_file(input, Handle::stdin).as_ref() == Some(&written)) {
        Some(input) => Err(Failure::usage(format!(
            "the output `{}` is also the input `{}`",
            output.display(),
            input.display()
        ))),
        None => Ok(()),
    }
}

/// A terminal or a device may well be both read and written, and opening a named pipe would wait for its other end.
fn regular_file(path: &Path, standard_stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_standard_stream(path) {
        standard_stream().ok().filter(|stream| stream.as_file().metadata().is_ok_and(|file| file.is_file()))
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())?
    }
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Outcome {
    write(Path::new("-"), &[bytes])
}

/// Writes `parts` one after another. A regular file is replaced in one step, or not at all.
pub fn write(path: &Path, parts: &[impl AsRef<[u8]>]) -> Outcome {
    let fill = |output: &mut dyn Write| {
        // A file system takes a few large writes in half the time of many small ones.
        let mut output = io::BufWriter::with_capacity(1 << 20, output);
        parts.iter().try_for_each(|part| output.write_all(part.as_ref()))?;
        output.flush()
    };
    let (name, written) = if is_standard_stream(path) {
        ("standard output".to_owned(), fill(&mut io::stdout().lock()))
    } else {
        (path.display().to_string(), replace(path, fill))
    };
    match written {
        // A reader that closes its pipe, as `head` does, has all it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::error(format!("cannot write {name}: {error}")))
        }
        _ => Ok(()),
    }
}

fn replace(path: &Path, fill: impl Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let is_replaceable = existing.as_ref().is_none_or(|file| file.is_file());
    let Some(target) = behind_links(path).filter(|_| is_replaceable) else {
        return fill(&mut File::create(path)?);
    };
    if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
        // A rename asks only the folder for leave.
        File::options().write(true).open(&target)?;
    }
    let swap = || {
        // Opened like any new file, so that it gets the usual permissions.
        let mut temporary = tempfile::Builder::new()
            .prefix(".patsel")
            .make_in(target.with_file_name(""), |name| File::create_new(name))?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        fill(temporary.as_file_mut())?;
        temporary.persist(&target)?;
        Ok(())
    };
    cfg_select! {
        unix => { crate::signals::held_back(swap) }
        _ => { swap() }
    }
}

/// The name that `path` leads to, whether or not it exists. `None` for a loop of links, and for an open
/// file's alias such as `/dev/stdout`, which must be written through.
fn behind_links(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..40 {
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path.set_file_name(next),
            Err(_) => return Some(path),
        }
    }
    None
}
