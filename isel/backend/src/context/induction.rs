//! Basic induction variables, and the test on one of them that ends a loop.

use patsel_core::{Cond, Op};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function, Value};
use patsel_rewrite::Operation;

/// A loop with one edge in and one edge back. Any number may leave it.
#[derive(Clone, Copy)]
pub(crate) struct SimpleLoop<'a> {
    flow: &'a Flow,
    pub header: Block,
    /// The block that enters the loop. It may have other successors.
    pub entry: Block,
    pub latch: Block,
    /// The place of the edge from `entry` among the header's predecessors, and so among its phis' operands.
    pub entry_index: usize,
}

/// `phi` is `start` in the first iteration and `next` in each later one. `next` is `phi + step`, which may wrap.
#[derive(Clone, Copy)]
pub(crate) struct Induction {
    pub phi: Value,
    pub start: Value,
    pub next: Value,
    /// Invariant in the loop.
    pub step: Value,
}

/// The latch goes round again exactly when `tested cond bound` holds, and otherwise leaves the loop.
#[derive(Clone, Copy)]
pub(crate) struct ExitTest {
    pub branch: Value,
    pub compare: Value,
    pub induction: Induction,
    /// Whether the value that is tested is `induction.next`, rather than the phi.
    pub tests_next: bool,
    pub cond: Cond,
    /// Invariant in the loop.
    pub bound: Value,
    /// Which successor of the latch is the header.
    pub staying: usize,
}

impl<'a> SimpleLoop<'a> {
    pub fn of(ir: &Function, flow: &'a Flow, header: Block) -> Option<Self> {
        let edges @ [_, _] = ir.predecessors(header) else { return None };
        let is_inside = |block| flow.loops.contains(header, block);
        let entry_index = usize::from(is_inside(edges[0].block));
        let (entry, latch) = (edges[entry_index].block, edges[1 - entry_index].block);
        let is_simple = is_inside(latch) && !flow.dominators.dominates(header, entry);
        is_simple.then_some(SimpleLoop { flow, header, entry, latch, entry_index })
    }

    /// Whether `block` is in the loop. Past a dozen levels of nesting the answer is no.
    pub fn contains(&self, block: Block) -> bool {
        self.flow.loops.contains(self.header, block)
    }

    /// Whether `value` is computed before the loop is entered.
    pub fn is_invariant(&self, ir: &Function, value: Value) -> bool {
        ir.block_of(value).is_none_or(|block| self.flow.dominators.dominates(block, self.entry))
    }

    /// The induction variable that `phi` is, if it is one of the header's.
    pub fn induction(&self, ir: &Function, phi: Value) -> Option<Induction> {
        let is_candidate = ir.op(phi) == patsel_ir::host::PHI && ir.block_of(phi) == Some(self.header);
        if !is_candidate || !ir.ty(phi).is_int() || ir.ty(phi).is_vector() {
            return None;
        }
        let (start, next) = (ir.operand(phi, self.entry_index), ir.operand(phi, 1 - self.entry_index));
        let step = match (ir.op(next), ir.operands(next)) {
            (Op::ADD, &[own, step] | &[step, own]) if own == phi => step,
            _ => return None,
        };
        self.is_invariant(ir, step).then_some(Induction { phi, start, next, step })
    }

    pub fn inductions(&self, ir: &Function) -> impl Iterator<Item = Induction> {
        ir.phis(self.header).filter_map(move |phi| self.induction(ir, phi))
    }

    /// Adds an induction variable, whose step comes last in the latch.
    pub fn add_induction(&self, ir: &mut Function, start: Value, step: Value) -> Induction {
        let (Some(first), Some(branch)) = (ir.first(self.header), ir.last(self.latch)) else {
            unreachable!("a block of a loop has a terminator")
        };
        let ty = ir.ty(start);
        let phi = ir.insert_before(first, Operation::new(patsel_ir::host::PHI, ty), &[start, start]);
        let next = ir.insert_before(branch, Operation::new(Op::ADD, ty), &[phi, step]);
        ir.set_operand(phi, 1 - self.entry_index, next);
        Induction { phi, start, next, step }
    }

    /// The latch's test, if it compares an induction variable with an invariant.
    pub fn exit_test(&self, ir: &Function) -> Option<ExitTest> {
        let branch = ir.last(self.latch).filter(|&last| ir.op(last) == Op::BR_IF)?;
        let compare = Some(ir.operand(branch, 0)).filter(|&compare| ir.op(compare) == Op::ICMP)?;
        let staying = ir.predecessors(self.header)[1 - self.entry_index].index as usize;
        if self.contains(ir.successors(self.latch)[1 - staying].block) {
            return None;
        }
        let cond = if staying == 0 { ir.cond(compare) } else { opposite(ir.cond(compare)) };
        let (left, right) = (ir.operand(compare, 0), ir.operand(compare, 1));
        let (tested, cond, bound) =
            if self.is_invariant(ir, right) { (left, cond, right) } else { (right, cond.swapped(), left) };
        let induction = self.inductions(ir).find(|each| each.phi == tested || each.next == tested)?;
        let tests_next = induction.next == tested;
        let test = ExitTest { branch, compare, induction, tests_next, cond, bound, staying };
        self.is_invariant(ir, bound).then_some(test)
    }
}

/// The condition on integers that holds exactly when `cond` does not.
pub(crate) fn opposite(cond: Cond) -> Cond {
    Cond::from_bits(cond.to_bits() ^ 0b111)
}
