//! A file and its includes to one run of tokens, spelt as `grammar.pest` reads them.
//!
//! The preprocessor must know strings and comments anyway, and pest is several times slower over bytes
//! than over tokens when it is built without optimisation.

use super::cursor::Cursor;
use super::preprocessor::{Conditionals, Macros};
use super::token::{self, Content, INVALID, KEYWORDS};
use crate::names::{Names, Symbol};
use crate::{Diagnostic, Diagnostics, FileId, Sources, Span, Value, limits};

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

    pub fn payload(&self, offset: usize) -> u32 {
        self.by_offset[offset].payload
    }

    pub fn symbol(&self, offset: usize) -> Symbol {
        Symbol(self.by_offset[offset].payload)
    }

    pub fn literal(&self, offset: usize) -> &Value {
        &self.literals[self.by_offset[offset].payload as usize]
    }
}

/// The grammar's input, as it is being written.
#[derive(Default)]
pub struct Spelling {
    pub text: String,
    pub tokens: Tokens,
    /// What is wrong with the invalid tokens.
    pub errors: Diagnostics,
    nesting: Nesting,
}

impl Spelling {
    pub fn push(&mut self, letter: char, span: Span, payload: u32) -> Result<(), Diagnostic> {
        match letter {
            '(' | '[' | '{' | '<' => self.nesting.open(letter, span)?,
            ')' | ']' | '}' | '>' => self.nesting.close(letter),
            _ => {}
        }
        self.text.push(letter);
        self.tokens.by_offset.push(Token { span, payload });
        Ok(())
    }

    pub fn keyword(&mut self, keyword: &str, span: Span, payload: u32) -> Result<(), Diagnostic> {
        self.nesting.keyword(keyword, self.text.as_bytes().last(), span)?;
        self.text.push_str(keyword);
        self.text.push(' ');
        self.tokens.by_offset.resize(self.text.len(), Token { span, payload });
        Ok(())
    }

    /// Fails if that is one mistake too many to read on.
    pub fn invalid(&mut self, error: Diagnostic, span: Span, payload: u32) -> Result<(), Diagnostic> {
        if self.errors.len() + 1 >= limits::ERRORS {
            return Err(error);
        }
        // One message serves for a run of them.
        if !self.text.ends_with(INVALID) {
            self.errors.push(error);
        }
        self.push(INVALID, span, payload)
    }
}

pub fn read(sources: &mut Sources, root: FileId, names: &mut Names) -> Result<Spelling, Diagnostics> {
    for keyword in KEYWORDS {
        names.intern(keyword);
    }
    let mut lexer = Lexer {
        sources,
        names,
        spelling: Spelling::default(),
        macros: Macros::default(),
        open: Vec::new(),
        included: Vec::new(),
        bytes_read: 0,
    };
    match lexer.file(root, lexer.sources.start_of(root)) {
        Ok(()) => Ok(lexer.spelling),
        Err(last) => Err(lexer.spelling.errors.into_iter().chain([last]).collect()),
    }
}

pub fn no_file_name(at: Span) -> Diagnostic {
    Diagnostic::error("expected a file name in quotes after `include`").at(at, "")
}

struct Lexer<'a> {
    sources: &'a mut Sources,
    names: &'a mut Names,
    spelling: Spelling,
    macros: Macros,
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
        let scanned = token::scan(cursor);
        let span = cursor.span_from(start);
        match scanned {
            Err(error) => self.spelling.invalid(error, span, 0),
            Ok(('I', Content::Name("include"))) => self.include(cursor, span, file),
            Ok((letter, Content::Name(name))) => match self.names.intern(name).0 {
                symbol if letter == 'I' && (symbol as usize) < KEYWORDS.len() => {
                    self.spelling.keyword(name, span, symbol)
                }
                symbol => self.spelling.push(letter, span, symbol),
            },
            Ok((letter, Content::Literal(value))) => {
                let literals = &mut self.spelling.tokens.literals;
                literals.push(value);
                let index = literals.len() as u32 - 1;
                self.spelling.push(letter, span, index)
            }
            Ok((letter, Content::Nothing)) => self.spelling.push(letter, span, 0),
        }
    }

    fn include(&mut self, cursor: &mut Cursor, keyword: Span, includer: FileId) -> Result<(), Diagnostic> {
        cursor.skip_blanks()?;
        if cursor.peek(0) != b'"' {
            return Err(no_file_name(keyword));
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
    /// Each open bracket, and the depth before it.
    brackets: Vec<(char, usize)>,
}

impl Nesting {
    fn open(&mut self, bracket: char, span: Span) -> Result<(), Diagnostic> {
        self.brackets.push((bracket, self.depth));
        self.deepen(span)
    }

    /// After a mistake the parser reads on within braces, so only a brace closes one.
    fn close(&mut self, bracket: char) {
        while let Some((open, depth)) = self.brackets.pop_if(|(open, _)| bracket == '}' || *open != '{') {
            self.depth = depth;
            if bracket != '}' || open == '{' {
                break;
            }
        }
    }

    /// A statement nests without brackets after `in`, `then` and `else`, until another begins beside it.
    fn keyword(&mut self, keyword: &str, previous: Option<&u8>, span: Span) -> Result<(), Diagnostic> {
        match (keyword, previous) {
            ("in" | "then", _) => return self.deepen(span),
            ("else", _) => {}
            (_, Some(b';' | b'}')) => self.depth = self.brackets.last().map_or(0, |(_, depth)| depth + 1),
            _ => {}
        }
        Ok(())
    }

    fn deepen(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.depth += 1;
        limits::NESTING.check(self.depth, span)
    }
}
