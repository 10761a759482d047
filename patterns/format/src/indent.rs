//! Where each line starts.

use std::collections::HashMap;

use patsel_tablegen::{Rule, SyntaxNode, TokenKind};

use crate::lines::{Layout, Word};

/// Within braces, and within a list whose `[` ends its line.
const STEP: usize = 2;
/// For the rest of a statement.
const CONTINUATION: usize = 4;

pub fn place(layout: &mut Layout) {
    let mut state = State::default();
    let mut remarks: Vec<usize> = Vec::new();
    for line in 0..layout.lines.len() {
        if layout.words_of(line).iter().all(is_outside_grammar) {
            remarks.push(line);
            continue;
        }
        let (indent, inner) = state.indent(layout, line);
        layout.lines[line].indent = indent;
        remarks.drain(..).for_each(|remark| place_remark(layout, remark, inner));
        state.pass(layout, line);
    }
    remarks.into_iter().for_each(|remark| place_remark(layout, remark, 0));
}

fn is_outside_grammar(word: &Word) -> bool {
    use TokenKind::{Comment, Directive, Include, IncludedName};
    matches!(word.token.kind, Comment | Directive | Include | IncludedName)
}

/// A line that the grammar does not see goes with the code after it, unless it continues a comment.
fn place_remark(layout: &mut Layout, line: usize, indent: usize) {
    let index = layout.lines[line].words.start;
    let word = &layout.words[index];
    let above = index.checked_sub(1).map(|above| &layout.words[above]).filter(|above| {
        above.is_comment() && above.old_column == word.old_column && !layout.lines[line].follows_blank
    });
    layout.lines[line].indent = match (word.token.kind, above) {
        (TokenKind::Directive, _) => 0,
        (TokenKind::Comment, _) if word.text.contains('\n') => word.old_gap,
        (TokenKind::Comment, Some(above)) => {
            let words = layout.words_of(above.line);
            let through: usize = words.iter().map(|word| word.gap + word.width()).sum();
            layout.lines[above.line].indent + through - above.width()
        }
        _ => indent,
    };
}

/// A bracket that is not yet closed.
struct Open {
    /// That of the line which closes it, and of the lines within.
    outer: usize,
    inner: usize,
    /// For braces around statements: the indent of the statement that they belong to.
    statement: Option<usize>,
}

#[derive(Default)]
struct State {
    open: Vec<Open>,
    /// The indent of the line on which the current statement began.
    statement: usize,
    /// For the current statement's tokens: from the old column to the new.
    anchors: HashMap<usize, usize>,
}

impl State {
    /// The line's indent, and that of comments before it.
    fn indent(&self, layout: &Layout, line: usize) -> (usize, usize) {
        let words = layout.lines[line].words.clone();
        let first =
            words.clone().find(|&index| !is_outside_grammar(&layout.words[index])).unwrap_or(words.start);
        let (word, open) = (&layout.words[first], self.open.last());
        let inner = open.map_or(0, |open| open.inner);
        let indent =
            match (word.text, layout.words[words.start].old_column.and_then(|old| self.anchors.get(&old))) {
                (")" | "]" | ">" | "}", _) => return (open.map_or(0, |open| open.outer), inner),
                _ if starts_statement(layout, first) => inner,
                ("{", _) if holds_statements(layout.syntax.parent_of(word.token)) => self.statement,
                (_, Some(column)) => *column,
                _ if open.is_none_or(|open| open.statement.is_some()) => self.statement + CONTINUATION,
                _ => inner,
            };
        (indent, indent)
    }

    fn pass(&mut self, layout: &Layout, line: usize) {
        let (words, indent) = (layout.lines[line].words.clone(), layout.lines[line].indent);
        let last = words.clone().rfind(|&index| !is_outside_grammar(&layout.words[index]));
        // After a closing bracket, what follows belongs with the line that opened it.
        let (mut column, mut base) = (indent, indent);
        for index in words.clone() {
            let word = &layout.words[index];
            if starts_statement(layout, index) {
                self.statement = base;
                self.anchors.clear();
            }
            column += word.gap;
            if index > words.start && can_anchor(&layout.words[index - 1], word) {
                self.anchors.extend(word.old_column.map(|old| (old, column)));
            }
            column += word.width();
            match word.text {
                "{" if holds_statements(layout.syntax.parent_of(word.token)) => {
                    // A blank line after the brace makes a section of the file, which is not indented.
                    let is_section = Some(index) == last
                        && layout.syntax.parent_of(word.token).rule() == Rule::block
                        && layout.lines.get(line + 1).is_some_and(|next| next.follows_blank);
                    let (outer, statement) = (self.statement, Some(self.statement));
                    self.open.push(Open {
                        outer,
                        inner: outer + if is_section { 0 } else { STEP },
                        statement,
                    });
                }
                "(" | "[" | "<" | "{" => {
                    let is_list = Some(index) == last && matches!(word.text, "[" | "{");
                    let inner = base + if is_list { STEP } else { CONTINUATION };
                    self.open.push(Open { outer: base, inner, statement: None });
                }
                ")" | "]" | ">" | "}" => {
                    let Some(open) = self.open.pop() else { continue };
                    base = base.min(open.outer);
                    self.statement = open.statement.unwrap_or(self.statement);
                }
                _ => {}
            }
        }
    }
}

/// Whether a later line may start under `word`: it starts an item of a list, a value, or a part of either.
fn can_anchor(previous: &Word, word: &Word) -> bool {
    matches!(previous.text, "(" | "[" | "<" | "{" | "," | "=" | ":" | "let")
        || matches!(word.text, ":" | "#")
        || previous.token.kind == TokenKind::Identifier && word.gap > 0
}

fn holds_statements(node: SyntaxNode) -> bool {
    matches!(node.rule(), Rule::block | Rule::body)
}

/// A body's items count as statements, and so does `else`.
fn starts_statement(layout: &Layout, index: usize) -> bool {
    let word = &layout.words[index];
    let parent = layout.syntax.parent_of(word.token);
    let mut starting = parent.ancestors().take_while(|node| node.token_range().start == index);
    let is_listed = |node: SyntaxNode| {
        let around = node.parent().map(SyntaxNode::rule);
        matches!(around, Some(Rule::file | Rule::block | Rule::body | Rule::single))
            && node.rule() != Rule::binding
    };
    word.text == "else" || word.text == "let" && parent.rule() == Rule::body || starting.any(is_listed)
}
