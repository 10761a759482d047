//! Source text, and errors that point into it.

use std::fmt;

/// The bytes of a `.ll` file, and the name that errors give it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Source {
    /// What errors call it.
    pub name: String,
    /// LLVM IR.
    pub text: Vec<u8>,
}

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl Source {
    /// The most bytes that the reader takes.
    pub const MAX_SIZE: usize = 1 << 30;

    #[doc(hidden)]
    pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

    /// A source that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Source {
        Source { name: name.into(), text: text.into() }
    }

    /// Where the byte at `offset` is. Columns count characters.
    pub fn position(&self, offset: u32) -> Position {
        let line = memchr::memchr_iter(b'\n', &self.text[..self.clamp(offset)]).count() + 1;
        let column = String::from_utf8_lossy(self.line_around(offset).0).chars().count() + 1;
        Position { line, column }
    }

    /// The line that holds `offset`: the part before it, and the rest.
    #[doc(hidden)]
    pub fn line_around(&self, offset: u32) -> (&[u8], &[u8]) {
        let (before, after) = self.text.split_at(self.clamp(offset));
        let before = match memchr::memrchr(b'\n', before) {
            Some(newline) => &before[newline + 1..],
            None => before.strip_prefix(Source::BYTE_ORDER_MARK).unwrap_or(before),
        };
        (before, &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())])
    }

    /// `file:line:column: message`.
    pub fn describe(&self, error: &Error) -> String {
        let Position { line, column } = self.position(error.offset());
        format!("{}:{line}:{column}: {error}", self.name)
    }

    fn clamp(&self, offset: u32) -> usize {
        (offset as usize).min(self.text.len())
    }
}

/// Something wrong or unsupported at a place in a [`Source`].
// Boxed, so that the reader's results fit in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(u32, String)>);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    #[doc(hidden)]
    pub fn new(offset: u32, message: impl Into<String>) -> Error {
        Error(Box::new((offset, message.into())))
    }

    /// The offset in bytes from the start of the source.
    pub fn offset(&self) -> u32 {
        self.0.0
    }

    /// What is wrong, without the position.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
