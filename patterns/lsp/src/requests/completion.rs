//! What may be typed at a place, and the signature of what is being called there.

use std::collections::BTreeMap;

use patsel_tablegen::{Rule, Syntax, SyntaxNode, Token, TokenKind};
use serde_json::{Value, json};

use super::Query;
use crate::names::{bindings, declared_name, is_word_letter, locals, pattern_scope, spelt};
use crate::protocol::Lines;

/// The protocol's kinds of completion.
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
const CLASS: u8 = 7;
const RECORD: u8 = 12;
const KEYWORD: u8 = 14;

const STATEMENTS: [&str; 8] = ["class", "def", "defm", "defvar", "foreach", "include", "let", "multiclass"];

/// The last token that starts before the cursor.
fn token_before<'a>(query: &'a Query) -> Option<(usize, &'a Token)> {
    let tokens = query.syntax().tokens();
    let place = tokens.partition_point(|token| token.bytes.start < query.offset).checked_sub(1)?;
    Some((place, &tokens[place]))
}

fn is_in_code(query: &Query, token: &Token) -> bool {
    token.kind == TokenKind::Code && query.offset < token.bytes.end
}

pub fn complete(query: &Query) -> Option<Vec<Value>> {
    let (syntax, (place, token)) = (query.syntax(), token_before(query)?);
    let is_within = query.offset < token.bytes.end
        || syntax.text_of(token).starts_with("//") && query.offset == token.bytes.end;
    if is_within && matches!(token.kind, TokenKind::Comment | TokenKind::String | TokenKind::IncludedName) {
        return None;
    }
    let stem = syntax.text()[..query.offset].trim_end_matches(is_word_letter);
    // A lone `$` is no token, and so in no statement.
    let sound = syntax.tokens()[..=place].iter().rfind(|token| token.kind != TokenKind::Invalid);
    let (start, node) = (stem.len(), syntax.parent_of(sound.unwrap_or(token)));
    let previous = syntax.tokens()[..=place]
        .iter()
        .rfind(|token| token.bytes.end <= start && token.kind != TokenKind::Comment);
    let bound = bindings(syntax, pattern_scope(node)).map(|name| (name.to_owned(), VARIABLE));
    let in_sight = locals(node).map(|local| (local.text().to_owned(), VARIABLE));

    let mut names: BTreeMap<String, u8> = BTreeMap::new();
    match previous.map_or(";", |token| syntax.text_of(token)) {
        _ if stem.ends_with('$') => {
            names.extend(bound.filter(|(name, _)| *name != syntax.text()[start..query.offset]))
        }
        _ if is_in_code(query, token) => {
            names.extend(patsel_meaning::built_in_functions().map(|(name, _)| (name, FUNCTION)));
            names.extend(
                declared(query, |node| node.rule() == Rule::def && has_parent(node, "Fn"))
                    .map(|name| (name, FUNCTION)),
            );
            names.extend(bound.chain(in_sight).chain([("result".to_owned(), VARIABLE)]));
        }
        "let" | "." => names.extend(declared(query, is_field).map(|name| (name, FIELD))),
        ";" | "{" | "}" | "in" => names.extend(STATEMENTS.map(|keyword| (keyword.to_owned(), KEYWORD))),
        mark => {
            names.extend(
                declared(query, |node| matches!(node.rule(), Rule::class | Rule::multiclass))
                    .map(|name| (name, CLASS)),
            );
            if mark != ":" {
                let made = query
                    .records()
                    .into_iter()
                    .flat_map(|records| records.iter())
                    .filter(|record| !record.is_anonymous());
                let written = declared(query, |node| node.rule() == Rule::def || node.rule() == Rule::defvar);
                names.extend(
                    made.map(|record| record.name().to_owned())
                        .chain(written)
                        .map(|name| (name, RECORD))
                        .chain(in_sight),
                );
            }
        }
    }
    let range = Lines::of(syntax.text()).range(start..query.offset);
    let item = |(name, kind): (String, u8)| json!({ "kind": kind, "textEdit": { "range": range, "newText": name }, "label": name });
    Some(names.into_iter().map(item).collect())
}

fn is_field(node: SyntaxNode) -> bool {
    node.rule() == Rule::declaration && node.parent().is_some_and(|holder| holder.rule() == Rule::body)
}

