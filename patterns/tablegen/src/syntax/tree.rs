//! The syntax tree, in one array. It is much cheaper to walk than pest's pairs.

use pest::Token;
use pest::iterators::Pairs;

use super::Rule;
use super::lexer::Tokens;
use crate::names::Symbol;
use crate::{Span, Value};

/// A node is followed by its descendants.
struct NodeData {
    rule: Rule,
    /// Its offsets in the grammar's input.
    start: u32,
    end: u32,
    /// The entry after its last descendant.
    next: u32,
}

/// A match of one of the grammar's rules that stand for a mistake.
#[derive(Clone, Copy)]
pub(super) struct Mistake {
    pub rule: Rule,
    /// Its offset in the grammar's input.
    pub at: usize,
    /// How many statements began before it, of the kinds at which the parser finds its feet again.
    pub statements: usize,
}

pub struct Tree {
    entries: Vec<NodeData>,
    tokens: Tokens,
}

impl Tree {
    /// The tree without the nodes that stand for mistakes, and those in order.
    pub(super) fn new(
        pairs: Pairs<Rule>,
        tokens: Tokens,
        is_mistake: fn(Rule) -> bool,
    ) -> (Tree, Vec<Mistake>) {
        let (mut entries, mut open, mut mistakes) = (Vec::new(), Vec::new(), Vec::new());
        let mut statements = 0;
        for token in pairs.tokens() {
            match token {
                Token::Start { rule, pos } if is_mistake(rule) => {
                    mistakes.push(Mistake { rule, at: pos.pos(), statements })
                }
                Token::Start { rule, pos } => {
                    use Rule::{class, def, defm, defset, foreach, let_in, multiclass};
                    statements += usize::from(matches!(
                        rule,
                        def | defm | defset | class | multiclass | foreach | let_in
                    ));
                    open.push(entries.len());
                    entries.push(NodeData { rule, start: pos.pos() as u32, end: 0, next: 0 });
                }
                Token::End { rule, .. } if is_mistake(rule) => {}
                Token::End { pos, .. } => {
                    let next = entries.len() as u32;
                    let entry = &mut entries[open.pop().expect("pest's tokens are balanced")];
                    (entry.end, entry.next) = (pos.pos() as u32, next);
                }
            }
        }
        (Tree { entries, tokens }, mistakes)
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, entry: &self.entries[0], index: 0 }
    }

    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn tokens(&self) -> &Tokens {
        &self.tokens
    }
}

/// A match of one rule of the grammar.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    entry: &'t NodeData,
    index: u32,
}

impl<'t> Node<'t> {
    pub fn rule(self) -> Rule {
        self.entry.rule
    }

    /// Only for a node that has tokens.
    pub fn span(self) -> Span {
        let (first, last) = (self.head(), self.tree.tokens.span(self.entry.end as usize - 1));
        // An include may put the last token in an earlier file.
        if last.end < first.end { first } else { Span { start: first.start, end: last.end } }
    }

    /// The span of its first token.
    pub fn head(self) -> Span {
        self.tree.tokens.span(self.entry.start as usize)
    }

    /// Those of its first and last tokens, if it has any.
    pub(super) fn payloads(self) -> Option<(u32, u32)> {
        let (start, end) = (self.entry.start as usize, self.entry.end as usize);
        (start < end).then(|| (self.tree.tokens.payload(start), self.tree.tokens.payload(end - 1)))
    }

    /// The name that its first token has.
    pub fn symbol(self) -> Symbol {
        self.tree.tokens.symbol(self.entry.start as usize)
    }

    /// The value of its first token.
    pub fn literal(self) -> &'t Value {
        self.tree.tokens.literal(self.entry.start as usize)
    }

    /// The value of a `string`, which may be written in several pieces.
    pub fn string(self) -> Value {
        if self.entry.end == self.entry.start + 1 {
            return self.literal().clone();
        }
        let pieces =
            (self.entry.start..self.entry.end).map(|offset| self.tree.tokens.literal(offset as usize));
        Value::String(pieces.filter_map(Value::as_str).collect::<String>().into())
    }

    pub fn children(self) -> Children<'t> {
        Children { tree: self.tree, index: self.index + 1, end: self.entry.next }
    }

    pub fn first(self) -> Node<'t> {
        self.children().required()
    }
}

#[derive(Clone)]
pub struct Children<'t> {
    tree: &'t Tree,
    index: u32,
    end: u32,
}

impl<'t> Children<'t> {
    /// The next child, where the grammar has one.
    pub fn required(&mut self) -> Node<'t> {
        self.next().expect("the grammar puts a child here")
    }

    /// The next child, if it is of this rule.
    pub fn optional(&mut self, rule: Rule) -> Option<Node<'t>> {
        if self.index < self.end && self.tree.entries[self.index as usize].rule == rule {
            self.next()
        } else {
            None
        }
    }

    pub fn is_empty(&self) -> bool {
        self.index == self.end
    }
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        if self.index == self.end {
            return None;
        }
        let node =
            Node { tree: self.tree, entry: &self.tree.entries[self.index as usize], index: self.index };
        self.index = node.entry.next;
        Some(node)
    }
}
