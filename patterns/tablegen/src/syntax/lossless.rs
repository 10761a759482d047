//! One file's syntax with nothing left out, for tools that show or change its text.
//!
//! Includes are not followed, and both arms of an `#ifdef` are read. A mistake costs only the rest of its statement.

use std::ops::Range;

use super::cursor::Cursor;
use super::lexer::Spelling;
use super::token::{self, Content, KEYWORDS};
use super::{Rule, tree};
use crate::{Diagnostic, Diagnostics, FileId, Sources, Span, limits};

/// What a token is. Only white space lies between tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    Keyword,
    Number,
    String,
    /// `[{ text }]`.
    Code,
    /// `$name`.
    Variable,
    /// `!name`.
    Operator,
    Punctuation,
    /// Text that is no token.
    Invalid,
    // The grammar does not see the rest.
    Comment,
    /// `#ifdef NAME` and its kin.
    Directive,
    /// The word `include`.
    Include,
    /// The string after it.
    IncludedName,
}

/// A piece of the text.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub bytes: Range<usize>,
    /// The innermost node around it.
    parent: usize,
}

/// A node is followed by its descendants.
struct NodeData {
    rule: Rule,
    tokens: Range<usize>,
    parent: usize,
    /// The entry after its last descendant.
    next: usize,
}

/// The tokens of a file, and the tree over them.
pub struct Syntax {
    text: std::sync::Arc<str>,
    tokens: Vec<Token>,
    entries: Vec<NodeData>,
    errors: Diagnostics,
}

impl Syntax {
    /// Any text has a tree. Past a limit, the rest of it is one invalid token.
    pub fn parse(sources: &Sources, file: FileId) -> Syntax {
        let (text, origin) = (sources.file(file).text.clone(), sources.file(file).start);
        let mut reader =
            Reader { cursor: Cursor::new(&text, origin), tokens: Vec::new(), spelling: Spelling::default() };
        if let Err(error) = reader.read() {
            reader.spelling.errors.push(error);
            let start = reader.tokens.last().map_or(0, |token| token.bytes.end);
            reader.tokens.push(Token { kind: TokenKind::Invalid, bytes: start..text.len(), parent: 0 });
        }
        let Reader { tokens, spelling, .. } = reader;
        let root = NodeData { rule: Rule::file, tokens: 0..tokens.len(), parent: 0, next: 1 };
        let mut syntax = Syntax { text, tokens, entries: vec![root], errors: Diagnostics::new() };
        match crate::on_large_stack(|| super::parse_spelling(sources, file, spelling)) {
            Ok((tree, errors, _)) => {
                tree.root().children().for_each(|child| syntax.add(child, 0));
                syntax.entries[0].next = syntax.entries.len();
                syntax.errors = errors;
            }
            Err(errors) => syntax.errors = errors,
        }
        syntax
    }

    fn add(&mut self, node: tree::Node, parent: usize) {
        let Some(tokens) = node.payloads().map(|(first, last)| first as usize..last as usize + 1) else {
            return;
        };
        let index = self.entries.len();
        self.tokens[tokens.clone()].iter_mut().for_each(|token| token.parent = index);
        self.entries.push(NodeData { rule: node.rule(), tokens, parent, next: 0 });
        node.children().for_each(|child| self.add(child, index));
        self.entries[index].next = self.entries.len();
    }

    /// The text that was parsed.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn text_of(&self, token: &Token) -> &str {
        &self.text[token.bytes.clone()]
    }

    pub fn errors(&self) -> &Diagnostics {
        &self.errors
    }

    /// Every node that has tokens, each before those within it. The first is the file.
    pub fn nodes(&self) -> impl Iterator<Item = SyntaxNode<'_>> {
        (0..self.entries.len()).map(|index| SyntaxNode { syntax: self, index })
    }

    /// The innermost node around a token.
    pub fn parent_of(&self, token: &Token) -> SyntaxNode<'_> {
        SyntaxNode { syntax: self, index: token.parent }
    }

    /// The place in [`Syntax::tokens`] of the token that has this byte, or else of the first after it.
    pub fn token_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.bytes.end <= offset)
    }
}

/// A match of one rule of `grammar.pest`.
#[derive(Clone, Copy)]
pub struct SyntaxNode<'a> {
    syntax: &'a Syntax,
    index: usize,
}

