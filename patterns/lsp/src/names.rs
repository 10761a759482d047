//! Which names in a project mean the same thing, judged from the syntax alone.

use std::ops::Range;

use patsel_tablegen::{Rule, Syntax, SyntaxNode, Token, TokenKind};

use crate::project::Project;

/// A name where it is written: as an identifier, after `$`, or within `[{ }]`.
#[derive(Clone)]
pub struct Mention<'a> {
    /// A place in the project's files.
    pub file: usize,
    pub syntax: &'a Syntax,
    pub token: &'a Token,
    /// Without a `$`.
    pub bytes: Range<usize>,
}

/// What a name means, apart from its spelling.
#[derive(Clone, PartialEq, Eq)]
pub enum Meaning {
    Class,
    /// A record, or a variable of a file's top level.
    Global,
    /// Fields of one name are taken to be one field.
    Field,
    /// A parameter or a variable, by the file and offset of its declaration.
    Local(usize, usize),
    /// A `$name`, by the file and offset of the statement that binds it.
    Binding(usize, usize),
    /// A built-in function, an expression's own `let`, or a piece of a pasted name.
    Other,
}

impl<'a> Mention<'a> {
    pub fn name(&self) -> &'a str {
        &self.syntax.text()[self.bytes.clone()]
    }

    pub fn node(&self) -> SyntaxNode<'a> {
        self.syntax.parent_of(self.token)
    }

    /// The name that `offset` is in or just after.
    pub fn at(project: &'a Project, offset: usize) -> Option<Mention<'a>> {
        let syntax = &project.files[0].syntax;
        let near = syntax.tokens().iter().skip(syntax.token_at(offset).saturating_sub(1)).take(2);
        let mut mentions = near.flat_map(|token| mentions_in(0, syntax, token));
        mentions.find(|mention| {
            let sigil = usize::from(mention.token.kind == TokenKind::Variable);
            (mention.bytes.start - sigil..=mention.bytes.end).contains(&offset)
        })
    }

    /// The statement or parameter that this declares, if it is a declaration.
    pub fn declared(&self) -> Option<SyntaxNode<'a>> {
        let node = Some(self.node()).filter(|_| self.token.kind == TokenKind::Identifier)?;
        let holder = node.parent()?;
        match (node.rule(), holder.rule()) {
            (Rule::identifier, _) => {
                declared_name(holder).filter(|name| name.bytes() == self.bytes).map(|_| holder)
            }
            (Rule::reference, Rule::record_name) if holder.tokens().len() == 1 => holder.parent(),
            _ => None,
        }
    }

    pub fn meaning(&self, project: &Project) -> Meaning {
        let (node, name) = (self.node(), self.name());
        let statement = pattern_scope(node);
        let binding = Meaning::Binding(self.file, statement.bytes().start);
        let local =
            || locals(node).find(|local| local.text() == name).map(|local| local_meaning(self.file, local));
        let holder = node.parent().map_or(Rule::file, SyntaxNode::rule);
        let field_or_global = || if is_field(project, name) { Meaning::Field } else { Meaning::Global };
        match self.token.kind {
            TokenKind::Variable => binding,
            TokenKind::Code if is_declared_in_code(self.syntax.text_of(self.token), name) => Meaning::Other,
            TokenKind::Code if bindings(self.syntax, statement).any(|bound| bound == name) => binding,
            TokenKind::Code => local().unwrap_or_else(field_or_global),
            _ if let Some(declared) = self.declared() => match declared.rule() {
                Rule::class | Rule::multiclass | Rule::deftype => Meaning::Class,
                Rule::def | Rule::defm if in_multiclass(declared) => Meaning::Other,
                Rule::def | Rule::defm | Rule::defset => Meaning::Global,
                _ => local_meaning(self.file, node),
            },
            _ if node.rule() == Rule::identifier => match holder {
                Rule::binding | Rule::member => Meaning::Field,
                Rule::named => Meaning::Other,
                _ => Meaning::Class,
            },
            _ if holder == Rule::parents || node.child(Rule::arguments).is_some() => Meaning::Class,
            _ if let Some(local) = local() => local,
            // A name that is not declared stands for itself when it is pasted.
            _ if node
                .ancestors()
                .nth(1)
                .is_some_and(|up| matches!(up.rule(), Rule::record_name | Rule::paste)) =>
            {
                Meaning::Other
            }
            _ => field_or_global(),
        }
    }

    /// Every mention of the same thing, this one included.
    pub fn all_alike(&self, project: &'a Project) -> Vec<Mention<'a>> {
        let meaning = self.meaning(project);
        let is_alike = |other: &Mention| meaning != Meaning::Other && other.meaning(project) == meaning;
        spelt(project, self.name()).filter(is_alike).collect()
    }

    /// Where it is declared. A `$name` is declared where it is first written.
    pub fn declarations(&self, project: &'a Project) -> Vec<Mention<'a>> {
        let meaning = self.meaning(project);
        let alike = |other: &Mention| meaning != Meaning::Other && other.meaning(project) == meaning;
        let spelt = spelt(project, self.name());
        match meaning {
            Meaning::Binding(..) => {
                spelt.filter(|other| other.token.kind == TokenKind::Variable).filter(alike).take(1).collect()
            }
            _ => spelt.filter(|other| other.declared().is_some()).filter(alike).collect(),
        }
    }
}

/// Every mention of `name` in a project.
pub fn spelt<'a>(project: &'a Project, name: &str) -> impl Iterator<Item = Mention<'a>> {
    project.files.iter().enumerate().flat_map(move |(place, file)| {
        let syntax = &*file.syntax;
        let mut tokens: Vec<usize> =
            syntax.text().match_indices(name).map(|(at, _)| syntax.token_at(at)).collect();
        tokens.dedup();
        let tokens = tokens.into_iter().filter_map(|token| syntax.tokens().get(token));
        tokens
            .flat_map(move |token| mentions_in(place, syntax, token))
            .filter(move |mention| mention.name() == name)
    })
}

