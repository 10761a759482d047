//! Files to one syntax tree: `lexer` follows the includes and makes tokens, and pest parses them.
//! `lossless` parses one file with the same grammar, and keeps all of its text.

mod cursor;
mod lexer;
mod lossless;
mod preprocessor;
mod token;
mod tree;

use pest::Parser;

pub use self::grammar::Rule;
use self::lexer::{Spelling, Tokens};
pub use self::lossless::{Syntax, SyntaxNode, Token, TokenKind};
use self::token::{INVALID, KEYWORDS};
use self::tree::Mistake;
pub use self::tree::{Children, Node, Tree};
use crate::names::Names;
use crate::{Diagnostic, Diagnostics, FileId, Sources, limits};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/grammar.pest"]
    pub struct Grammar;
}

/// The tree, and the errors that leave its shape beyond doubt: missing and stray semicolons.
pub fn parse(
    sources: &mut Sources,
    root: FileId,
    names: &mut Names,
) -> Result<(Tree, Diagnostics), Diagnostics> {
    let spelling = lexer::read(sources, root, names)?;
    let (tree, errors, is_beyond_doubt) = parse_spelling(sources, root, spelling)?;
    if is_beyond_doubt { Ok((tree, errors)) } else { Err(errors) }
}

/// The tree, the errors in order, and whether they leave its shape beyond doubt.
fn parse_spelling(
    sources: &Sources,
    root: FileId,
    Spelling { text, tokens, errors, .. }: Spelling,
) -> Result<(Tree, Diagnostics, bool), Diagnostics> {
    // Every input matches the grammar, so this is pest running out of stack.
    let pairs = grammar::Grammar::parse(Rule::file, &text)
        .map_err(|cause| Diagnostic::error(cause.variant.message()).at(sources.start_of(root), ""))?;
    let (tree, mistakes) = Tree::new(pairs, tokens, |rule| expectation(rule).is_some());

    let (tokens, mut errors) = (tree.tokens(), Vec::from_iter(errors));
    // The statement of the last real mistake. What else goes wrong in it most likely follows from that.
    let mut spoilt = None;
    for (index, &Mistake { rule, at, statements }) in mistakes.iter().enumerate() {
        // If what follows cannot start anything either, the `;` may not be what is missing.
        let is_alone = mistakes.get(index + 1).is_none_or(|next| next.at != at);
        match rule {
            _ if errors.len() >= limits::ERRORS => spoilt = Some(statements),
            _ if spoilt == Some(statements) => {}
            _ if text[at..].starts_with(INVALID) => spoilt = Some(statements),
            Rule::stray_semicolon => errors.push(
                Diagnostic::error("a body in braces takes no `;` after it")
                    .at(tokens.span(at), "remove this"),
            ),
            Rule::no_semicolon if is_alone => {
                errors.push(Diagnostic::error("missing `;`").at(tokens.gap_before(at), "add `;` here"));
            }
            _ => {
                errors.push(unexpected(sources, tokens, rule, at));
                spoilt = Some(statements);
            }
        }
    }
    errors.sort_by_key(Diagnostic::span);
    Ok((tree, errors.into_iter().collect(), spoilt.is_none()))
}

fn unexpected(sources: &Sources, tokens: &Tokens, rule: Rule, at: usize) -> Diagnostic {
    let expected = format!("expected {}", expectation(rule).unwrap_or_default());
    if at == tokens.len() {
        let message = format!("{expected}, found the end of the file");
        return Diagnostic::error(message).at(tokens.gap_before(at), expected);
    }
    let span = tokens.span(at);
    let found: String = sources.text(span).chars().take_while(|c| !c.is_control()).take(40).collect();
    let error = Diagnostic::error(format!("{expected}, found `{found}`")).at(span, expected);
    match rule {
        Rule::no_statement => error.suggest(&found, KEYWORDS),
        Rule::no_value if found.starts_with('$') => error.help(format!(
            "only a dag has `$names`; a side that is just this one is written `(value {found})`"
        )),
        Rule::no_name if KEYWORDS.contains(&&*found) => error.note(format!("`{found}` is a keyword")),
        _ => error,
    }
}

/// What should have come, for each of the grammar's rules that stand for a mistake.
fn expectation(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::stray_semicolon | Rule::no_statement => "a statement such as `def` or `class`",
        Rule::no_angle => "`<`",
        Rule::no_block => "`{`",
        Rule::no_class => "the name of a class",
        Rule::no_comma => "`,`",
        Rule::no_equals => "`=`",
        Rule::no_in => "`in`",
        Rule::no_item => "a field, `let` or `}`",
        Rule::no_name => "a name",
        Rule::no_number => "a number",
        Rule::no_paren => "`(`",
        Rule::no_semicolon => "`;`",
        Rule::no_then => "`then`",
        Rule::no_type => "a type",
        Rule::no_value => "a value",
        Rule::no_variable => "a `$name`",
        Rule::unclosed_angle => "`,` or `>`",
        Rule::unclosed_brace => "`,` or `}`",
        Rule::unclosed_bracket => "`,` or `]`",
        Rule::unclosed_paren => "`,` or `)`",
        Rule::unclosed_type => "`>`",
        _ => return None,
    })
}
