//! The files that were read, and positions in them.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::encoding::read_text;
use crate::{Diagnostic, Span};

const BUILT_IN_FOLDER: &str = "<built-in>";

/// A file of [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(usize);

/// Where a span starts. It prints as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The path, as messages show it.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Disk,
    Memory,
    BuiltIn,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    path: PathBuf,
    origin: Origin,
    pub(crate) text: Arc<str>,
    /// Where `text` starts among all the files.
    pub(crate) start: u32,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    pub(crate) fn is_built_in(&self) -> bool {
        self.origin == Origin::BuiltIn
    }

    /// Where the next file starts. The gap gives the end of each file an offset of its own.
    fn end(&self) -> u32 {
        self.start + self.text.len() as u32 + 1
    }

    /// The bytes of `text` that a span covers.
    pub(crate) fn range(&self, span: Span) -> Range<usize> {
        let at = |offset: u32| self.text.floor_char_boundary((offset - self.start) as usize);
        at(span.start)..at(span.end)
    }

    /// The number of the line that holds a byte, and the bytes of that line without its ending.
    pub(crate) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let number = starts.partition_point(|&start| start <= offset);
        let (start, end) = (starts[number - 1], starts.get(number).copied().unwrap_or(self.text.len()));
        (number, start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len())
    }
}

/// Finds files, keeps their text, and turns spans into positions.
///
/// An `include` is looked for beside the including file, then in each include folder, then among
/// the built-in files. A built-in file includes only built-in files.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    pub(crate) built_in: &'static [(&'static str, &'static str)],
    /// Names that no file declares, parted by spaces, and what to tell one who writes them.
    pub advice: &'static [(&'static str, &'static str)],
    /// Classes, each with a field that it gained after files had been written against it. Only `let` finds such a
    /// field, and only in a record with no other of its name, so the name stays free. See [`Record::later_field`].
    ///
    /// [`Record::later_field`]: crate::Record::later_field
    pub later_fields: &'static [(&'static str, &'static str)],
    /// The fields for which [`Record::overridden`](crate::Record::overridden) is kept.
    pub watched_fields: &'static [&'static str],
    include_dirs: Vec<PathBuf>,
    in_place_of_disk: Option<Vec<(PathBuf, String)>>,
    unsaved: Vec<(PathBuf, String)>,
    base: Option<PathBuf>,
}

impl Sources {
    /// Starts with a table of built-in files: the name that `include` takes, and the text.
    pub fn new(built_in: &'static [(&'static str, &'static str)]) -> Self {
        Sources { built_in, ..Sources::default() }
    }

    /// Adds folders to search, as `-I` does.
    pub fn with_include_dirs(mut self, dirs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.include_dirs.extend(dirs.into_iter().map(Into::into));
        self
    }

    /// Shows the paths under `folder` relative to it.
    pub fn with_base(mut self, folder: impl Into<PathBuf>) -> Self {
        self.base = Some(folder.into());
        self
    }

    /// The folders that [`Sources::with_include_dirs`] gave.
    pub fn include_dirs(&self) -> &[PathBuf] {
        &self.include_dirs
    }