impl<'a> SyntaxNode<'a> {
    pub fn rule(self) -> Rule {
        self.syntax.entries[self.index].rule
    }

    /// Places in [`Syntax::tokens`].
    pub fn token_range(self) -> Range<usize> {
        self.syntax.entries[self.index].tokens.clone()
    }

    pub fn tokens(self) -> &'a [Token] {
        &self.syntax.tokens[self.token_range()]
    }

    pub fn bytes(self) -> Range<usize> {
        match self.tokens() {
            [first, .., last] => first.bytes.start..last.bytes.end,
            [only] => only.bytes.clone(),
            [] => 0..0,
        }
    }

    pub fn text(self) -> &'a str {
        &self.syntax.text[self.bytes()]
    }

    pub fn parent(self) -> Option<SyntaxNode<'a>> {
        (self.index > 0).then(|| SyntaxNode { index: self.syntax.entries[self.index].parent, ..self })
    }

    /// This node, and those around it.
    pub fn ancestors(self) -> impl Iterator<Item = SyntaxNode<'a>> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = SyntaxNode<'a>> {
        let entries = &self.syntax.entries;
        let within = move |index: &usize| *index < entries[self.index].next;
        let places = std::iter::successors(Some(self.index + 1).filter(within), move |index| {
            Some(entries[*index].next).filter(within)
        });
        places.map(move |index| SyntaxNode { index, ..self })
    }

    pub fn child(self, rule: Rule) -> Option<SyntaxNode<'a>> {
        self.children().find(|child| child.rule() == rule)
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    tokens: Vec<Token>,
    /// A token's payload there is its place in `tokens`.
    spelling: Spelling,
}

impl Reader<'_> {
    fn read(&mut self) -> Result<(), Diagnostic> {
        let mut starts_line = true;
        loop {
            starts_line |= self.cursor.skip_spaces();
            if self.cursor.is_at_end() {
                return Ok(());
            }
            let start = self.cursor.at;
            let kind = if self.cursor.skip_comment()? {
                TokenKind::Comment
            } else if std::mem::take(&mut starts_line) && self.directive()? {
                TokenKind::Directive
            } else {
                self.token()?
            };
            self.tokens.push(Token { kind, bytes: start..self.cursor.at, parent: 0 });
        }
    }

    fn directive(&mut self) -> Result<bool, Diagnostic> {
        let (start, cursor) = (self.cursor.at, &mut self.cursor);
        if cursor.peek(0) != b'#' {
            return Ok(false);
        }
        cursor.at += 1;
        match cursor.word() {
            "else" | "endif" => {}
            "define" | "ifdef" | "ifndef" => _ = super::preprocessor::macro_name(cursor, start)?,
            _ => cursor.at = start,
        }
        Ok(cursor.at > start)
    }

    fn token(&mut self) -> Result<TokenKind, Diagnostic> {
        let (start, place) = (self.cursor.at, self.tokens.len() as u32);
        let scanned = token::scan(&mut self.cursor);
        let span: Span = self.cursor.span_from(start);
        let previous = self.tokens.iter().rfind(|token| token.kind != TokenKind::Comment);
        let follows_include = previous.is_some_and(|token| token.kind == TokenKind::Include);
        let letter = match scanned {
            Ok(('S', _)) if follows_include => return Ok(TokenKind::IncludedName),
            Ok(_) if follows_include => {
                self.spelling.invalid(super::lexer::no_file_name(span), span, place)?;
                return Ok(TokenKind::Invalid);
            }
            Ok(('I', Content::Name("include"))) => return Ok(TokenKind::Include),
            Ok(('I', Content::Name(word))) if KEYWORDS.contains(&word) => {
                self.spelling.keyword(word, span, place)?;
                return Ok(TokenKind::Keyword);
            }
            Ok((letter, _)) => letter,
            Err(error) => {
                self.spelling.invalid(error, span, place)?;
                return Ok(TokenKind::Invalid);
            }
        };
        limits::SOURCE_BYTES.check(self.cursor.at, span)?;
        self.spelling.push(letter, span, place)?;
        Ok(match letter {
            'I' => TokenKind::Identifier,
            'N' => TokenKind::Number,
            'S' => TokenKind::String,
            'C' => TokenKind::Code,
            'V' => TokenKind::Variable,
            'O' => TokenKind::Operator,
            _ => TokenKind::Punctuation,
        })
    }
}
