//! Chooses instructions by the `Pat` rules, and replaces pseudos by the `Expand` rules.

use crate::context::editor::Editor;
use crate::select::{RuleContext, complete_blocks};
use crate::trace::Tracer;
use patsel_ir::{Error, Result, Value};
use patsel_select::{Selection, expand_pseudos};

/// Answers whether the code has pseudos.
pub(crate) fn run(
    e: &mut Editor,
    selection: &mut Selection,
    tracer: &mut dyn Tracer,
    is_uniform: &dyn Fn(Value) -> bool,
) -> Result<bool> {
    e.code.reserve(e.ir.value_count());
    e.code.blocks.resize(e.ir.block_count().max(e.code.blocks.len()), Default::default());
    let (select, flow, wants_trials) = (e.subtarget.description.select, e.ir.flow(), tracer.wants_trials());
    let (context, code) = e.rule_context(tracer);
    let host = &mut RuleContext { flow: Some(&flow), is_uniform, wants_trials, ..context };
    let has_pseudos = select(selection, host, code).map_err(|error| {
        let instruction = error.instruction.expect("only expansion fails without an instruction");
        if error.is_unsupported { e.refuse(instruction) } else { e.ir.error(instruction, error.message) }
    })?;
    complete_blocks(e.ir, selection, e.code);
    Ok(has_pseudos)
}

/// `offset` is the function's place in the source, since a pseudo does not know its own.
pub(crate) fn expand(e: &mut Editor, tracer: &mut dyn Tracer, offset: u32) -> Result<()> {
    let (expand, subtarget) = (e.subtarget.description.expand, &e.subtarget.rules);
    expand_pseudos(expand, subtarget, e.code, &mut |rule| tracer.fired(rule, None, offset))
        .map_err(|pseudo| Error::new(offset, format!("no rule expands {pseudo} on this subtarget")))
}