pub fn mentions_in<'a>(file: usize, syntax: &'a Syntax, token: &'a Token) -> Vec<Mention<'a>> {
    let Range { start, end } = token.bytes;
    let places = match token.kind {
        TokenKind::Identifier => vec![token.bytes.clone()],
        TokenKind::Variable => std::iter::once(start + 1..end).collect(),
        TokenKind::Code => {
            words(syntax.text_of(token)).map(|word| start + word.start..start + word.end).collect()
        }
        _ => Vec::new(),
    };
    places.into_iter().map(|bytes| Mention { file, syntax, token, bytes }).collect()
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The names in code, outside its comments.
fn words(code: &str) -> impl Iterator<Item = Range<usize>> {
    let lines = code.lines().map(|line| line.split("//").next().unwrap_or(line));
    let words = lines.flat_map(|line| line.split(|letter| !is_word_letter(letter)));
    words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit())).map(move |word| {
        let start = word.as_ptr().addr() - code.as_ptr().addr();
        start..start + word.len()
    })
}

fn is_declared_in_code(code: &str, name: &str) -> bool {
    let patterns = code.split("let ").skip(1).filter_map(|rest| rest.split('=').next());
    patterns.flat_map(|pattern| pattern.split(|letter| !is_word_letter(letter))).any(|word| word == name)
}

/// The identifier that a statement or a declaration gives a meaning to. A record's name is a value instead.
pub fn declared_name(node: SyntaxNode<'_>) -> Option<SyntaxNode<'_>> {
    let mut identifiers = node.children().filter(|child| child.rule() == Rule::identifier);
    match node.rule() {
        Rule::class | Rule::multiclass | Rule::foreach | Rule::defvar | Rule::deftype => identifiers.next(),
        // The type comes first, and may be an identifier too.
        Rule::declaration | Rule::defset => {
            let mut parts = node.children().filter(|child| child.rule() != Rule::field);
            parts.nth(1).filter(|name| name.rule() == Rule::identifier)
        }
        _ => None,
    }
}

/// The declared names of the parameters, fields and variables in sight of `node`, innermost first.
pub fn locals(node: SyntaxNode<'_>) -> impl Iterator<Item = SyntaxNode<'_>> {
    let start = node.bytes().start;
    node.ancestors().flat_map(move |scope| {
        let declarations: Vec<SyntaxNode> = match scope.rule() {
            Rule::class | Rule::multiclass => {
                scope.child(Rule::parameters).iter().flat_map(|list| list.children()).collect()
            }
            Rule::foreach => vec![scope],
            Rule::block | Rule::body => scope
                .children()
                .filter(|item| item.rule() == Rule::defvar && item.bytes().end <= start)
                .collect(),
            Rule::operation => return iterators(scope),
            _ => Vec::new(),
        };
        declarations.into_iter().rev().filter_map(declared_name).collect()
    })
}

/// The operands of `!foreach`, `!filter` or `!foldl` that name its variables.
fn iterators(operation: SyntaxNode<'_>) -> Vec<SyntaxNode<'_>> {
    let (skipped, count) = match operation.text().split(['(', ' ']).next() {
        Some("!foreach" | "!filter") => (0, 1),
        Some("!foldl") => (2, 2),
        _ => (0, 0),
    };
    operation.children().skip(skipped).take(count).collect()
}

fn local_meaning(file: usize, name: SyntaxNode) -> Meaning {
    let declaration = name.parent().map(SyntaxNode::rule);
    match (declaration, name.ancestors().nth(2).map(SyntaxNode::rule)) {
        (Some(Rule::declaration), Some(Rule::body)) => Meaning::Field,
        (Some(Rule::defvar), Some(Rule::file)) => Meaning::Global,
        _ => Meaning::Local(file, name.bytes().start),
    }
}

fn in_multiclass(node: SyntaxNode) -> bool {
    node.ancestors().any(|outer| outer.rule() == Rule::multiclass)
}

fn is_field(project: &Project, name: &str) -> bool {
    let holders = spelt(project, name).filter_map(|mention| mention.declared());
    let rules: Vec<_> =
        holders.map(|declared| (declared.rule(), declared.parent().map(SyntaxNode::rule))).collect();
    rules.contains(&(Rule::declaration, Some(Rule::body))) && rules.iter().all(|(rule, _)| *rule != Rule::def)
}

/// The text within which a `$name` is one name: a record, with any `let ... in` that holds code for it.
pub fn pattern_scope(node: SyntaxNode<'_>) -> SyntaxNode<'_> {
    let is_statement = |node: &SyntaxNode| {
        matches!(
            node.rule(),
            Rule::def | Rule::defm | Rule::class | Rule::let_in | Rule::skipped | Rule::file
        )
    };
    let has_code = |node: &SyntaxNode| {
        let mut bindings = node.children().filter(|child| child.rule() == Rule::binding);
        node.rule() == Rule::let_in
            && bindings.any(|binding| binding.tokens().iter().any(|token| token.kind == TokenKind::Code))
    };
    node.ancestors().filter(has_code).last().or_else(|| node.ancestors().find(is_statement)).unwrap_or(node)
}

/// The `$names` written in a statement, without the `$`.
pub fn bindings<'a>(syntax: &'a Syntax, statement: SyntaxNode<'a>) -> impl Iterator<Item = &'a str> {
    let variables = statement.tokens().iter().filter(|token| token.kind == TokenKind::Variable);
    variables.map(|token| &syntax.text_of(token)[1..])
}
