//! Replaces pseudos, straight after selection.

use crate::emit::Emitter;
use crate::subtarget::Subtarget;
use patsel_code::{Block, Inst, Opcode, Operand, Sink, Tables, Traits};
use patsel_rewrite::RuleInfo;
use smallvec::SmallVec;

/// How many pseudos one may give rise to. Only rules that expand into each other come near it.
const BUDGET: usize = 4096;

/// Tries the `Expand` rules on a pseudo, and then its hook.
pub type Expander<S> = fn(&mut Emitter<'_, S>, Opcode, &[Operand]) -> bool;

/// Expands every pseudo in `function`, or gives the name of one that nothing expands. `fired` hears of each rule.
pub fn expand_pseudos<S: Sink>(
    expand: Expander<S>,
    subtarget: &Subtarget,
    function: &mut S,
    fired: &mut dyn FnMut(&RuleInfo),
) -> Result<(), &'static str> {
    let mut emitter = Emitter { fired: Some(fired), ..Emitter::new(subtarget, function) };
    let mut pending = Vec::new();
    for block in (0..emitter.function.block_count() as u32).map(Block) {
        let mut places = emitter.function.block_places(block).clone().map(|place| place as usize);
        let insts = &emitter.function.code().insts;
        if places.clone().any(|place| is_pseudo(emitter.tables, insts[place])) {
            let start = emitter.position();
            places.try_for_each(|place| {
                pending.push(emitter.function.code().insts[place]);
                emitter.append_expanded(expand, &mut pending)
            })?;
            emitter.set_block(block, start);
        }
    }
    Ok(())
}

/// The engine's own pseudos stay for the allocator.
#[inline]
fn is_pseudo(tables: &Tables, inst: Inst) -> bool {
    tables.instructions.get(inst.opcode.index()).is_some_and(|info| info.is(Traits::PSEUDO))
}

impl<S: Sink> Emitter<'_, S> {
    /// Appends the instructions of the stack `pending`, each expanded as far as it goes.
    fn append_expanded(&mut self, expand: Expander<S>, pending: &mut Vec<Inst>) -> Result<(), &'static str> {
        let mut budget = BUDGET;
        while let Some(inst) = pending.pop() {
            if !is_pseudo(self.tables, inst) {
                self.function.code().insts.push(inst);
                continue;
            }
            let info = self.tables.info(inst.opcode);
            let operands: SmallVec<[Operand; 8]> = self.function.code().operands(inst).into();
            let (described, further) = operands.split_at(info.operands.len());
            let start = self.position();
            self.start_temporaries();
            budget -= 1;
            if budget == 0 || !expand(self, inst.opcode, described) {
                return Err(info.name);
            }
            if !further.is_empty() && !self.complete_transfer(start, further) {
                return Err(info.name);
            }
            let expansion = self.function.code().insts.drain(start..).rev();
            pending.extend(expansion.map(|mut new| {
                new.position = inst.position;
                new.marks.volatile |=
                    inst.marks.volatile && self.tables.info(new.opcode).is(Traits::LOAD.with(Traits::STORE));
                new
            }));
        }
        Ok(())
    }
}
