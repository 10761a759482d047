//! A file and its includes to one run of tokens, spelt as `grammar.pest` reads them.
//!
//! The preprocessor must know strings and comments anyway, and pest is several times slower over bytes
//! than over tokens when it is built without optimisation.

use super::cursor::Cursor;
use super::preprocessor::{Conditionals, Macros};
use crate::names::{Names, Symbol};
use crate::{Diagnostic, FileId, Sources, Span, Value, limits};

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

#[derive(Clone, Copy)]
struct Token {
    span: Span,
    /// A symbol, or an index into the literals.
    payload: u32,
}

/// What each byte of the grammar's input stands for.
#[derive(Default)]
pub struct Tokens {
    by_offset: Vec<Token>,
    literals: Vec<Value>,
}

impl Tokens {
    pub fn len(&self) -> usize {
        self.by_offset.len()
    }

    pub fn span(&self, offset: usize) -> Span {
        self.by_offset[offset].span
    }

    /// The empty span after the token before `offset`.
    pub fn gap_before(&self, offset: usize) -> Span {
        let end = offset.checked_sub(1).map_or(0, |before| self.span(before).end);
        Span { start: end, end }
    }

    pub fn symbol(&self, offset: usize) -> Symbol {
        Symbol(self.by_offset[offset].payload)
    }

    pub fn literal(&self, offset: usize) -> &Value {
        &self.literals[self.by_offset[offset].payload as usize]
    }
}

/// Gives the grammar's input and its tokens.
pub fn read(sources: &mut Sources, root: FileId, names: &mut Names) -> Result<(String, Tokens), Diagnostic> {
    for keyword in KEYWORDS {
        names.intern(keyword);
    }
    let mut lexer = Lexer {
        sources,
        names,
        text: String::new(),
        tokens: Tokens::default(),
        macros: Macros::default(),
        nesting: Nesting::default(),
        open: Vec::new(),
        included: Vec::new(),
        bytes_read: 0,
    };
    lexer.file(root, lexer.sources.start_of(root))?;
    Ok((lexer.text, lexer.tokens))
}

struct Lexer<'a> {
    sources: &'a mut Sources,
    names: &'a mut Names,
    text: String,
    tokens: Tokens,
    macros: Macros,
    nesting: Nesting,
    /// The files being read, each with the number of macros that there were when it began.
    open: Vec<(FileId, usize)>,
    included: Vec<FileId>,
    bytes_read: usize,
}

