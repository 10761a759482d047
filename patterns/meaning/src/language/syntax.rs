//! A Pratt parser for the subset of Rust that expressions are written in.

use std::cell::RefCell;
use std::rc::Rc;

use ethnum::I256;
use rustc_hash::FxHashMap;

/// How deep a tree may be. It keeps every later recursion well inside a thread's stack.
pub const MAX_DEPTH: usize = 100;

/// Start and end, in bytes from the start of the text.
pub type Extent = (usize, usize);

pub struct Syntax {
    pub form: Form,
    pub at: Extent,
    depth: usize,
}

pub enum Form {
    Int(I256),
    Bool(bool),
    Name(String),
    Prefix(&'static str, Box<Syntax>),
    Infix(&'static str, Box<[Syntax; 2]>),
    Call(String, Vec<Syntax>),
    /// A missing `else` is an empty tuple.
    If(Box<[Syntax; 3]>),
    /// A statement that is no `let` has the pattern `_`.
    Block(Vec<(Pattern, Syntax)>, Box<Syntax>),
    Tuple(Vec<Syntax>),
    Element(Box<Syntax>, u32),
    Closure(Vec<Pattern>, Box<Syntax>),
}

pub enum Pattern {
    Name(String),
    Tuple(Vec<Pattern>, Extent),
}

pub struct SyntaxError {
    pub message: String,
    pub at: Extent,
}

type Parsed<T> = Result<T, SyntaxError>;

/// Parses the inside of a block. Helpers and fields are read thousands of times, so trees are kept.
pub fn parse(text: &str) -> Parsed<Rc<Syntax>> {
    thread_local! {
        static PARSED: RefCell<FxHashMap<Box<str>, Rc<Syntax>>> = RefCell::default();
    }
    const MAX_KEPT: usize = 1 << 14;
    PARSED.with_borrow_mut(|parsed| {
        if let Some(syntax) = parsed.get(text) {
            return Ok(syntax.clone());
        }
        let mut parser = Parser { text, token: Token::End, at: (0, 0), previous_end: 0, nesting: 0 };
        parser.advance()?;
        let syntax = Rc::new(parser.statements(Token::End)?);
        if parsed.len() == MAX_KEPT {
            parsed.clear();
        }
        parsed.insert(text.into(), syntax.clone());
        Ok(syntax)
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Int(I256),
    Word(&'a str),
    Symbol(&'static str),
    End,
}

const SYMBOLS: [&str; 27] = [
    "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "(", ")", ",", ";", "{", "}", "+", "-", "*", "/", "%",
    "&", "|", "^", "!", "<", ">", "=", ".",
];
const KEYWORDS: [&str; 5] = ["let", "if", "else", "true", "false"];
const COMPARISON: u8 = 3;
const PREFIX: u8 = 10;

fn precedence(symbol: &str) -> Option<u8> {
    Some(match symbol {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "<<" | ">>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "%" => 9,
        _ => return None,
    })
}

fn integer(word: &str) -> Option<I256> {
    let (radix, digits) = match word.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, word),
    };
    I256::from_str_radix(&digits.replace('_', ""), radix).ok()
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    at: Extent,
    previous_end: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Parsed<()> {
        self.previous_end = self.at.1;
        let mut rest = self.text[self.at.1..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        let start = self.text.len() - rest.len();
        let word =
            &rest[..rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()];
        self.at = (start, start + word.len());
        self.token = match rest.chars().next() {
            None => Token::End,
            Some('0'..='9') => match integer(word) {
                Some(value) => Token::Int(value),
                None => return self.fail(format!("`{word}` is not an integer of at most 255 bits")),
            },
            Some(_) if !word.is_empty() => Token::Word(word),
            Some(first) => {
                let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                self.at.1 += symbol.map_or(first.len_utf8(), |symbol| symbol.len());
                match (symbol, first) {
                    (Some(symbol), _) => Token::Symbol(symbol),
                    (None, '$') => return self.fail("inside `[{ }]` a binding is written without `$`"),
                    (None, '~') => return self.fail("`~` is written `!`, as in Rust"),
                    (None, _) => return self.fail(format!("`{first}` cannot stand in an expression")),
                }
            }
        };
        Ok(())
    }

    fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError { message: message.into(), at: self.at })
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.token {
            Token::End => self.fail(format!("expected {what}, found the end of the expression")),
            _ => self.fail(format!("expected {what}, found `{}`", &self.text[self.at.0..self.at.1])),
        }
    }

    fn eat(&mut self, text: &str) -> Parsed<bool> {
        let found = matches!(self.token, Token::Symbol(here) | Token::Word(here) if here == text);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text)? { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn too_deep<T>(&self) -> Parsed<T> {
        self.fail(format!("this expression nests more than {MAX_DEPTH} deep"))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_DEPTH {
            return self.too_deep();
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// A long chain of operators makes a deep tree without making the parser recurse, so trees count too.
    fn finish(&self, start: usize, form: Form) -> Parsed<Syntax> {
        let deepest = |parts: &[Syntax]| parts.iter().map(|part| part.depth).max().unwrap_or(0);
        let depth = 1 + match &form {
            Form::Int(_) | Form::Bool(_) | Form::Name(_) => 0,
            Form::Prefix(_, part) | Form::Element(part, _) | Form::Closure(_, part) => part.depth,
            Form::Infix(_, parts) => deepest(&parts[..]),
            Form::If(parts) => deepest(&parts[..]),
            Form::Call(_, parts) | Form::Tuple(parts) => deepest(parts),
            Form::Block(lets, result) => {
                lets.iter().map(|(_, part)| part.depth).fold(result.depth, usize::max)
            }
        };
        if depth > MAX_DEPTH {
            return self.too_deep();
        }
        Ok(Syntax { form, at: (start, self.previous_end.max(start)), depth })
    }

    fn statements(&mut self, end: Token<'a>) -> Parsed<Syntax> {
        let start = self.at.0;
        let mut statements = Vec::new();
        let result = loop {
            if self.token == end {
                break self.finish(self.at.0, Form::Tuple(Vec::new()))?;
            }
            if self.token == Token::Word("return") {
                return self.fail("there is no `return`: the last expression, without `;`, is the result");
            }
            if self.eat("let")? {
                let pattern = self.pattern()?;
                self.expect("=")?;
                statements.push((pattern, self.expression(0)?));
                self.expect(";")?;
                continue;
            }
            // An `if` without a final `else` yields nothing, so no operator can follow it and it needs no `;`.
            let start = self.at.0;
            let first =
                if self.token == Token::Word("if") { Some(self.nested(Self::conditional)?) } else { None };
            let (statement, is_complete) = match first {
                Some(first) if first.lacks_else() => (first, true),
                Some(first) => (self.operators(start, first, 0)?, false),
                None => (self.expression(0)?, false),
            };
            if self.token == end {
                break statement;
            }
            if !self.eat(";")? && !is_complete && !matches!(statement.form, Form::If(_)) {
                if self.token == Token::Symbol("=") {
                    return self
                        .fail("nothing is assigned: the last expression is the result, and `==` compares");
                }
                return self.expected(if end == Token::End { "an operator or `;`" } else { "`;` or `}`" });
            }
            statements.push((Pattern::Name("_".into()), statement));
        };
        if statements.is_empty() {
            Ok(result)
        } else {
            self.finish(start, Form::Block(statements, result.into()))
        }
    }

    fn block(&mut self) -> Parsed<Syntax> {
        self.expect("{")?;
        let inside = self.statements(Token::Symbol("}"))?;
        self.advance()?;
        Ok(inside)
    }

    fn conditional(&mut self) -> Parsed<Syntax> {
        let start = self.at.0;
        self.advance()?;
        let (condition, then) = (self.expression(0)?, self.block()?);
        let otherwise = if !self.eat("else")? {
            self.finish(start, Form::Tuple(Vec::new()))?
        } else if self.token == Token::Word("if") {
            self.nested(Self::conditional)?
        } else {
            self.block()?
        };
        self.finish(start, Form::If([condition, then, otherwise].into()))
    }

    /// The items up to `close`, and whether they are one item without a comma.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            items.push(item(self)?);
            if !self.eat(",")? {
                self.expect(close)?;
                let is_alone = items.len() == 1;
                return Ok((items, is_alone));
            }
        }
        Ok((items, false))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.at.0;
        if self.eat("(")? {
            return Ok(match self.nested(|parser| parser.list(")", Self::pattern))? {
                (mut patterns, true) => patterns.remove(0),
                (patterns, false) => Pattern::Tuple(patterns, (start, self.previous_end)),
            });
        }
        match self.token {
            Token::Word(name) if !KEYWORDS.contains(&name) => {
                self.advance().map(|()| Pattern::Name(name.into()))
            }
            _ => self.expected("a name"),
        }
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn expression(&mut self, floor: u8) -> Parsed<Syntax> {
        self.nested(|parser| {
            let start = parser.at.0;
            let first = parser.operand()?;
            parser.operators(start, first, floor)
        })
    }

    fn operators(&mut self, start: usize, mut left: Syntax, floor: u8) -> Parsed<Syntax> {
        let mut compared = false;
        while let Token::Symbol(symbol) = self.token {
            if symbol == "." && matches!(left.form, Form::Int(_)) {
                return self.fail("an expression has only integers; a float stands alone, as in `[{ 0.5 }]`");
            }
            let form = if self.eat(".")? {
                let Token::Int(index) = self.token else {
                    return self.expected("the number of a tuple's element");
                };
                self.advance()?;
                Form::Element(left.into(), u32::try_from(index).unwrap_or(u32::MAX))
            } else {
                let Some(level) = precedence(symbol).filter(|level| *level > floor) else { break };
                if compared && level == COMPARISON {
                    return self.fail("comparisons cannot be chained; join them with `&&`");
                }
                compared = level == COMPARISON;
                self.advance()?;
                Form::Infix(symbol, [left, self.expression(level)?].into())
            };
            left = self.finish(start, form)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Syntax> {
        let (token, start) = (self.token, self.at.0);
        match token {
            Token::Word("if") => return self.conditional(),
            Token::Symbol("{") => return self.block(),
            Token::Word("let" | "else") => return self.expected("a value"),
            Token::Int(_) | Token::Word(_) | Token::Symbol("-" | "!" | "(" | "|") => self.advance()?,
            _ => return self.expected("a value"),
        }
        let form = match token {
            Token::Int(value) => Form::Int(value),
            Token::Word(word @ ("true" | "false")) => Form::Bool(word == "true"),
            Token::Word(name) if self.eat("(")? => {
                Form::Call(name.into(), self.list(")", |p| p.expression(0))?.0)
            }
            Token::Word(name) => Form::Name(name.into()),
            Token::Symbol("(") => match self.list(")", |parser| parser.expression(0))? {
                (mut elements, true) => return Ok(elements.remove(0)),
                (elements, false) => Form::Tuple(elements),
            },
            Token::Symbol("|") => Form::Closure(self.list("|", Self::pattern)?.0, self.expression(0)?.into()),
            Token::Symbol(symbol) => Form::Prefix(symbol, self.expression(PREFIX)?.into()),
            Token::End => return self.expected("a value"),
        };
        self.finish(start, form)
    }
}

impl Syntax {
    fn lacks_else(&self) -> bool {
        match &self.form {
            Form::If(parts) => parts[2].lacks_else(),
            Form::Tuple(elements) => elements.is_empty(),
            _ => false,
        }
    }
}
