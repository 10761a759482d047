//! Puts the operands into the text.

use super::Planned;
use super::constraints::{Operand, Place};
use crate::context::editor::Editor;
use crate::{Dialect, InlineOperand};
use patsel_core::Op;
use patsel_ir::InlineAssembly;

pub(super) fn fill(
    e: &Editor,
    dialect: &Dialect,
    assembly: &InlineAssembly,
    operands: &[Operand],
) -> Planned<String> {
    let (mut text, mut rest, is_intel) = (String::new(), assembly.template.as_str(), assembly.is_intel);
    // Which of the variants between `$(`, `$|` and `$)` is being read.
    let mut variant = None;
    while let Some((before, after)) = rest.split_once('$') {
        let is_kept = variant.is_none_or(|number| number == usize::from(is_intel));
        let length = match after.as_bytes() {
            [b'{', ..] => after.find('}').map_or(0, |end| end + 1),
            [b'$' | b'(' | b'|' | b')', ..] => 1,
            bytes => bytes.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        };
        let escape = &after[..length];
        let replacement = match (escape, variant) {
            ("(", None) | ("|" | ")", Some(_)) => {
                variant = (escape != ")").then(|| variant.map_or(0, |number| number + 1));
                Some(String::new())
            }
            ("$" | "|", _) => Some(escape.into()),
            _ if !is_kept => Some(String::new()),
            ("{:uid}", _) => Some(unique_number(e).to_string()),
            ("{:comment}", _) => Some(dialect.comment.map_or("//".into(), String::from)),
            ("{:private}", _) => Some(".L".into()),
            _ => operand(e, dialect, operands, escape.trim_matches(['{', '}']), is_intel),
        };
        let replacement = replacement.ok_or_else(|| format!("`${escape}` in this inline assembly"))?;
        if is_kept {
            text.extend([before, &replacement]);
        }
        rest = &after[length..];
    }
    text += rest;
    if text.trim().is_empty() {
        text.clear();
    } else if is_intel {
        dialect.from_intel.ok_or("inline assembly in Intel's syntax")?;
        text = format!(".intel_syntax noprefix\n\t{text}\n\t.att_syntax prefix");
    }
    for own in operands {
        if let (Place::Condition(condition), Some(register)) = (&own.place, own.register) {
            let reader =
                (dialect.read_condition)(condition, e.subtarget.machine.tables.register(register).name);
            text += "\n\t";
            text += &reader.ok_or_else(|| format!("the constraint `@cc{condition}`"))?;
        }
    }
    Ok(text)
}

/// One that no other piece of assembly in the file has: Cantor's number for the function and the piece.
fn unique_number(e: &Editor) -> u64 {
    let (function, piece) = (u64::from(e.code.number), e.code.assemblies.len() as u64);
    (function + piece) * (function + piece + 1) / 2 + piece
}

/// The text for `0` or `0:w`.
fn operand(
    e: &Editor,
    dialect: &Dialect,
    operands: &[Operand],
    written: &str,
    is_intel: bool,
) -> Option<String> {
    let (number, modifier) = match written.split_once(':') {
        Some((number, modifier)) => (number, Some(modifier.parse::<char>().ok()?)),
        None => (written, None),
    };
    let own = operands.get(number.parse::<usize>().ok()?)?;
    let name_of = |register| e.subtarget.machine.tables.register(register).name;
    let register = own.register.map(name_of);
    let is_constant = |address| matches!(e.ir.op(address), Op::SYMBOL | Op::CONSTANT);
    let wants_displacement = modifier.is_some_and(|it| dialect.displacement_modifiers.contains(it));
    let symbol;
    let operand = match own.place {
        Place::Number(number) => InlineOperand::Number(number),
        Place::Symbol(id, offset) => {
            let mut name = Vec::new();
            e.names.write_name(id.0, &mut name);
            symbol = String::from_utf8(name).ok()?
                + &if offset == 0 { String::new() } else { format!("{offset:+}") };
            InlineOperand::Symbol(&symbol)
        }
        Place::Memory if wants_displacement && own.argument.is_some_and(is_constant) => return None,
        Place::Memory | Place::Temporary => InlineOperand::Memory(register?),
        _ if let Some(upper) = own.upper => InlineOperand::Pair(register?, name_of(upper)),
        _ => InlineOperand::Register(register?, own.ty),
    };
    match (operand, modifier) {
        (InlineOperand::Number(number), Some('c' | 'a')) => Some(number.to_string()),
        (InlineOperand::Number(number), Some('n')) => Some(number.wrapping_neg().to_string()),
        (InlineOperand::Symbol(name), Some('c')) => Some(name.into()),
        _ => (dialect.operand)(operand, modifier, is_intel),
    }
}
