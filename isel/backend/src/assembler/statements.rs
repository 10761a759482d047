//! From text to statements: comments go, labels stand alone, and `.rept` is carried out.

use super::expression;
use patsel_ir::{Error, Result};
use std::rc::Rc;

const MOST_REPEATED: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Statement {
    /// Without spaces around it. A label is without its colon.
    pub text: Rc<str>,
    pub is_label: bool,
    pub position: u32,
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '$') || !letter.is_ascii()
}

/// The length of the string or the character constant at the start of `text`, or else of its first character.
pub(super) fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'"', rest @ ..] => {
            let mut is_escaped = false;
            let is_end = |&byte: &u8| {
                !std::mem::take(&mut is_escaped) && {
                    is_escaped = byte == b'\\';
                    byte == b'"'
                }
            };
            rest.iter().position(is_end).map_or(text.len(), |end| end + 2)
        }
        [b'\'', _, b'\'', ..] => 3,
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

/// The name or the mnemonic that `text` starts with, and the rest.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let end = match text.starts_with('"') {
        true => token_length(text),
        false => text.find(|letter| !is_word(letter)).unwrap_or(text.len()),
    };
    text.split_at(end)
}

/// What stands between the commas that are in no brackets.
pub(super) fn arguments(text: &str) -> Vec<&str> {
    let (mut all, mut start, mut at, mut depth) = (Vec::new(), 0, 0, 0);
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => all.push(text[std::mem::replace(&mut start, at + 1)..at].trim()),
            _ => {}
        }
        at += token_length(&text[at..]);
    }
    all.extend((!text.trim().is_empty()).then(|| text[start..].trim()));
    all
}

/// Each text ends a line. `comment` starts a comment, as `//` does, and `#` at the start of a statement.
pub(super) fn split(texts: &[(&str, u32)], comment: Option<char>) -> Result<Vec<Statement>> {
    let (mut all, mut line, mut in_comment) = (Statements::default(), String::new(), false);
    for &(mut rest, position) in texts {
        while let Some(first) = rest.chars().next() {
            let is_blank = || line.trim_start().is_empty();
            let length = if in_comment {
                let end = rest.find("*/");
                in_comment = end.is_none();
                end.map_or(rest.len(), |end| end + 2)
            } else if rest.starts_with("/*") {
                in_comment = true;
                line.push(' ');
                2
            } else if Some(first) == comment || rest.starts_with("//") || first == '#' && is_blank() {
                rest.find('\n').unwrap_or(rest.len())
            } else if matches!(first, '\n' | ';') {
                all.add(&std::mem::take(&mut line), position)?;
                1
            } else {
                let length = token_length(rest);
                line += &rest[..length];
                length
            };
            rest = &rest[length..];
        }
        all.add(&std::mem::take(&mut line), position)?;
    }
    match all.repeats.last() {
        Some(&(.., position)) => Err(Error::new(position, "this `.rept` has no `.endr`")),
        None => Ok(all.done),
    }
}

#[derive(Default)]
struct Statements {
    done: Vec<Statement>,
    /// For each open `.rept`: where its statements start, its count, and its position.
    repeats: Vec<(usize, usize, u32)>,
    repeated: usize,
}

impl Statements {
    fn add(&mut self, line: &str, position: u32) -> Result<()> {
        let mut text = line.trim();
        while let (name, rest) = first_word(text)
            && let Some(rest) = rest.strip_prefix(':').filter(|_| !name.is_empty())
        {
            self.done.push(Statement { text: name.into(), is_label: true, position });
            text = rest.trim_start();
        }
        match first_word(text) {
            (".rept", count) => {
                let count = expression::constant(count).and_then(|count| usize::try_from(count).ok());
                let count =
                    count.ok_or_else(|| Error::new(position, "the count of `.rept` must be a number"))?;
                self.repeats.push((self.done.len(), count, position));
            }
            (".endr", _) if let Some((start, count, _)) = self.repeats.pop() => {
                let body = self.done.split_off(start);
                let length = body.len().saturating_mul(count);
                self.repeated = self.repeated.saturating_add(length);
                if self.repeated > MOST_REPEATED {
                    let message = format!("`.rept` of more than {MOST_REPEATED} statements is not supported");
                    return Err(Error::new(position, message));
                }
                self.done.extend(body.iter().cycle().take(length).cloned());
            }
            _ if text.is_empty() => {}
            _ => self.done.push(Statement { text: text.into(), is_label: false, position }),
        }
        Ok(())
    }
}
