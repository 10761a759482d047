//! Reading inputs and writing outputs. The path `-` is standard input or output.

use crate::failure::{Failure, Outcome};
use patsel_ir::Source;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The bytes of a file, and the name that messages give it.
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

/// Stops at the size limit, since a device or a pipe may never end.
fn read_all(input: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = Source::MAX_SIZE as u64;
    let mut text = Vec::new();
    if expected <= limit {
        text.try_reserve_exact(expected as usize)?;
        if input.take(limit + 1).read_to_end(&mut text)? <= Source::MAX_SIZE {
            return Ok(text);
        }
    }
    Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)))
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Outcome {
    write(Path::new("-"), &[bytes])
}

/// Writes `parts` one after another. A regular file is never left half written.
pub fn write(path: &Path, parts: &[impl AsRef<[u8]>]) -> Outcome {
    let fill = |output: &mut dyn Write| {
        let mut output = io::BufWriter::with_capacity(1 << 16, output);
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
    let in_place = || fill(&mut File::create(path)?);
    let is_replaceable =
        existing.as_ref().is_none_or(|file| file.is_file() && !file.permissions().readonly());
    let Some(target) = behind_links(path).filter(|_| is_replaceable) else { return in_place() };
    // Opened like any new file, so that it gets the usual permissions.
    let temporary = tempfile::Builder::new()
        .prefix(".patsel")
        .make_in(target.with_file_name(""), |name| File::create_new(name));
    // A file may be writable where its folder is not. If neither is, this gives the better message.
    let Ok(mut temporary) = temporary else { return in_place() };
    fill(temporary.as_file_mut())?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
        // Renaming over a file makes ext4 send the new one to the disk at once, which takes milliseconds.
        fs::remove_file(&target)?;
    }
    temporary.persist(target)?;
    Ok(())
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
