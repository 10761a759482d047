//! Roughly where each register is live, for passes that ask whether an instruction may overwrite one.

use crate::flow::Flow;
use crate::lists::refill;
use crate::{Function, Opcode, Reg};
use std::hint::select_unpredictable;

/// By virtual register. One more takes what the other operands would say, which spares the walk its branches.
#[derive(Default)]
pub(super) struct Spans(Vec<Span>);

#[derive(Clone, Copy, Default)]
struct Span {
    /// The rank of the block that defines it.
    block: u32,
    /// The last place that reads it. A phi does so where its predecessor ends.
    last_read: u32,
}

impl Spans {
    /// The code must be in the order of its blocks' ranks.
    pub fn find(&mut self, function: &Function, flow: &Flow) {
        let spare = function.classes.len();
        refill(&mut self.0, spare + 1, Span::default());
        let spans = &mut self.0[..=spare];
        for (rank, &block) in (0..).zip(&flow.graph.order) {
            for (place, &inst) in (function.places(block).start as u32..).zip(function.insts(block)) {
                let mut operands = function.code.operands(inst);
                if inst.opcode == Opcode::PHI {
                    for (source, value) in function.phi_inputs(inst) {
                        let span = &mut spans[value.index().min(spare)];
                        span.last_read = span.last_read.max(function.places(source).end as u32);
                    }
                    operands = &operands[..1];
                }
                for operand in operands {
                    let span = &mut spans[operand.reg().map_or(spare, Reg::index).min(spare)];
                    let is_read = operand.used().is_some();
                    span.block = select_unpredictable(is_read, span.block, rank);
                    span.last_read = span.last_read.max(select_unpredictable(is_read, place, 0));
                }
            }
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether nothing reads `reg` after this place of the block with this rank, not even in a later iteration.
    /// A read on another path is taken for a later one.
    pub fn ends_at(&self, flow: &Flow, reg: Reg, (rank, place): (usize, usize)) -> bool {
        self.0.get(reg.index()).is_some_and(|span| {
            span.last_read as usize == place
                && flow
                    .loops
                    .header(rank)
                    .is_none_or(|header| flow.loops.contains(header, span.block as usize))
        })
    }
}
