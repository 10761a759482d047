//! Changes to the text of a `def`, which keep the rest of it as it was written.

use std::ops::Range;

use patsel_tablegen::{FileId, Rule, Sources, Span, Syntax, SyntaxNode};

use crate::Edit;

/// What to call an edit, and the edit.
pub type Change = (String, Edit);

pub struct Definition<'a> {
    sources: &'a Sources,
    file: FileId,
    syntax: Syntax,
    /// Where its keyword is.
    start: usize,
}

impl<'a> Definition<'a> {
    /// `None` in a built-in file, which cannot be changed.
    pub fn at(sources: &'a Sources, span: Span) -> Option<Definition<'a>> {
        let (file, bytes) = sources.locate(span).filter(|_| !sources.is_built_in(span))?;
        Some(Definition { sources, file, syntax: Syntax::parse(sources, file), start: bytes.start })
    }

    fn around(&self, offset: usize) -> impl Iterator<Item = SyntaxNode<'_>> {
        let token = self.syntax.tokens().get(self.syntax.token_at(offset));
        token.into_iter().flat_map(|token| self.syntax.parent_of(token).ancestors())
    }

    fn statement(&self) -> Option<SyntaxNode<'_>> {
        self.around(self.start).find(|node| node.rule() == Rule::def)
    }

    fn bytes(&self, span: Span) -> Option<Range<usize>> {
        self.sources.locate(span).filter(|(file, _)| *file == self.file).map(|(_, bytes)| bytes)
    }

    pub fn edit(&self, mut pieces: Vec<(Range<usize>, String)>) -> Edit {
        pieces.sort_by_key(|(bytes, _)| bytes.start);
        pieces.dedup();
        Edit { file: self.file, pieces }
    }

    /// The `let` that gives `when` to this `def` and to no other.
    fn own_let(&self, when: Span) -> Option<SyntaxNode<'_>> {
        let binding = self.around(self.bytes(when)?.start).find(|node| node.rule() == Rule::binding)?;
        let (holder, statement) = (binding.parent()?, self.statement()?.bytes());
        let is_own = match holder.rule() {
            Rule::body => holder.parent()?.bytes() == statement,
            _ => holder.child(Rule::single)?.bytes() == statement,
        };
        is_own.then_some(binding)
    }

    /// Makes `guard` the rule's guard, or adds it to the old one unless it implies that.
    pub fn with_guard(&self, when: Option<Span>, guard: &str, implies_old: bool) -> Option<Change> {
        let (title, whole) = match when.map(|when| self.sources.text(when).trim()) {
            None => (format!("add the guard `{guard}`"), guard.to_owned()),
            Some(_) if implies_old => (format!("change the guard to `{guard}`"), guard.to_owned()),
            Some(old) => {
                (format!("add `{guard}` to the guard"), format!("{} && {}", conjunct(old), conjunct(guard)))
            }
        };
        let body = self.statement()?.child(Rule::body)?;
        let (item, first) = (format!("let When = [{{ {whole} }}];"), &body.tokens()[0].bytes);
        let piece = match when.filter(|when| self.own_let(*when).is_some()) {
            Some(when) => (self.bytes(when)?, format!(" {whole} ")),
            None if body.text() == ";" => (first.clone(), format!(" {{ {item} }}")),
            // It goes on a line of its own if the first item does.
            None => {
                let gap = &self.syntax.text()[first.end..body.tokens().get(1)?.bytes.start];
                (first.end..first.end, format!("{}{item}", if gap.is_empty() { " " } else { gap }))
            }
        };
        Some((title, self.edit(vec![piece])))
    }

    /// The removal of each of the conditions that `&&` joins in the rule's own guard.
    pub fn guard_removals(&self, when: Option<Span>) -> Vec<Change> {
        let Some((when, binding)) = when.and_then(|when| Some((when, self.own_let(when)?))) else {
            return Vec::new();
        };
        let parts = conjuncts(self.sources.text(when).trim());
        let removal = |place: usize| {
            let rest = [&parts[..place], &parts[place + 1..]].concat();
            let piece = match &rest[..] {
                [] => self.without_let(binding).or(Some((self.bytes(when)?, " true ".to_owned())))?,
                _ => (self.bytes(when)?, format!(" {} ", rest.join(" && "))),
            };
            Some((
                format!("remove `{}` from the guard: the rule is right without it", parts[place]),
                self.edit(vec![piece]),
            ))
        };
        (0..parts.len()).filter_map(removal).collect()
    }

    fn without_let(&self, binding: SyntaxNode) -> Option<(Range<usize>, String)> {
        let holder = binding.parent()?;
        let (tokens, place) = (self.syntax.tokens(), binding.token_range());
        match holder.rule() {
            Rule::body if holder.children().count() == 1 => {
                (tokens[holder.token_range().start - 1].bytes.end..holder.bytes().end, ";".to_owned()).into()
            }
            Rule::body => {
                (tokens[place.start - 2].bytes.end..tokens[place.end].bytes.end, String::new()).into()
            }
            _ if holder.children().count() == 2 => (holder.bytes().start..self.start, String::new()).into(),
            _ => None,
        }
    }

    /// The dag of the operation at `span`, and then those around it.
    fn dags(&self, span: Span) -> impl Iterator<Item = SyntaxNode<'_>> {
        let nodes = self.bytes(span).into_iter().flat_map(|bytes| self.around(bytes.start));
        nodes.filter(|node| node.rule() == Rule::dag)
    }

    /// What takes `(flag ...)` from around the operation at `span`.
    pub fn without_flag(&self, span: Span, flag: &str) -> Option<[(Range<usize>, String); 2]> {
        let wrapper =
            self.dags(span).find(|dag| dag.children().next().is_some_and(|head| head.text() == flag))?;
        let (outer, inner) = (wrapper.bytes(), wrapper.children().last()?.bytes());
        Some([(outer.start..inner.start, String::new()), (inner.end..outer.end, String::new())])
    }

    /// Puts `(head ...)` around the operation at `span`, if that is written in this `def`.
    pub fn wrapped(&self, span: Span, head: &str) -> Option<Edit> {
        let Range { start, end } = self.dags(span).next()?.bytes();
        let is_own = self.statement()?.bytes().contains(&start);
        is_own.then(|| self.edit(vec![(start..start, format!("({head} ")), (end..end, ")".to_owned())]))
    }
}

/// `condition`, in the brackets that it needs beside `&&`.
fn conjunct(condition: &str) -> String {
    match condition {
        _ if condition.contains("//") => format!("{{ {condition}\n}}"),
        _ if condition.contains(';') => format!("{{ {condition} }}"),
        _ if condition.contains("||") || condition.starts_with("if ") => format!("({condition})"),
        _ => condition.to_owned(),
    }
}

/// The parts that `&&` joins outside all brackets, unless something there binds more loosely.
fn conjuncts(condition: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in condition.char_indices() {
        let is_next = |symbol: &str| depth == 0 && condition[at..].starts_with(symbol);
        match letter {
            _ if ["||", ";", "//", "if "].into_iter().any(is_next) => return vec![condition],
            _ if is_next("&&") => parts.push(condition[std::mem::replace(&mut start, at + 2)..at].trim()),
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
    }
    parts.push(condition[start..].trim());
    parts
}
