//! The spaces between two tokens on a line.

use patsel_tablegen::{Rule, Syntax, Token, TokenKind};

/// Before a comment at the end of a line, and between statements on one line.
const WIDE: usize = 2;

/// How many go before the token at `index`, which is not the first.
pub fn before(syntax: &Syntax, index: usize) -> usize {
    let (previous, next) = (&syntax.tokens()[index - 1], &syntax.tokens()[index]);
    let rule = |token: &Token| syntax.parent_of(token).rule();
    let was_spaced = previous.bytes.end < next.bytes.start;
    let is_spaced = match (syntax.text_of(previous), syntax.text_of(next)) {
        (_, comment) if comment.starts_with("//") => return WIDE,
        _ if [previous.kind, next.kind].contains(&TokenKind::Comment) => was_spaced,
        (_, "," | ";" | ")" | "]" | ">" | "<" | "." | "...") => false,
        (";", "def" | "defm" | "defvar" | "class") => return WIDE,
        // Together they would open code.
        ("[", "{") => true,
        ("(" | "[" | "<" | "." | "...", _) | ("{", "}") => false,
        ("{", _) => matches!(rule(previous), Rule::body | Rule::block),
        (_, "}") => matches!(rule(next), Rule::body | Rule::block),
        (_, "{") => rule(next) != Rule::bit_ranges || syntax.text_of(previous) == "=",
        (_, "[") => rule(next) != Rule::slice,
        (_, "(") if rule(next) == Rule::operation => false,
        (_, ":") => rule(next) != Rule::dag_part,
        (":", _) => rule(previous) != Rule::dag_part,
        (_, "#") => is_spaced_paste(syntax, index),
        ("#", _) => is_spaced_paste(syntax, index - 1),
        // `0-3` is two numbers.
        _ => !syntax
            .parent_of(next)
            .parent()
            .is_some_and(|range| range.rule() == Rule::range && rule(next) == Rule::number),
    };
    is_spaced.into()
}

/// A name is pasted as `R#i`, and text as `name # " $a"`. A space on either side chooses the second.
fn is_spaced_paste(syntax: &Syntax, index: usize) -> bool {
    let tokens = syntax.tokens();
    let gap_before = |index: usize| &syntax.text()[tokens[index - 1].bytes.end..tokens[index].bytes.start];
    let has_right_side = syntax.parent_of(&tokens[index]).tokens().len() > 1;
    let sides = [Some(index), has_right_side.then_some(index + 1)];
    sides.into_iter().flatten().map(gap_before).any(|gap| !gap.is_empty() && !gap.contains('\n'))
}
