//! Tokens, read straight from the bytes. Each method leaves the parser at the start of the next one.

use super::Parser;
use patsel_ir::{Align, Error, Result};
use std::borrow::Cow;
use std::fmt;

/// What follows `%`, `@` or `$`, or comes before a label's colon.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Name<'s> {
    Number(u32),
    /// Without quotes, but with its escapes.
    Text(&'s [u8]),
}

/// The name as the source may spell it.
impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match *self {
            Name::Number(number) => return number.fmt(f),
            Name::Text(text) => text,
        };
        if text.iter().all(|&byte| is_in_name(byte)) && !text.first().is_none_or(u8::is_ascii_digit) {
            return f.write_str(&String::from_utf8_lossy(text));
        }
        f.write_str("\"")?;
        for &byte in text {
            if matches!(byte, b' '..=b'~') {
                write!(f, "{}", byte as char)
            } else {
                write!(f, "\\{byte:02X}")
            }?;
        }
        f.write_str("\"")
    }
}

const IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128u8 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

#[inline]
pub(super) fn is_in_name(byte: u8) -> bool {
    IN_NAME[byte as usize]
}

#[inline]
fn starts_token(byte: u8) -> bool {
    byte > b' ' && byte != b';'
}

/// One in each byte.
const ONES: u64 = u64::MAX / 255;

/// How many of the first bytes of `chunk` lie in `low..=high`, both ASCII. Where a short token ends is what a
/// processor mispredicts most in a reader, so this finds it without a branch.
#[inline]
fn run_length(chunk: u64, low: u8, high: u8) -> usize {
    let ascii = chunk & (0x7f * ONES);
    let (too_high, high_enough) =
        (ascii + u64::from(0x7f - high) * ONES, ascii + u64::from(0x80 - low) * ONES);
    ((chunk | too_high | !high_enough) & (0x80 * ONES)).trailing_zeros() as usize / 8
}

/// The number of one to seven digits that `chunk` starts with, and its length.
#[inline(always)]
pub(super) fn short_number(chunk: u64) -> Option<(u32, usize)> {
    let digits = chunk ^ (0x30 * ONES);
    let bits = ((digits | digits.wrapping_add(0x76 * ONES)) & (0x80 * ONES)).trailing_zeros() & 0x38;
    if bits == 0 || is_in_name((chunk >> bits) as u8) {
        return None;
    }
    let pairs = (digits << (64 - bits)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, bits as usize / 8))
}

/// Source text, fit for a message.
pub(super) fn shown(text: &[u8]) -> String {
    const LONGEST: usize = 100;
    let start =
        String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).replace(char::is_control, "\u{fffd}");
    format!("`{start}{}`", if text.len() > LONGEST { "..." } else { "" })
}

/// The bytes that the inside of a string stands for.
pub(super) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| (byte as char).to_digit(16).unwrap_or(0) as u8;
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

