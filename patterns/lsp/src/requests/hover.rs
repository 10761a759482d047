//! What a name is: its declaration and comment, and for a rule its types, features and proof state.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use patsel_patterns::model::Rule as TypedRule;
use patsel_patterns::obligations::Subject;
use patsel_tablegen::{Rule, Syntax, SyntaxNode, TokenKind};
use serde_json::{Value, json};

use super::Query;

const MAX_LINES: usize = 16;
const MAX_RULES: usize = 6;
const MAX_TYPES: usize = 12;
/// A proof that takes longer goes on, and is shown by a later hover.
const PROOF_WAIT: Duration = Duration::from_millis(300);

pub fn hover(query: &Query) -> Option<Value> {
    let mut parts = Vec::new();
    let statement = match query.mention() {
        Some(mention) => {
            let declaration =
                mention.declarations(&query.project).into_iter().find_map(|at| Some((at.declared()?, at)));
            parts.extend(declaration.as_ref().map(|(node, at)| excerpt(at.syntax, *node)));
            parts.extend(meaning(query, mention.name()));
            let function = patsel_meaning::built_in_functions().find(|(name, _)| name == mention.name());
            let function = function.filter(|_| mention.token.kind == TokenKind::Code);
            parts = function.map_or(parts, |(name, parameters)| {
                vec![fenced(&format!("{name}({})", parameters.join(", ")))]
            });
            declaration.map(|(node, at)| (node, at.file))
        }
        // An anonymous rule has only its keyword.
        None => {
            let token = query.syntax().tokens().get(query.syntax().token_at(query.offset))?;
            Some((query.syntax().parent_of(token), 0)).filter(|_| token.kind == TokenKind::Keyword)
        }
    };
    let statement = statement.filter(|(node, _)| matches!(node.rule(), Rule::def | Rule::defm));
    parts.extend(statement.and_then(|(node, file)| rules(query, node, file)));
    (!parts.is_empty()).then(|| json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n") } }))
}

/// In a fence that the text cannot close.
fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}pat\n{text}\n{fence}")
}

/// A declaration, with the comments just above it and beside it.
fn excerpt(syntax: &Syntax, node: SyntaxNode) -> String {
    let (tokens, text, range) = (syntax.tokens(), syntax.text(), node.token_range());
    let breaks =
        |after: usize| text[tokens[after].bytes.end..tokens[after + 1].bytes.start].matches('\n').count();
    let is_above = |at: &usize| {
        tokens[*at].kind == TokenKind::Comment && breaks(*at) == 1 && (*at == 0 || breaks(at - 1) > 0)
    };
    let first = (0..range.start).rev().take_while(is_above).last().unwrap_or(range.start);
    let same_line = (range.end..tokens.len()).take(2).take_while(|at| breaks(at - 1) == 0);
    let beside = same_line.filter(|at| tokens[*at].kind == TokenKind::Comment).last();
    let end =
        if node.rule() == Rule::foreach { node.children().nth(1).unwrap_or(node) } else { node }.bytes().end;
    let mut lines = text[tokens[first].bytes.start..beside.map_or(end, |at| tokens[at].bytes.end)].lines();
    let shown: Vec<&str> = lines.by_ref().take(MAX_LINES).collect();
    fenced(&(shown.join("\n") + lines.next().map_or("", |_| "\n...")))
}

/// The fields of an operation or an instruction that say what it does, which its classes may have set.
fn meaning(query: &Query, name: &str) -> Option<String> {
    let records = query.records()?;
    let record = records.get(name).filter(|record| record.is_a("Op") || record.is_a("Instruction"))?;
    let fields =
        ["Signature", "OutOperandList", "InOperandList", "AsmString", "Semantics", "Poison", "Undefined"];
    let lines = fields.into_iter().filter_map(|field| {
        let value = record
            .value(field)
            .filter(|value| !value.is_unset() && value.as_str().map(str::trim) != Some("false"))?;
        Some(format!("{field} = {}", records.show(value)))
    });
    Some(fenced(&lines.collect::<Vec<_>>().join("\n")))
}

fn rules(query: &Query, statement: SyntaxNode, file: usize) -> Option<String> {
    let (analysis, file) = query.current(file)?;
    let (program, rules) = (analysis.program.as_ref()?, analysis.rules_at(file, &statement.bytes()));
    let names: BTreeSet<&str> = rules.iter().map(|rule| rule.name.as_str()).collect();
    let proofs: Vec<_> = names
        .iter()
        .take(MAX_RULES)
        .map(|name| (name, analysis.proof(name, &query.workspace.options.prover)))
        .collect();
    let deadline = Instant::now() + PROOF_WAIT;
    while proofs.iter().any(|(_, proof)| proof.get().is_none()) && Instant::now() < deadline {
        std::thread::sleep(PROOF_WAIT / 30);
    }

    let describe = |(name, proof): &(&&str, std::sync::Arc<std::sync::OnceLock<String>>)| {
        let forms: Vec<&TypedRule> = rules.iter().copied().filter(|rule| rule.name == **name).collect();
        let mut types: Vec<String> = Vec::new();
        for text in
            forms.iter().flat_map(|form| Subject::all(program, form)).map(|subject| subject.describe())
        {
            types.extend((!types.contains(&text)).then_some(text));
        }
        let more = if types.len() > MAX_TYPES {
            format!("; and {} more", types.len() - MAX_TYPES)
        } else {
            String::new()
        };
        let vectors = if forms[0].is_lane_wise { "; and vectors of those" } else { "" };
        types.truncate(MAX_TYPES);
        fenced(&format!(
            "{:?} {name}\n  types: {}{more}{vectors}\n  features: {}\n  proof: {}",
            forms[0].kind,
            types.join("; "),
            program.subtargets.describe(&forms[0].condition),
            proof.get().map_or("under way", String::as_str),
        ))
    };
    let more = (names.len() > MAX_RULES).then(|| format!("and {} more rules", names.len() - MAX_RULES));
    let parts: Vec<String> = proofs.iter().map(describe).chain(more).collect();
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}
