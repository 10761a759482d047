//! Replaces pseudos, straight after selection.

use super::{Emitter, Subtarget};
use patsel_machine::{Block, Function, Inst, Operand, Traits};
use patsel_rewrite::RuleId;
use smallvec::SmallVec;

/// How many pseudos one may give rise to. Only rules that expand into each other come near it.
const BUDGET: usize = 4096;

/// Expands every pseudo by its rules or its hook, or gives the name of one that nothing expands.
///
/// `fires` is asked before a rule that matches is used.
pub fn expand_pseudos<'a>(
    subtarget: &'a Subtarget,
    function: &'a mut Function,
    fires: &'a mut dyn FnMut(RuleId) -> bool,
) -> Result<(), &'static str> {
    let mut emitter = Emitter { fires: Some(fires), ..Emitter::new(subtarget, function) };
    let mut pending = Vec::new();
    for block in (0..emitter.function.blocks.len() as u32).map(Block) {
        if emitter.function.insts(block).iter().any(|inst| emitter.is_pseudo(*inst)) {
            let start = emitter.function.code.insts.len();
            for place in emitter.function.places(block) {
                pending.push(emitter.function.code.insts[place]);
                emitter.append_expanded(&mut pending)?;
            }
            emitter.function.set_block(block, start);
        }
    }
    Ok(())
}

impl Emitter<'_> {
    /// The engine's own pseudos stay for the allocator.
    fn is_pseudo(&self, inst: Inst) -> bool {
        self.tables.instructions.get(inst.opcode.index()).is_some_and(|info| info.is(Traits::PSEUDO))
    }

    /// Appends the instructions of the stack `pending`, each expanded as far as it goes.
    fn append_expanded(&mut self, pending: &mut Vec<Inst>) -> Result<(), &'static str> {
        let mut budget = BUDGET;
        while let Some(inst) = pending.pop() {
            if !self.is_pseudo(inst) {
                self.function.code.insts.push(inst);
                continue;
            }
            let info = self.tables.info(inst.opcode);
            let operands: SmallVec<[Operand; 8]> = self.function.code.operands(inst).into();
            let (described, further) = operands.split_at(info.operands.len());
            let start = self.function.code.insts.len();
            self.first_temporary = self.function.classes.len();
            budget -= 1;
            if budget == 0 || !(self.subtarget.description.generated.expand)(self, inst.opcode, described) {
                return Err(info.name);
            }
            if !further.is_empty() && !self.complete_transfer(start, further) {
                return Err(info.name);
            }
            let expansion = self.function.code.insts.drain(start..).rev();
            pending.extend(expansion.map(|mut new| {
                new.marks.volatile |=
                    inst.marks.volatile && self.tables.info(new.opcode).is(Traits::LOAD.with(Traits::STORE));
                new
            }));
        }
        Ok(())
    }
}
