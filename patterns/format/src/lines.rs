//! A file's tokens as lines, with where each was and where it will be.

use std::ops::Range;

use patsel_tablegen::{Syntax, Token, TokenKind};

use crate::spacing;

pub struct Layout<'a> {
    pub syntax: &'a Syntax,
    /// One for each token.
    pub words: Vec<Word<'a>>,
    pub lines: Vec<Line>,
}

pub struct Word<'a> {
    pub token: &'a Token,
    pub text: &'a str,
    pub line: usize,
    /// Where it started, in characters. `None` after a token of several lines, whose end cannot be moved.
    pub old_column: Option<usize>,
    pub old_gap: usize,
    /// The spaces to write before it; none for a line's first.
    pub gap: usize,
}

/// A line break within a token does not end one.
pub struct Line {
    pub words: Range<usize>,
    pub follows_blank: bool,
    pub indent: usize,
}

impl Word<'_> {
    pub fn width(&self) -> usize {
        self.text.chars().count()
    }

    pub fn is_comment(&self) -> bool {
        self.token.kind == TokenKind::Comment
    }
}

impl<'a> Layout<'a> {
    pub fn of(syntax: &'a Syntax) -> Layout<'a> {
        let mut layout = Layout { syntax, words: Vec::new(), lines: Vec::new() };
        let (mut end, mut column) = (0, None);
        for (index, token) in syntax.tokens().iter().enumerate() {
            let between = &syntax.text()[end..token.bytes.start];
            let old_gap = between.len() - between.rfind(['\n', '\r']).map_or(0, |at| at + 1);
            let starts_line = index == 0 || old_gap < between.len();
            if starts_line {
                let follows_blank = index > 0 && between.matches('\n').count() > 1;
                layout.lines.push(Line { words: index..index, follows_blank, indent: 0 });
                column = Some(0);
            }
            let line = layout.lines.len() - 1;
            layout.lines[line].words.end += 1;
            let word = Word {
                token,
                text: syntax.text_of(token).trim_end_matches([' ', '\t']),
                line,
                old_column: column.map(|column| column + old_gap),
                old_gap,
                gap: if starts_line { 0 } else { spacing::before(syntax, index) },
            };
            column = word.old_column.filter(|_| !word.text.contains('\n')).map(|start| start + word.width());
            end = token.bytes.end;
            layout.words.push(word);
        }
        layout
    }

    pub fn words_of(&self, line: usize) -> &[Word<'a>] {
        &self.words[self.lines[line].words.clone()]
    }

    pub fn print(&self) -> String {
        let first_line = self.syntax.text().split_inclusive('\n').next().unwrap_or_default();
        let ending = if first_line.ends_with("\r\n") { "\r\n" } else { "\n" };
        let mut text = String::new();
        for line in &self.lines {
            if line.follows_blank {
                text.push_str(ending);
            }
            text.extend(std::iter::repeat_n(' ', line.indent));
            for word in &self.words[line.words.clone()] {
                text.extend(std::iter::repeat_n(' ', word.gap));
                text.push_str(word.text);
            }
            text.push_str(ending);
        }
        text
    }
}
