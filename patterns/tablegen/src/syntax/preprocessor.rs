//! `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.

use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use crate::{Diagnostic, Span};

/// The names that `#define` has given, in any file so far.
pub type Macros = FxHashSet<String>;

struct Conditional {
    span: Span,
    is_in_live_text: bool,
    is_taken: bool,
    has_else: bool,
}

/// The conditionals that are open in one file.
#[derive(Default)]
pub struct Conditionals(Vec<Conditional>);

impl Conditionals {
    /// At a `#` that starts a line: obeys the directive and skips any text that it turns off.
    /// Gives false, and stays put, if the `#` is a paste.
    pub fn obey(&mut self, cursor: &mut Cursor, macros: &mut Macros) -> Result<bool, Diagnostic> {
        if !self.directive(cursor, macros)? {
            return Ok(false);
        }
        while !self.is_live() && !cursor.is_at_end() {
            cursor.skip_blanks()?;
            if cursor.peek(0) != b'#' || !self.directive(cursor, macros)? {
                cursor.skip_line();
            }
        }
        Ok(true)
    }

    /// At the end of the file.
    pub fn finish(self) -> Result<(), Diagnostic> {
        match self.0.last() {
            Some(open) => Err(Diagnostic::error("missing `#endif`").at(open.span, "this is never closed")),
            None => Ok(()),
        }
    }

    fn is_live(&self) -> bool {
        self.0.last().is_none_or(|open| open.is_in_live_text && open.is_taken)
    }

    fn directive(&mut self, cursor: &mut Cursor, macros: &mut Macros) -> Result<bool, Diagnostic> {
        let start = cursor.at;
        cursor.at += 1;
        match cursor.word() {
            "define" => {
                let name = macro_name(cursor, start)?;
                if self.is_live() {
                    macros.insert(name.to_owned());
                }
            }
            word @ ("ifdef" | "ifndef") => {
                let is_taken = macros.contains(macro_name(cursor, start)?) == (word == "ifdef");
                let (span, is_in_live_text) = (cursor.span_from(start), self.is_live());
                self.0.push(Conditional { span, is_in_live_text, is_taken, has_else: false });
            }
            "else" => match self.0.last_mut() {
                Some(open) if !open.has_else => (open.is_taken, open.has_else) = (!open.is_taken, true),
                _ => return Err(cursor.error(start, "`#else` without `#ifdef` or `#ifndef`")),
            },
            "endif" => {
                self.0.pop().ok_or_else(|| cursor.error(start, "`#endif` without `#ifdef` or `#ifndef`"))?;
            }
            _ => {
                cursor.at = start;
                return Ok(false);
            }
        }
        let end = cursor.at;
        let is_alone = cursor.skip_blanks()? || cursor.is_at_end();
        cursor.at = end;
        if is_alone { Ok(true) } else { Err(cursor.error(start, "only a comment may follow this directive")) }
    }
}

pub fn macro_name<'a>(cursor: &mut Cursor<'a>, directive: usize) -> Result<&'a str, Diagnostic> {
    while matches!(cursor.peek(0), b' ' | b'\t') {
        cursor.at += 1;
    }
    match cursor.word() {
        "" => Err(cursor.error(directive, "expected a name after this directive")),
        name => Ok(name),
    }
}
