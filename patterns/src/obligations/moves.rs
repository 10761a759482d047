//! Poison through an operation that only moves lanes: its meaning is run on where its operands are poison.

use patsel_meaning::{Number, Term};

use super::builder::{Builder, Built, Fault, Lane, number_of};
use super::operations::Application;
use crate::model::{NodeId, OpNode};

/// The results of one operation on three versions of the operands that it moves.
#[derive(Clone, Copy)]
pub struct Moved {
    /// With no bit set.
    blank: Number,
    /// With the bits of the poison lanes set, and no others.
    marked: Number,
    /// With the poison lanes cleared.
    cleared: Number,
    /// Some operand that it does not move is poison.
    is_spoilt: Term,
}

impl<'a> Builder<'a> {
    /// Whether lane `index` of `node`, which has these `bits`, comes from poison.
    pub fn moved_poison(&mut self, node: NodeId, written: &'a OpNode, index: u32, bits: Term) -> Built<Term> {
        let moved = self.progress[node].moved.map_or_else(|| self.run_moves(node, written), Ok)?;
        self.progress[node].moved = Some(moved);
        let width = self.ty(node).width();
        let [blank, marked, cleared] = [moved.blank, moved.marked, moved.cleared]
            .map(|whole| self.lowering.bits(whole, index * width, width));
        let is_marked = self.terms().ne(blank?, marked?);
        let poison = self.terms().or(moved.is_spoilt, is_marked);
        let is_affected = self.terms().ne(bits, cleared?);
        let escapes = self.and_not(is_affected, poison);
        self.fail(escapes, |this| {
            let name = &this.program.operation(written.op).name;
            Fault::new(format!("`{name}` does more than move lanes, so poison would escape it"))
                .at(node)
                .help("take `MovesLanes` off the operation")
        });
        Ok(poison)
    }

    fn run_moves(&mut self, node: NodeId, written: &'a OpNode) -> Built<Moved> {
        let operation = self.program.operation(written.op);
        let mut is_spoilt = self.never;
        for (place, &operand) in written.operands.iter().enumerate() {
            if !operation.moved.contains(&place) {
                let poison = self.poison_of_whole(operand)?;
                is_spoilt = self.terms().or(is_spoilt, poison);
            }
        }
        let mut run = |change: fn(&mut Self, Lane, u32) -> Term| {
            let mut operands = Vec::new();
            for (place, &operand) in written.operands.iter().enumerate() {
                let (ty, mut lanes) = (self.ty(operand), Vec::new());
                for index in 0..ty.lanes() {
                    let lane = self.lane(operand, index)?;
                    lanes.push(if operation.moved.contains(&place) {
                        change(self, lane, ty.width())
                    } else {
                        lane.bits
                    });
                }
                operands.push((self.string(&lanes), self.never));
            }
            let application = Application { node, written, operation, operands };
            number_of(&self.lower_applied(&application, &operation.semantics)?.value)
        };
        Ok(Moved {
            blank: run(|this, _, width| this.terms().zero(width))?,
            marked: run(|this, lane, width| this.terms().sext(lane.poison, width))?,
            cleared: run(|this, lane, width| {
                let zero = this.terms().zero(width);
                this.terms().ite(lane.poison, zero, lane.bits)
            })?,
            is_spoilt,
        })
    }

    /// What to suggest where poison appears in a rule that has an operation which might only move lanes.
    pub fn advice_on_moves(&self) -> Option<&'static str> {
        let might_move = |id: NodeId| {
            self.kind(id).as_op().is_some_and(|written| {
                let operation = self.program.operation(written.op);
                let is_declared = written.op.name().is_none();
                is_declared
                    && !operation.is_lane_wise
                    && operation.moved.is_empty()
                    && self.ty(id).is_vector()
            })
        };
        (self.rule.nodes.ids().any(might_move))
            .then_some("an operation that only moves lanes can say so, with `MovesLanes` from lanes.pat")
    }
}