    /// Reads these paths and texts in place of the disk, which is then never touched.
    pub fn with_files(
        mut self,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<String>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, text)| (normalised(path.as_ref()), text.into()));
        self.in_place_of_disk.get_or_insert_default().extend(files);
        self
    }

    /// Reads these paths from memory, as an editor holds them, and any others as before.
    pub fn with_unsaved(mut self, files: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        self.unsaved.extend(files.into_iter().map(|(path, text)| (normalised(&path), text)));
        self
    }

    /// Reads a root file.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<FileId, Diagnostic> {
        let path = path.as_ref();
        self.read(path)
            .map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", self.shown(path))))
    }

    /// Adds a root file from memory. Its includes are looked for beside `path`.
    pub fn add_text(&mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> FileId {
        self.add(path.into(), Origin::Memory, text.into())
    }

    /// Adds a root file from a stream such as standard input.
    pub fn add_stream(&mut self, name: &str, stream: impl Read) -> Result<FileId, Diagnostic> {
        let text =
            read_text(stream).map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")))?;
        Ok(self.add_text(name, text))
    }

    /// Gives a file another text, to be evaluated afresh. Files keep their ids, and spans lose their meaning.
    pub fn replace_text(&mut self, file: FileId, text: &str) {
        self.files[file.0].text = text.into();
        self.files[file.0].line_starts = OnceLock::new();
        for later in file.0 + 1..self.files.len() {
            self.files[later].start = self.files[later - 1].end();
        }
    }

    /// The files that were read from the disk, in the order of reading.
    pub fn disk_files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|file| file.origin == Origin::Disk).map(|file| file.path.as_path())
    }

    /// Whether the span lies in a built-in file.
    pub fn is_built_in(&self, span: Span) -> bool {
        self.file_at(span).is_some_and(File::is_built_in)
    }

    /// Whether the built-in file called `name` has been included.
    pub fn has_built_in(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.is_built_in() && file.path.ends_with(name))
    }

    /// The empty span at the start of a file.
    pub fn start_of(&self, file: FileId) -> Span {
        let start = self.file(file).start;
        Span { start, end: start }
    }

    /// The span of all of a file.
    pub fn whole(&self, file: FileId) -> Span {
        let File { start, text, .. } = self.file(file);
        Span { start: *start, end: start + text.len() as u32 }
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self.file_at(span).map_or("", |file| &file.text[file.range(span)])
    }

    /// Every file that was read, in the order of reading.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len()).map(FileId)
    }

    /// Where a file was read from, without `.` and `..`. A built-in file is in the folder `<built-in>`.
    pub fn path(&self, file: FileId) -> PathBuf {
        normalised(&self.file(file).path)
    }

    /// The file that a span lies in, and its bytes there.
    pub fn locate(&self, span: Span) -> Option<(FileId, Range<usize>)> {
        let index = self.files.partition_point(|file| file.start <= span.start).checked_sub(1)?;
        Some((FileId(index), self.files[index].range(span)))
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        let Some(file) = self.file_at(span) else {
            return Position { file: "<unknown>".into(), line: 1, column: 1 };
        };
        let offset = file.range(span).start;
        let (line, bytes) = file.line_at(offset);
        Position {
            file: self.shown(&file.path),
            line,
            column: file.text[bytes.start..offset].chars().count() + 1,
        }
    }

    pub(crate) fn file(&self, id: FileId) -> &File {
        &self.files[id.0]
    }

    pub(crate) fn file_at(&self, span: Span) -> Option<&File> {
        self.files[..self.files.partition_point(|file| file.start <= span.start)].last()
    }

    /// Finds the file that `include "name"` means in `includer`.
    pub fn include(&mut self, includer: FileId, name: &str) -> Result<FileId, Diagnostic> {
        let includer = self.file(includer);
        let folder = includer.path.parent().unwrap_or(Path::new("")).to_owned();
        let mut candidates = vec![Path::new(BUILT_IN_FOLDER).join(name)];
        if includer.is_built_in() {
            candidates.insert(0, folder.join(name));
        } else {
            let mut paths = std::iter::once(&folder).chain(&self.include_dirs).map(|dir| dir.join(name));
            if let Some(path) = paths.find(|path| self.exists(path)) {
                return self.open(path);
            }
        }
        for path in candidates.iter().map(|path| normalised(path)) {
            let Ok(name) = path.strip_prefix(BUILT_IN_FOLDER) else { continue };
            if let Some((name, text)) = self.built_in.iter().find(|entry| Path::new(entry.0) == name) {
                let path = PathBuf::from(format!("{BUILT_IN_FOLDER}/{name}"));
                return Ok(self
                    .known(&path)
                    .unwrap_or_else(|| self.add(path, Origin::BuiltIn, text.to_string())));
            }
        }
        Err(Diagnostic::error(format!("cannot find the included file `{name}`"))
            .note("it is not beside this file, in an include folder, or built in")
            .suggest(name, self.built_in.iter().map(|entry| entry.0)))
    }

    fn exists(&self, path: &Path) -> bool {
        match &self.in_place_of_disk {
            Some(files) => files.iter().any(|file| file.0 == normalised(path)),
            None => self.unsaved_text(path).is_some() || path.is_file(),
        }
    }

    fn unsaved_text(&self, path: &Path) -> Option<&String> {
        self.unsaved.iter().find(|file| file.0 == normalised(path)).map(|file| &file.1)
    }

    fn known(&self, path: &Path) -> Option<FileId> {
        let path = normalised(path);
        let same_name = |file: &File| file.path.file_name() == path.file_name();
        self.files.iter().position(|file| same_name(file) && normalised(&file.path) == path).map(FileId)
    }

    fn read(&mut self, path: &Path) -> std::io::Result<FileId> {
        if let Some(file) = self.known(path) {
            return Ok(file);
        }
        if let Some(text) = self.unsaved_text(path) {
            return Ok(self.add(path.to_owned(), Origin::Memory, text.clone()));
        }
        if let Some(files) = &self.in_place_of_disk {
            let file = files.iter().find(|file| file.0 == normalised(path));
            let (path, text) = file.ok_or(std::io::ErrorKind::NotFound)?.clone();
            return Ok(self.add(path, Origin::Memory, text));
        }
        Ok(self.add(path.to_owned(), Origin::Disk, read_text(std::fs::File::open(path)?)?))
    }

    fn add(&mut self, path: PathBuf, origin: Origin, text: String) -> FileId {
        let start = self.files.last().map_or(0, File::end);
        self.files.push(File { path, origin, text: text.into(), start, line_starts: Default::default() });
        FileId(self.files.len() - 1)
    }

    fn shown(&self, path: &Path) -> String {
        let relative = self.base.as_ref().and_then(|base| path.strip_prefix(base).ok());
        relative.unwrap_or(path).display().to_string()
    }
}

/// The path without `.`, and with each `..` cancelled where that needs no look at the disk.
fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            _ => result.push(component),
        }
    }
    result
}
