//! Drops the copies, pairs, halves and extensions whose results are in some register already.

use super::{Origin, Simplifier};
use crate::{Inst, InstInfo, Opcode, Operand, Reg};

impl Simplifier<'_> {
    /// Makes `source` stand for `result`, if their classes allow it.
    fn replace(&mut self, result: Reg, source: Reg) -> bool {
        let classes = &self.function.classes;
        let fits = source.is_virtual()
            && self.machine.narrower(classes[result.index()], classes[source.index()]).is_some();
        if fits {
            self.buffers.values[result.index()].alias = source;
        }
        fits
    }

    /// Answers whether a copy, a pair or a half needs no instruction of its own.
    pub(super) fn fold_pseudo(&mut self, inst: Inst) -> bool {
        let (result, first, second) = match *self.function.code.operands(inst) {
            [Operand::Def(result), Operand::Use(only)] if result.is_virtual() => (result, only, only),
            [Operand::Def(result), Operand::Use(low), Operand::Use(high)] if result.is_virtual() => {
                (result, low, high)
            }
            _ => return false,
        };
        let side = usize::from(inst.opcode == Opcode::HIGH_HALF);
        let (same, origin) = match (inst.opcode, self.origin(first), self.origin(second)) {
            (Opcode::COPY, ..) => match first.as_physical() {
                Some(register) if self.machine.tables.register(register).is_constant => {
                    (None, Origin::Constant(first))
                }
                _ => (Some(first), Origin::Other),
            },
            (Opcode::PAIR, Origin::Half(a, 0), Origin::Half(b, 1)) if a == b => {
                (Some(a), Origin::Pair([first, second]))
            }
            (Opcode::PAIR, ..) => (None, Origin::Pair([first, second])),
            (Opcode::LOW_HALF | Opcode::HIGH_HALF, Origin::Pair(halves), _) => {
                (Some(halves[side]), Origin::Other)
            }
            (Opcode::LOW_HALF | Opcode::HIGH_HALF, ..) => (None, Origin::Half(first, side)),
            _ => return false,
        };
        self.buffers.values[result.index()].origin = origin;
        same.is_some_and(|same| self.replace(result, same))
            || matches!(origin, Origin::Half(..)) && self.join_halves(result, first, side)
    }

    /// Notes which bits an instruction clears. Answers whether that is all it does, and they are clear already.
    pub(super) fn fold_extension(&mut self, inst: Inst, info: &InstInfo) -> bool {
        let operands = self.function.code.operands(inst);
        let Some(result) = operands[0].defined().filter(|reg| reg.is_virtual()) else { return false };
        self.buffers.values[result.index()].bits = info.result_bits;
        match *operands {
            [_, Operand::Use(source)]
                if info.is_zero_extension && source.is_virtual() && self.buffers.copies.is_empty() =>
            {
                (1..=info.result_bits).contains(&self.buffers.values[source.index()].bits)
                    && self.replace(result, source)
            }
            _ => false,
        }
    }

    /// Takes both halves of a pair at once, so that the pair can end where they begin.
    fn join_halves(&mut self, result: Reg, pair: Reg, side: usize) -> bool {
        let code = &mut self.function.code;
        let opposite = [Opcode::HIGH_HALF, Opcode::LOW_HALF][side];
        let mut recent = self.buffers.out.iter_mut().rev().take(32);
        let found =
            recent.find(|other| other.opcode == opposite && code.operands(**other)[1] == Operand::Use(pair));
        let Some(other) = found else { return false };
        let mut operands = [code.operands(*other)[0], code.operands(*other)[0], Operand::Use(pair)];
        let is_here =
            |reg: Reg| reg.is_virtual() && self.buffers.values[reg.index()].block as usize == self.block;
        if !operands[0].defined().is_some_and(is_here) {
            return false;
        }
        operands[side] = Operand::Def(result);
        *other = code.make(Opcode::HALVES, &operands);
        self.buffers.values[result.index()].block = self.block as u32;
        true
    }
}
