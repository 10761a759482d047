//! Replaces what no instruction takes, until all that is left can be selected.
//!
//! Users go before their operands, so that a rule sees the operands as the source had them, and so that
//! what a rule makes dead is never lowered.

mod masks;
mod structure;

use crate::Pass;
use crate::context::calls;
use crate::context::editor::Editor;
use crate::context::target_op::TargetOp;
use crate::select::look_through;
use crate::trace::{Tracer, Trial};
use patsel_core::Op;
use patsel_ir::{Result, Value, host};
use patsel_select::Action;

#[derive(Default)]
pub(crate) struct Legalizer {
    pending: Vec<Value>,
    /// Operations that stay only as long as a conditional `Pat` matches them.
    spared: Vec<Value>,
    dead: Vec<Value>,
    last_phi: Option<Value>,
}

impl Legalizer {
    pub fn run(&mut self, e: &mut Editor, tracer: &mut dyn Tracer) -> Result<()> {
        self.spared.clear();
        self.last_phi = None;
        self.revisit(e, 0, tracer)
    }

    /// Legalizes the values from index `first` on, and those that were spared.
    pub fn revisit(&mut self, e: &mut Editor, first: usize, tracer: &mut dyn Tracer) -> Result<()> {
        self.pending.clear();
        if first == 0 {
            for block in e.ir.blocks() {
                self.pending.extend(e.ir.instructions(block).filter(|&value| !is_plainly_legal(e, value)));
            }
        } else {
            self.pending.extend(e.values_since(first));
        }
        loop {
            self.pending.append(&mut self.spared);
            let mut has_changed = false;
            while let Some(value) = self.pending.pop() {
                has_changed |= self.visit(e, tracer, value)?;
            }
            if !has_changed {
                return Ok(());
            }
        }
    }

    /// Answers whether it changed anything.
    fn visit(&mut self, e: &mut Editor, tracer: &mut dyn Tracer, value: Value) -> Result<bool> {
        if e.ir.block_of(value).is_none() {
            return Ok(false);
        }
        if e.ir.is_dead(value) {
            self.erase(e, value);
            return Ok(true);
        }
        if is_plainly_legal(e, value) {
            return Ok(false);
        }
        e.cursor = value;
        let first_new = e.ir.value_count();
        let Some(replacement) = self.lower(e, tracer, value)? else { return Ok(false) };
        let users =
            e.ir.users(value)
                .filter(|&user| matches!(e.ir.op(user), Op::LOW_HALF | Op::HIGH_HALF | Op::BITCAST));
        let users: crate::context::editor::Values = users.collect();
        replacement.into_iter().for_each(|new| e.ir.replace_uses(value, new));
        self.erase(e, value);
        self.pending.extend(e.values_since(first_new).chain(users));
        Ok(true)
    }

    /// Builds what replaces `value`, which has no value itself if `value` has none. `None` if it is to stay.
    fn lower(
        &mut self,
        e: &mut Editor,
        tracer: &mut dyn Tracer,
        value: Value,
    ) -> Result<Option<Option<Value>>> {
        let (shape, subtarget) = (e.shape(value), e.subtarget);
        if let Some(known) =
            e.ir.operands(value)
                .first()
                .copied()
                .and_then(|first| look_through(e.ir, shape.op, shape.result, first))
        {
            return Ok(Some(Some(known)));
        }
        if subtarget.regroups(shape) {
            return Ok(None);
        }
        let entry = subtarget.rules.plan.of(shape);
        if entry.action != Action::Select && entry.is_sometimes_selected && e.is_selectable(tracer, value) {
            self.spared.push(value);
            return Ok(None);
        }
        tracer.trying(e.ir, Trial::of(Pass::Legalize, value));
        // A volatile access that one instruction takes stays that one access.
        if entry.action == Action::Select
            && matches!(shape.op, Op::LOAD | Op::STORE)
            && e.ir.access(value).volatile
        {
            return Ok(None);
        }
        if let Some(lowered) = entry.shortcuts.iter().find_map(|&rule| e.apply_lowering(tracer, value, rule))
        {
            return Ok(Some(Some(lowered)));
        }
        let lowered = match entry.action {
            Action::Select | Action::Regroup => return Ok(None),
            Action::Lower(rule) => e.apply_lowering(tracer, value, rule).map(Some),
            Action::Call => {
                let symbol = subtarget.rules.target.declared(shape.op).and_then(|declared| declared.symbol);
                symbol
                    .map(|symbol| calls::call_library(e, symbol, shape.result, &e.operands(value)))
                    .transpose()?
            }
            // Only the rule of its call takes it.
            Action::None if Some(shape.op) == subtarget.operation(TargetOp::TlsResolver) => return Ok(None),
            Action::Halve | Action::None => structure::lower(e, value, &mut self.last_phi),
        };
        lowered.map(Some).ok_or_else(|| e.refuse(value))
    }

    /// Removes `value`, and whatever only it needed.
    fn erase(&mut self, e: &mut Editor, value: Value) {
        self.dead.extend_from_slice(e.ir.operands(value));
        e.ir.remove(value);
        while let Some(value) = self.dead.pop() {
            if e.ir.is_dead(value) {
                self.dead.extend_from_slice(e.ir.operands(value));
                e.ir.remove(value);
            }
        }
    }
}

/// Whether an instruction can stay as it is, whatever its operands are.
#[inline(always)]
fn is_plainly_legal(e: &Editor, value: Value) -> bool {
    let shape = e.shape(value);
    match shape.op {
        host::PHI | Op::FREEZE => e.subtarget.holds(shape.result),
        Op::BR | Op::BR_INDIRECT | Op::CALL | Op::TAIL_CALL | Op::RET => true,
        Op::LOW_HALF | Op::HIGH_HALF | Op::BITCAST => false,
        op if op >= Op::OPAQUE && op < Op::declared(0) => true,
        _ => {
            let entry = e.subtarget.rules.plan.of(shape);
            entry.action == Action::Select && entry.shortcuts.is_empty()
        }
    }
}
