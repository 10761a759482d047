//! Mistakes, and the calls that made them.

use std::fmt;
use std::panic::Location;

/// A mistake in what was built, or something that the target cannot compile.
///
/// It reads as ``src/main.rs:12:5: in `square`: `mul` cannot take (i32, i64) and give i32``, where the position is
/// that of your call.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    message: String,
    place: Option<(String, Site)>,
}

/// One call of the front end's. The IR's offsets are places in a list of these.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub location: &'static Location<'static>,
    pub operation: &'static str,
}

/// What is wrong, without where.
pub(crate) type Checked<T> = Result<T, String>;

impl Site {
    #[track_caller]
    #[inline]
    pub fn here(operation: &'static str) -> Site {
        Site { location: Location::caller(), operation }
    }

    /// An error in the function or the data called `name`.
    #[cold]
    pub fn error(self, name: &str, message: impl Into<String>) -> Error {
        Error(Box::new(Details { message: message.into(), place: Some((name.into(), self)) }))
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(message: impl ToString) -> Error {
        Error(Box::new(Details { message: message.to_string(), place: None }))
    }

    /// The name of the function or the data that is at fault.
    pub fn symbol(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(name, _)| name.as_str())
    }

    /// The operation that is at fault, such as `mul`, or else the method that was called.
    pub fn operation(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(_, site)| site.operation)
    }

    /// Where in your Rust that operation was built.
    pub fn location(&self) -> Option<&'static Location<'static>> {
        self.0.place.as_ref().map(|(_, site)| site.location)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, place } = &*self.0;
        if let Some((name, Site { location, operation })) = place {
            write!(f, "{location}: in `{}`: ", name.escape_debug())?;
            if !message.starts_with(&format!("`{operation}`")) {
                write!(f, "`{operation}`: ")?;
            }
        }
        f.write_str(message)
    }
}

impl From<patsel_backend::Error> for Error {
    fn from(error: patsel_backend::Error) -> Error {
        Error::new(error)
    }
}

/// As `Display`, since `unwrap` and `main` print this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub(crate) fn alignment(bytes: u64) -> Checked<patsel_ir::Align> {
    let align = patsel_ir::Align::new(bytes).filter(|_| bytes <= 1 << 12);
    align.ok_or_else(|| format!("an alignment is a power of two up to 4096, not {bytes}"))
}