impl Lexer<'_> {
    fn file(&mut self, id: FileId, included_at: Span) -> Result<(), Diagnostic> {
        let file = self.sources.file(id);
        let (text, origin) = (file.text.clone(), file.start);
        self.bytes_read += text.len();
        limits::SOURCE_BYTES.check(self.bytes_read, included_at)?;
        self.open.push((id, self.macros.len()));
        self.included.push(id);

        let mut cursor = Cursor::new(&text, origin);
        let mut conditionals = Conditionals::default();
        loop {
            let starts_line = cursor.skip_blanks()?;
            if cursor.is_at_end() {
                self.open.pop();
                return conditionals.finish();
            }
            if !(starts_line && cursor.peek(0) == b'#' && conditionals.obey(&mut cursor, &mut self.macros)?) {
                self.token(&mut cursor, id)?;
            }
        }
    }

    fn token(&mut self, cursor: &mut Cursor, file: FileId) -> Result<(), Diagnostic> {
        let start = cursor.at;
        let (letter, payload) = match cursor.peek(0) {
            b'0'..=b'9' if cursor.is_at_number() => ('N', self.literal(cursor.number()?)),
            b'-' | b'+' if cursor.peek(1).is_ascii_digit() => ('N', self.literal(cursor.number()?)),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => {
                let symbol = self.names.intern(cursor.word()).0;
                if (symbol as usize) < KEYWORDS.len() {
                    return self.keyword(symbol, cursor.span_from(start), cursor, file);
                }
                ('I', symbol)
            }
            b'"' => ('S', self.literal(Value::String(cursor.string()?.into()))),
            b'[' if cursor.peek(1) == b'{' => ('C', self.literal(Value::String(cursor.code()?.into()))),
            sigil @ (b'$' | b'!') => {
                cursor.at += 1;
                if !matches!(cursor.peek(0), b'a'..=b'z' | b'A'..=b'Z' | b'_') {
                    return Err(cursor.error(start, format!("expected a name after `{}`", sigil as char)));
                }
                (if sigil == b'$' { 'V' } else { 'O' }, self.names.intern(cursor.word()).0)
            }
            b'.' if cursor.peek(1) == b'.' => {
                let is_ellipsis = cursor.peek(2) == b'.';
                cursor.at += 2 + is_ellipsis as usize;
                if !is_ellipsis {
                    return Err(cursor.error(start, "a range is written with three dots: `0...3`"));
                }
                ('~', 0)
            }
            mark @ (b'(' | b'[' | b'{' | b'<') => {
                cursor.at += 1;
                self.nesting.open(cursor.span_from(start))?;
                (mark as char, 0)
            }
            mark @ (b')' | b']' | b'}' | b'>') => {
                cursor.at += 1;
                self.nesting.close();
                (mark as char, 0)
            }
            mark @ (b',' | b';' | b':' | b'=' | b'#' | b'.' | b'?' | b'-') => {
                cursor.at += 1;
                (mark as char, 0)
            }
            _ => {
                let character = cursor.character().escape_debug();
                return Err(cursor.error(start, format!("unexpected character `{character}`")));
            }
        };
        self.text.push(letter);
        self.tokens.by_offset.push(Token { span: cursor.span_from(start), payload });
        Ok(())
    }

    fn literal(&mut self, value: Value) -> u32 {
        self.tokens.literals.push(value);
        self.tokens.literals.len() as u32 - 1
    }

    fn keyword(
        &mut self,
        symbol: u32,
        span: Span,
        cursor: &mut Cursor,
        file: FileId,
    ) -> Result<(), Diagnostic> {
        let keyword = KEYWORDS[symbol as usize];
        if keyword == "include" {
            return self.include(cursor, span, file);
        }
        self.nesting.keyword(keyword, self.text.as_bytes().last(), span)?;
        self.text.push_str(keyword);
        self.text.push(' ');
        self.tokens.by_offset.resize(self.text.len(), Token { span, payload: symbol });
        Ok(())
    }

    fn include(&mut self, cursor: &mut Cursor, keyword: Span, includer: FileId) -> Result<(), Diagnostic> {
        cursor.skip_blanks()?;
        if cursor.peek(0) != b'"' {
            return Err(Diagnostic::error("expected a file name in quotes after `include`").at(keyword, ""));
        }
        let start = cursor.at;
        let name = cursor.string()?;
        let span = cursor.span_from(start);
        let file = self.sources.include(includer, &name).map_err(|error| error.at(span, ""))?;
        if self.sources.file(file).is_built_in() && self.included.contains(&file) {
            return Ok(());
        }
        // Only a new macro could make the file read differently this time.
        if self.open.contains(&(file, self.macros.len())) {
            return Err(Diagnostic::error(format!("include cycle: `{name}` includes itself"))
                .at(span, "this file is already being read")
                .help("guard the file with `#ifndef`, `#define` and `#endif`"));
        }
        limits::INCLUDES.check(self.included.len(), span)?;
        limits::NESTING.check(self.open.len(), span)?;
        self.file(file, span)
    }
}

/// An upper bound on how deep the parser will recurse.
#[derive(Default)]
struct Nesting {
    depth: usize,
    /// The depth before each open bracket.
    brackets: Vec<usize>,
}

impl Nesting {
    fn open(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.brackets.push(self.depth);
        self.deepen(span)
    }

    fn close(&mut self) {
        if let Some(depth) = self.brackets.pop() {
            self.depth = depth;
        }
    }

    /// A statement nests without brackets after `in`, `then` and `else`, until another begins beside it.
    fn keyword(&mut self, keyword: &str, previous: Option<&u8>, span: Span) -> Result<(), Diagnostic> {
        match (keyword, previous) {
            ("in" | "then", _) => return self.deepen(span),
            ("else", _) => {}
            (_, Some(b';' | b'}')) => self.depth = self.brackets.last().map_or(0, |depth| depth + 1),
            _ => {}
        }
        Ok(())
    }

    fn deepen(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.depth += 1;
        limits::NESTING.check(self.depth, span)
    }
}
