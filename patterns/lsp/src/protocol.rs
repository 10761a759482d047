//! The protocol's ways to say where something is.

use std::ops::Range;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// `None` for anything but a local file.
pub fn path_of(uri: &Value) -> Option<PathBuf> {
    let path = percent_decode_str(uri.as_str()?.strip_prefix("file://")?).decode_utf8().ok()?;
    Some(PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path }))
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

/// Columns count UTF-16 units. A place beyond a line or the text is its end.
pub fn offset_of(text: &str, position: &Value) -> Option<usize> {
    let (line, column) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].chars().take_while(|letter| {
        units += letter.len_utf16();
        units <= column && !matches!(letter, '\n' | '\r')
    });
    Some(start + before.map(char::len_utf8).sum::<usize>())
}

/// Turns many offsets of one text into positions.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Lines<'a> {
        Lines {
            text,
            starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        }
    }

    fn position(&self, offset: usize) -> Value {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        json!({ "line": line, "character": self.text[self.starts[line]..offset].encode_utf16().count() })
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        json!({ "start": self.position(bytes.start), "end": self.position(bytes.end) })
    }

    pub fn edit(&self, bytes: Range<usize>, text: &str) -> Value {
        json!({ "range": self.range(bytes), "newText": text })
    }
}
