//! Operators on strings. Offsets count bytes.

use std::sync::Arc;

use regex_lite::RegexBuilder;

use super::{Machine, Outcome, Stop};
use crate::program::TextOperator;
use crate::{Span, Value};

impl Machine {
    pub(super) fn text_operator(&mut self, operator: TextOperator, values: &[Value], span: Span) -> Outcome {
        match operator {
            TextOperator::Concat => {
                let text = self.join(values, "", span)?;
                self.derived_text(text, values, span)
            }
            TextOperator::Interleave => {
                let items = self.items(&values[0], span)?;
                let text = self.join(items, self.text(&values[1], span)?, span)?;
                self.derived_text(text, items, span)
            }
            TextOperator::Find => {
                let (text, start) = self.text_and_offset(&values[0], values.get(2), span)?;
                let start = text.ceil_char_boundary(start);
                let found = text[start..].find(self.text(&values[1], span)?);
                Ok(Value::Int(found.map_or(-1, |offset| (start + offset) as i64)))
            }
            TextOperator::Substr => {
                let (text, start) = self.text_and_offset(&values[0], values.get(1), span)?;
                let length = values.get(2).map_or(Ok(i64::MAX), |length| self.integer(length, span))?;
                let length = usize::try_from(length)
                    .map_err(|_| Stop::error(span, format!("a substring cannot be {length} bytes long")))?;
                let bytes = &text.as_bytes()[start..start + length.min(text.len() - start)];
                self.derived_text(String::from_utf8_lossy(bytes).into_owned(), values, span)
            }
            TextOperator::Match => {
                Ok(Value::Bit(self.matches(self.text(&values[0], span)?, &values[1], span)?))
            }
            TextOperator::ToLower | TextOperator::ToUpper => {
                let (text, _) = self.text_and_offset(&values[0], None, span)?;
                let is_lower = operator == TextOperator::ToLower;
                Ok(Value::String(
                    if is_lower { text.to_ascii_lowercase() } else { text.to_ascii_uppercase() }.into(),
                ))
            }
        }
    }

    /// `!subst(target, replacement, text)`
    pub(super) fn replace(&mut self, values: &[Value], span: Span) -> Outcome {
        let (target, replacement) = (self.text(&values[0], span)?, self.text(&values[1], span)?);
        let (text, _) = self.text_and_offset(&values[2], None, span)?;
        if target.is_empty() {
            return Err(Stop::error(span, "`!subst` cannot replace the empty string"));
        }
        self.reserve(text.matches(target).count().saturating_mul(1 + replacement.len() / 8), span)?;
        self.derived_text(text.replace(target, replacement), &values[1..], span)
    }

    pub(super) fn matches(&mut self, text: &str, pattern: &Value, span: Span) -> Outcome<bool> {
        const MAX_COMPILED_BYTES: usize = 1 << 16;
        let pattern = self.text(pattern, span)?;
        if !self.regexes.contains_key(pattern) {
            self.charge(MAX_COMPILED_BYTES / 32 + pattern.len(), span)?;
            let regex =
                RegexBuilder::new(pattern).dot_matches_new_line(true).size_limit(MAX_COMPILED_BYTES).build();
            let regex =
                regex.map_err(|cause| Stop::error(span, format!("invalid regular expression: {cause}")))?;
            self.regexes.insert(pattern.to_owned(), regex);
        }
        self.charge((1 + text.len()).saturating_mul(1 + pattern.len()), span)?;
        Ok(self.regexes[pattern].is_match(text))
    }

    /// A text that is about to be searched or copied, and an offset into it: 0 if none is given.
    fn text_and_offset<'v>(
        &mut self,
        text: &'v Value,
        offset: Option<&Value>,
        span: Span,
    ) -> Outcome<(&'v str, usize)> {
        let text = self.text(text, span)?;
        self.charge(text.len() / 2, span)?;
        let offset = offset.map_or(Ok(0), |offset| self.integer(offset, span))?;
        match usize::try_from(offset) {
            Ok(offset) if offset <= text.len() => Ok((text, offset)),
            _ => Err(Stop::error(span, format!("a string of {} bytes has no position {offset}", text.len()))),
        }
    }

    /// Numbers count as their digits.
    fn join(&mut self, pieces: &[Value], separator: &str, span: Span) -> Outcome<String> {
        let size: usize =
            pieces.iter().map(|piece| 1 + (piece.as_str().map_or(0, str::len) + separator.len()) / 8).sum();
        self.reserve(size, span)?;
        let mut text = String::new();
        for (index, piece) in pieces.iter().enumerate() {
            if index > 0 {
                text.push_str(separator);
            }
            match piece.as_int() {
                Some(number) => text.push_str(&number.to_string()),
                None => text.push_str(self.text(piece, span)?),
            }
        }
        Ok(text)
    }

    /// Text made from code is code, and keeps its captures. A name that was captured with two values has none.
    fn derived_text(&mut self, text: String, parts: &[Value], span: Span) -> Outcome {
        let mut captures: Option<Vec<(Arc<str>, Value)>> = None;
        for part in parts {
            let Value::Code(code) = part else { continue };
            let captures = captures.get_or_insert_default();
            self.charge(part.extent().size + captures.len() * code.captures.len(), span)?;
            for (name, value) in &code.captures {
                match captures.iter_mut().find(|capture| capture.0 == *name) {
                    Some(capture) if capture.1 != *value => capture.1 = Value::Unset,
                    Some(_) => {}
                    None => captures.push((name.clone(), value.clone())),
                }
            }
        }
        Ok(match captures {
            Some(captures) => Value::code(text.into(), span, captures),
            None => Value::String(text.into()),
        })
    }
}