fn has_parent(node: SyntaxNode, class: &str) -> bool {
    node.child(Rule::parents).is_some_and(|parents| {
        parents.children().any(|parent| parent.text().split('<').next() == Some(class))
    })
}

/// The plain names that such nodes declare outside multiclasses, in any file.
fn declared(query: &Query, is_wanted: impl Fn(SyntaxNode) -> bool) -> impl Iterator<Item = String> {
    let nodes =
        query.project.files.iter().flat_map(|file| file.syntax.nodes()).filter(move |node| is_wanted(*node));
    let global = nodes.filter(|node| node.ancestors().skip(1).all(|outer| outer.rule() != Rule::multiclass));
    let names = global.filter_map(|node| declared_name(node).or(node.child(Rule::record_name)));
    names.filter(|name| name.tokens().len() == 1).map(|name| name.text().to_owned())
}

pub fn signature(query: &Query) -> Option<Value> {
    let (syntax, (place, token)) = (query.syntax(), token_before(query)?);
    let (name, [open, close], parameters, active) = if is_in_code(query, token) {
        let (name, active) = call_in_code(&syntax.text()[token.bytes.start..query.offset])?;
        let built_in = patsel_meaning::built_in_functions().find(|(known, _)| known == name);
        let built_in =
            built_in.map(|(_, parameters)| parameters.iter().map(|name| name.to_string()).collect());
        (name, ["(", ")"], built_in.or_else(|| operands(query, name))?, active)
    } else {
        match open_bracket(syntax, place)? {
            (at, active) if syntax.text_of(&syntax.tokens()[at]) == "<" => {
                let name = syntax.text_of(&syntax.tokens()[at.checked_sub(1)?]);
                let class = spelt(&query.project, name)
                    .find_map(|mention| mention.declared()?.child(Rule::parameters))?;
                (
                    name,
                    ["<", ">"],
                    class.children().map(|parameter| parameter.text().to_owned()).collect(),
                    active,
                )
            }
            (at, active) => {
                let name = syntax.text_of(syntax.tokens().get(at + 1)?);
                (name, [" ", ""], operands(query, name)?, active)
            }
        }
    };
    let parameters: Vec<String> = parameters;
    let label = format!("{name}{open}{}{close}", parameters.join(", "));
    let parameters: Vec<Value> = parameters.into_iter().map(|label| json!({ "label": label })).collect();
    Some(
        json!({ "signatures": [{ "label": label, "parameters": parameters }], "activeSignature": 0, "activeParameter": active }),
    )
}

/// Those of an operation, an instruction, a fragment or a helper.
fn operands(query: &Query, name: &str) -> Option<Vec<String>> {
    let records = query.records()?;
    let record = records.get(name)?;
    let dag = ["Signature", "InOperandList", "Parameters"]
        .into_iter()
        .find_map(|field| record.value(field)?.as_dag())?;
    let operand = |argument: &patsel_tablegen::Argument| match (
        &argument.value,
        argument.name.as_deref().unwrap_or("_"),
    ) {
        (_, name) if record.is_a("Fn") => name.to_owned(),
        (value, name) if value.is_unset() => format!("${name}"),
        (value, name) => format!("{}:${name}", records.show(value)),
    };
    Some(dag.args.iter().map(operand).collect())
}

/// The innermost `(` or `<` that is open at a token, and how many commas it has had.
fn open_bracket(syntax: &Syntax, place: usize) -> Option<(usize, usize)> {
    let (mut depth, mut commas) = (0, 0);
    for at in (0..=place).rev() {
        match syntax.text_of(&syntax.tokens()[at]) {
            ";" => break,
            ")" | ">" | "]" => depth += 1,
            "(" | "<" | "[" if depth > 0 => depth -= 1,
            "(" | "<" => return Some((at, commas)),
            "[" => commas = 0,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

/// The innermost call that is open at the end of `code`, and how many commas it has had.
fn call_in_code(code: &str) -> Option<(&str, usize)> {
    let (mut depth, mut commas) = (0, 0);
    for (at, letter) in code.char_indices().rev() {
        match letter {
            ')' => depth += 1,
            '(' if depth > 0 => depth -= 1,
            '(' => match &code[code[..at].trim_end_matches(is_word_letter).len()..at] {
                "" => commas = 0,
                name => return Some((name, commas)),
            },
            ',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}
