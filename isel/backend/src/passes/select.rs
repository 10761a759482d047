//! Chooses instructions by the `Pat` rules, and replaces pseudos by the `Expand` rules.

use crate::context::editor::Editor;
use crate::context::rules::Selecting;
use crate::context::trace::Tracer;
use crate::select::{Selection, expand_pseudos};
use patsel_ir::{Error, Result, Value};
use patsel_rewrite::RuleId;

/// Answers whether the code has pseudos.
pub(crate) fn run(
    e: &mut Editor,
    selection: &mut Selection,
    tracer: &mut dyn Tracer,
    is_uniform: &dyn Fn(Value) -> bool,
) -> Result<bool> {
    let host = &mut Selecting { module: e.module, subtarget: e.subtarget, tracer, is_uniform };
    selection.run(&e.subtarget.rules, e.ir, e.boundary, host, e.code)
}

/// `offset` is the function's place in the source, since a pseudo does not know its own.
pub(crate) fn expand(e: &mut Editor, tracer: &mut dyn Tracer, offset: u32) -> Result<()> {
    let subtarget = e.subtarget;
    let mut fires = |rule: RuleId| {
        let is_enabled = subtarget.enabled[rule.index()];
        is_enabled
            .then(|| tracer.fired(&subtarget.rules.description.rules[rule.index()], None, offset))
            .is_some()
    };
    expand_pseudos(&subtarget.rules, e.code, &mut fires)
        .map_err(|pseudo| Error::new(offset, format!("no rule expands {pseudo} on this subtarget")))
}
