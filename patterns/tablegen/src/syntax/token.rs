//! The kinds of token, and reading one.

use super::cursor::Cursor;
use crate::{Diagnostic, Value};

/// Interned first, so that a symbol's number tells whether it is one.
pub const KEYWORDS: [&str; 26] = [
    "assert",
    "bit",
    "bits",
    "class",
    "code",
    "dag",
    "def",
    "defm",
    "defset",
    "deftype",
    "defvar",
    "dump",
    "else",
    "false",
    "field",
    "foreach",
    "if",
    "in",
    "include",
    "int",
    "let",
    "list",
    "multiclass",
    "string",
    "then",
    "true",
];

/// What the grammar reads for text that is no token.
pub const INVALID: char = 'E';

/// What a token holds besides its kind.
pub enum Content<'a> {
    Name(&'a str),
    Literal(Value),
    Nothing,
}

/// Takes one token, and gives the letter that `grammar.pest` knows it by. A keyword is given as a name.
/// It moves on even if it fails.
pub fn scan<'a>(cursor: &mut Cursor<'a>) -> Result<(char, Content<'a>), Diagnostic> {
    let start = cursor.at;
    Ok(match cursor.peek(0) {
        b'0'..=b'9' if cursor.is_at_number() => ('N', Content::Literal(cursor.number()?)),
        b'-' | b'+' if cursor.peek(1).is_ascii_digit() => ('N', Content::Literal(cursor.number()?)),
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => ('I', Content::Name(cursor.word())),
        b'"' => {
            let text = cursor.string().inspect_err(|_| cursor.skip_string())?;
            ('S', Content::Literal(Value::String(text.into())))
        }
        b'[' if cursor.peek(1) == b'{' => ('C', Content::Literal(Value::String(cursor.code()?.into()))),
        sigil @ (b'$' | b'!') => {
            cursor.at += 1;
            if !matches!(cursor.peek(0), b'a'..=b'z' | b'A'..=b'Z' | b'_') {
                return Err(cursor.error(start, format!("expected a name after `{}`", sigil as char)));
            }
            (if sigil == b'$' { 'V' } else { 'O' }, Content::Name(cursor.word()))
        }
        b'.' if cursor.peek(1) == b'.' => {
            let is_ellipsis = cursor.peek(2) == b'.';
            cursor.at += 2 + is_ellipsis as usize;
            if !is_ellipsis {
                return Err(cursor.error(start, "a range is written with three dots: `0...3`"));
            }
            ('~', Content::Nothing)
        }
        mark @ (b'(' | b'[' | b'{' | b'<' | b')' | b']' | b'}' | b'>' | b',' | b';' | b':' | b'=' | b'#'
        | b'.' | b'?' | b'-') => {
            cursor.at += 1;
            (mark as char, Content::Nothing)
        }
        _ => {
            let character = cursor.character().escape_debug();
            return Err(cursor.error(start, format!("unexpected character `{character}`")));
        }
    })
}
