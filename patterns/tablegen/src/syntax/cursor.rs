//! Reading the bytes of one file: blanks, words and literals.

use crate::{Bit, Diagnostic, Span, Value, limits};

pub struct Cursor<'a> {
    text: &'a str,
    bytes: &'a [u8],
    /// The offset of `text` among all the files.
    origin: u32,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, origin: u32) -> Self {
        Cursor { text, bytes: text.as_bytes(), origin, at: 0 }
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.bytes.len()
    }

    /// The byte that lies `ahead`, or 0 beyond the end.
    pub fn peek(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.bytes.len() { self.bytes[self.at + ahead] } else { 0 }
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span { start: self.origin + start as u32, end: self.origin + self.at as u32 }
    }

    pub fn error(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span_from(start), "")
    }

    /// Skips white space and comments, and tells whether a new line began.
    pub fn skip_blanks(&mut self) -> Result<bool, Diagnostic> {
        let mut is_new_line = self.at == 0;
        loop {
            is_new_line |= self.skip_spaces();
            if !self.skip_comment()? {
                return Ok(is_new_line);
            }
        }
    }

    /// Skips white space, and tells whether a new line began.
    pub fn skip_spaces(&mut self) -> bool {
        let mut is_new_line = false;
        while self.at < self.bytes.len() {
            match self.bytes[self.at] {
                b' ' | b'\t' => {}
                b'\n' | b'\r' => is_new_line = true,
                _ => break,
            }
            self.at += 1;
        }
        is_new_line
    }

    /// Skips one comment, and tells whether there was one.
    pub fn skip_comment(&mut self) -> Result<bool, Diagnostic> {
        match (self.peek(0) == b'/').then(|| self.peek(1)) {
            Some(b'/') => self.skip_line(),
            Some(b'*') => self.skip_block_comment()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Stops before the line's ending.
    pub fn skip_line(&mut self) {
        while self.at < self.bytes.len() && !matches!(self.bytes[self.at], b'\n' | b'\r') {
            self.at += 1;
        }
    }

    /// After a mistake in a string, skips to its closing quote or to the end of the line.
    pub fn skip_string(&mut self) {
        while !self.is_at_end() && !matches!(self.peek(0), b'\n' | b'\r') && self.character() != '"' {}
    }

    fn skip_block_comment(&mut self) -> Result<(), Diagnostic> {
        self.at += 2;
        let opening = self.span_from(self.at - 2);
        let mut depth = 1;
        while depth > 0 {
            match (self.peek(0), self.peek(1)) {
                (b'/', b'*') => (depth, self.at) = (depth + 1, self.at + 2),
                (b'*', b'/') => (depth, self.at) = (depth - 1, self.at + 2),
                (0, _) if self.is_at_end() => {
                    return Err(Diagnostic::error("unterminated comment").at(opening, "no `*/` closes this"));
                }
                _ => self.at += 1,
            }
        }
        Ok(())
    }

    /// Takes any letters, digits and underscores.
    pub fn word(&mut self) -> &'a str {
        let start = self.at;
        while self.at < self.bytes.len()
            && matches!(self.bytes[self.at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
        {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// Takes one character, whatever its length.
    pub fn character(&mut self) -> char {
        let character = self.text[self.at..].chars().next().unwrap_or_default();
        self.at = (self.at + character.len_utf8()).min(self.bytes.len());
        character
    }

    /// Whether the digit here starts a number, and not a name such as `8bit`.
    pub fn is_at_number(&self) -> bool {
        let mut digits = 1;
        while self.peek(digits).is_ascii_digit() {
            digits += 1;
        }
        match self.peek(digits) {
            b'x' => self.peek(digits + 1).is_ascii_hexdigit(),
            b'b' => matches!(self.peek(digits + 1), b'0' | b'1'),
            next => !next.is_ascii_alphabetic() && next != b'_',
        }
    }

    pub fn number(&mut self) -> Result<Value, Diagnostic> {
        let start = self.at;
        let (prefix, radix) = match (self.peek(0), self.peek(1)) {
            (b'0', b'x') => (2, 16),
            (b'0', b'b') => (2, 2),
            (b'-' | b'+', _) => (1, 10),
            _ => (0, 10),
        };
        self.at += prefix;
        while (self.peek(0) as char).is_digit(radix) {
            self.at += 1;
        }
        if radix == 10 && self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
            self.at += 1;
            self.word();
            let help = format!("in a rule, write it as `[{{ {} }}]`", &self.text[start..self.at]);
            return Err(self.error(start, "a number outside `[{ }]` is an integer").help(help));
        }
        let digits = &self.text[start + prefix..self.at];
        if radix == 2 {
            limits::BITS.check(digits.len(), self.span_from(start))?;
            return Ok(Value::Bits(digits.bytes().rev().map(|digit| Bit::Known(digit == b'1')).collect()));
        }
        let number = match self.bytes[start] {
            b'-' => self.text[start..self.at].parse(),
            _ => u64::from_str_radix(digits, radix).map(|number| number as i64),
        };
        number.map(Value::Int).map_err(|_| self.error(start, "this number does not fit in 64 bits"))
    }

    pub fn string(&mut self) -> Result<String, Diagnostic> {
        let start = self.at;
        self.at += 1;
        let mut text = String::new();
        loop {
            let plain = self.at;
            while self.at < self.bytes.len() && !matches!(self.bytes[self.at], b'"' | b'\\' | b'\n' | b'\r') {
                self.at += 1;
            }
            text.push_str(&self.text[plain..self.at]);
            match self.peek(0) {
                b'"' => break,
                b'\\' => text.push(self.escape()?),
                _ => return Err(self.error(start, "unterminated string: no `\"` closes it on this line")),
            }
        }
        self.at += 1;
        Ok(text)
    }

    fn escape(&mut self) -> Result<char, Diagnostic> {
        let start = self.at;
        self.at += 1;
        match self.character() {
            'n' => Ok('\n'),
            't' => Ok('\t'),
            same @ ('\\' | '\'' | '"') => Ok(same),
            _ => Err(self.error(start, "unknown escape").note(r#"TableGen has \\, \', \", \t and \n"#)),
        }
    }

    /// Takes `[{ text }]`.
    pub fn code(&mut self) -> Result<&'a str, Diagnostic> {
        self.at += 2;
        let start = self.at;
        while self.at + 1 < self.bytes.len() {
            if self.bytes[self.at] == b'}' && self.bytes[self.at + 1] == b']' {
                self.at += 2;
                return Ok(&self.text[start..self.at - 2]);
            }
            self.at += 1;
        }
        self.at = start;
        Err(self.error(start - 2, "unterminated code: no `}]` closes it"))
    }
}