impl<'s> Parser<'_, 's> {
    /// The byte at `place`; 0 past the end.
    #[inline]
    pub(super) fn byte(&self, place: usize) -> u8 {
        self.text.get(place).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline]
    pub(super) fn offset(&self) -> u32 {
        self.at as u32
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The text from `start` to the end of the last token.
    pub(super) fn since(&self, start: u32) -> &'s [u8] {
        &self.text[start as usize..self.end.max(start as usize)]
    }

    /// Ends a token at `end`, and passes the blanks and comments after it.
    #[inline(always)]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.end = end;
        match self.bytes(end) {
            Some([b' ', next]) if starts_token(next) => self.at = end + 1,
            Some([next, _]) if starts_token(next) => self.at = end,
            _ => self.pass_line_break(),
        }
    }

    #[inline(never)]
    fn pass_line_break(&mut self) {
        match self.bytes(self.end) {
            Some([b'\n', b' ', b' ', next]) if starts_token(next) => self.at = self.end + 3,
            _ => self.pass_blanks(),
        }
    }

    #[inline(never)]
    fn pass_blanks(&mut self) {
        let mut at = self.end;
        loop {
            match self.byte(at) {
                b' ' | b'\n' | b'\t' | b'\r' => at += 1 + run_length(self.chunk(at + 1), b' ', b' '),
                b';' => at = self.end_of_line(at),
                _ => break self.at = at,
            }
        }
    }

    fn end_of_line(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text[from..]).map_or(self.text.len(), |length| from + length)
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance_to(self.at + 1);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_text(&[punctuation])) }
    }

    /// Reads `item, item, ...` and then `close`. The list may be empty.
    #[inline]
    pub(super) fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut first = true;
        while self.list_continues(close, &mut first)? {
            item(self)?;
        }
        Ok(())
    }

    /// Passes the comma before an item of a list, or `close` after the last.
    #[inline]
    pub(super) fn list_continues(&mut self, close: u8, first: &mut bool) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if std::mem::take(first) || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", close as char)))
        }
    }

    /// The bytes at `start`, if there are so many.
    #[inline(always)]
    pub(super) fn bytes<const N: usize>(&self, start: usize) -> Option<[u8; N]> {
        // Offsets fit in 32 bits, and saying so spares a test for overflow.
        let start = start as u32 as usize;
        self.text.get(start..start + N)?.first_chunk().copied()
    }

    /// The eight bytes at `start`, the first lowest; 0 if there are fewer.
    #[inline(always)]
    fn chunk(&self, start: usize) -> u64 {
        self.bytes(start).map_or(0, u64::from_le_bytes)
    }

    #[inline]
    pub(super) fn word_at(&self, start: usize) -> &'s [u8] {
        let mut end = start + run_length(self.chunk(start), b'a', b'z');
        while is_in_name(self.byte(end)) {
            end += 1 + run_length(self.chunk(end + 1), b'a', b'z');
        }
        self.text.get(start..end).unwrap_or_default()
    }

    /// The keyword or number that comes next; empty if none does.
    #[inline]
    pub(super) fn peek_word(&self) -> &'s [u8] {
        self.word_at(self.at)
    }

    /// Passes `word`, which [`Parser::peek_word`] gave.
    #[inline]
    pub(super) fn pass(&mut self, word: &[u8]) {
        self.advance_to(self.at + word.len());
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'s [u8] {
        let word = self.peek_word();
        self.pass(word);
        word
    }

    /// Passes the next word if `meaning` knows it.
    #[inline]
    pub(super) fn keyword<T>(&mut self, meaning: impl FnOnce(&'s [u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        meaning(word).inspect(|_| self.pass(word))
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let start = self.offset() as usize;
        let end = start + word.len();
        let found = self.text.get(start..end) == Some(word.as_bytes()) && !is_in_name(self.byte(end));
        if found {
            self.advance_to(end);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_text(word.as_bytes())) }
    }

    /// The decimal number of at most 19 digits at `start`, and its end.
    #[inline(always)]
    pub(super) fn digits_at(&self, start: usize) -> Option<(u64, usize)> {
        match self.short_number_at(start) {
            Some((number, end)) => Some((number.into(), end)),
            None => self.rarer_digits_at(start),
        }
    }

    /// The same for a number of at most seven digits, and not at the very end of the text.
    #[inline(always)]
    pub(super) fn short_number_at(&self, start: usize) -> Option<(u32, usize)> {
        let (number, length) = short_number(u64::from_le_bytes(self.bytes(start)?))?;
        Some((number, start + length))
    }

    #[inline(never)]
    fn rarer_digits_at(&self, start: usize) -> Option<(u64, usize)> {
        let (mut number, mut end) = (0u64, start);
        while let digit @ b'0'..=b'9' = self.byte(end) {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            end += 1;
        }
        (matches!(end - start, 1..=19) && !is_in_name(self.byte(end))).then_some((number, end))
    }

    #[inline]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let (number, end) = self.digits_at(self.at).ok_or_else(|| self.expected("a number"))?;
        let number = T::try_from(number).map_err(|_| self.error(format!("{number} is too large")))?;
        self.advance_to(end);
        Ok(number)
    }

    /// The number after `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let offset = self.offset();
        let bytes = self.number()?;
        Align::new(bytes)
            .ok_or_else(|| Error::new(offset, format!("alignment {bytes} is no power of two up to 2^32")))
    }

    /// The inside of a string, with its escapes.
    pub(super) fn string(&mut self) -> Result<&'s [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let end = self.end_of_string(self.at)?;
        let inside = &self.text[self.at + 1..end - 1];
        self.advance_to(end);
        Ok(inside)
    }

    /// A string that is text, such as a section's name.
    pub(super) fn text_string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&unescape(self.string()?)).into_owned())
    }

    fn end_of_string(&self, quote: usize) -> Result<usize> {
        match memchr::memchr2(b'"', b'\n', &self.text[quote + 1..]) {
            Some(length) if self.text[quote + 1 + length] == b'"' => Ok(quote + length + 2),
            _ => Err(Error::new(quote as u32, "this string does not end on its line")),
        }
    }

    /// A name that starts with `sigil`.
    #[inline(always)]
    pub(super) fn name(&mut self, sigil: u8) -> Result<Name<'s>> {
        if self.peek() != sigil {
            return Err(self.expected_name(sigil));
        }
        self.at += 1;
        self.bare_name()
    }

    #[inline(always)]
    pub(super) fn bare_name(&mut self) -> Result<Name<'s>> {
        if let Some((number, end)) = self.digits_at(self.at)
            && let Ok(number) = u32::try_from(number)
        {
            self.advance_to(end);
            return Ok(Name::Number(number));
        }
        self.text_name()
    }

    fn text_name(&mut self) -> Result<Name<'s>> {
        let offset = self.offset();
        let text = if self.peek() == b'"' {
            self.string()?
        } else {
            // Unlike a keyword, it has too many digits and underscores for `word` to be quick.
            let rest = self.text.get(self.at..).unwrap_or_default();
            let word = rest.split(|&byte| !is_in_name(byte)).next().unwrap_or_default();
            self.pass(word);
            word
        };
        match text {
            [] => Err(Error::new(offset, "expected a name")),
            text => Ok(Name::Text(text)),
        }
    }

    /// Passes from an opening bracket to its partner, without reading what is between.
    pub(super) fn skip_group(&mut self) -> Result<()> {
        let (open, close) = match self.peek() {
            b'(' => (b'(', b')'),
            b'[' => (b'[', b']'),
            b'{' => (b'{', b'}'),
            _ => return Err(self.expected("a bracket")),
        };
        // `plain` is a place outside strings and comments. Only a bracket's own line can hide it.
        let (mut plain, mut depth) = (self.at, 0u32);
        'brackets: while let Some(distance) = memchr::memchr2(open, close, &self.text[plain..]) {
            let bracket = plain + distance;
            plain += memchr::memrchr(b'\n', &self.text[plain..bracket]).unwrap_or(0);
            while let Some(distance) = memchr::memchr2(b'"', b';', &self.text[plain..bracket]) {
                let hider = plain + distance;
                plain = if self.text[hider] == b'"' {
                    self.end_of_string(hider)?
                } else {
                    self.end_of_line(hider)
                };
                if plain > bracket {
                    continue 'brackets;
                }
            }
            plain = bracket + 1;
            depth = if self.text[bracket] == open { depth + 1 } else { depth - 1 };
            if depth == 0 {
                self.advance_to(plain);
                return Ok(());
            }
        }
        Err(self.error(format!("this `{}` is never closed", open as char)))
    }

    /// Passes a token, or a whole group in brackets.
    pub(super) fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'(' | b'[' | b'{' => return self.skip_group(),
            b'"' => return self.string().map(drop),
            b'%' | b'@' | b'!' | b'#' => self.advance_to(self.at + 1 + self.word_at(self.at + 1).len()),
            b'!'..=b'~' => self.advance_to(self.at + self.peek_word().len().max(1)),
            _ => return Err(self.expected("ASCII text")),
        }
        Ok(())
    }

    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.offset(), message)
    }

    #[cold]
    #[inline(never)]
    fn expected_text(&self, text: &[u8]) -> Error {
        self.expected(shown(text))
    }

    #[cold]
    #[inline(never)]
    fn expected_name(&self, sigil: u8) -> Error {
        self.expected(format_args!("a name that starts with `{}`", sigil as char))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn expected(&self, what: impl fmt::Display) -> Error {
        let rest = self.source.get(self.at..).unwrap_or_default();
        let found = match rest {
            [] => "the end of the file".to_owned(),
            [first, ..] if !first.is_ascii_graphic() => format!("the byte {first:#04x}"),
            [first, tail @ ..] => {
                let starts_word = is_in_name(*first) || b"%@!#".contains(first);
                shown(&rest[..1 + tail.iter().take_while(|&&byte| starts_word && is_in_name(byte)).count()])
            }
        };
        self.error(format!("expected {what}, found {found}"))
    }
}
