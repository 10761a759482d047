//! Bytes to text, in one way for every kind of input.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::limits;

/// Drops a byte order mark, and turns UTF-16 into UTF-8. Other bytes pass as they are, since a string in LLVM IR
/// may hold any.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// All the text of a `.pat` or lock file. It stops at a limit, since a device or a pipe may never end.
pub fn read_text(bytes: impl Read) -> io::Result<String> {
    let limit = limits::SOURCE_BYTES.most as u64;
    let mut text = Vec::new();
    if decoded(bytes).take(limit + 1).read_to_end(&mut text)? as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {limit} bytes")));
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
