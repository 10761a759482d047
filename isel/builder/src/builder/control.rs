//! Blocks, and the operations that end them.

use super::arithmetic::bits_of;
use super::{Block, BlockData, Builder, Value};
use crate::error::Checked;
use patsel_core::{Op, Type};
use patsel_ir::{self as ir, Case, host};
use rustc_hash::FxHashMap;

/// How much likelier than an edge to a cold block the other edges are.
const WARM_WEIGHT: u32 = 2000;

/// # Control flow
///
/// Blocks may be made and filled in any order. Those that nothing reaches are dropped, and need no end.
impl Builder {
    /// A new, empty block.
    #[track_caller]
    pub fn block(&mut self) -> Block {
        self.effect("block", |_| Ok(()));
        self.blocks.push(BlockData { offset: self.offset(), is_cold: false });
        Block(self.owner, self.ir.add_block())
    }

    /// Makes the next operations go to the end of `block`.
    #[track_caller]
    pub fn switch_to(&mut self, block: Block) {
        self.effect("switch_to", |b| b.own_block(block).map(|block| b.block = block))
    }

    /// Says that `block` seldom runs, so that it is kept out of the way of the others.
    #[track_caller]
    pub fn mark_cold(&mut self, block: Block) {
        self.effect("mark_cold", |b| b.own_block(block).map(|block| b.blocks[block.index()].is_cold = true))
    }

    /// Ends the block, and goes on in another.
    #[track_caller]
    pub fn jump(&mut self, to: Block) {
        self.effect("jump", |b| b.end(Op::BR, &[], &[to]).map(drop))
    }

    /// Ends the block, and goes on in `then` if an i1 holds.
    #[track_caller]
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.effect("branch", |b| {
            b.end(Op::BR_IF, &[b.typed(condition, Type::I1, "the condition")?], &[then, otherwise]).map(drop)
        })
    }

    /// Ends the block, and goes on in that of the case that an integer equals.
    #[track_caller]
    pub fn switch(&mut self, subject: Value, cases: &[(i128, Block)], otherwise: Block) {
        self.effect("switch", |b| {
            let (subject, ty) = (b.own(subject)?, b.type_of(subject));
            // The IR lists each successor once, the default first.
            let (mut successors, mut places) = (vec![otherwise], FxHashMap::from_iter([(otherwise, 0)]));
            let case = |&(number, block): &(i128, Block)| {
                let successor = *places.entry(block).or_insert_with(|| {
                    successors.push(block);
                    successors.len() as u32 - 1
                });
                Ok(Case { value: bits_of(ty, number)?, successor })
            };
            let mut cases = cases.iter().map(case).collect::<Checked<Vec<Case>>>()?;
            cases.sort_unstable_by_key(|case| case.value);
            let switch = b.end(host::SWITCH, &[subject], &successors)?;
            b.ir.set_cases(switch, &cases);
            b.check(switch).map(drop)
        })
    }

    /// Ends the block, and stops the program with the processor's trap.
    #[track_caller]
    pub fn trap(&mut self) {
        self.effect("trap", |b| {
            b.append(Op::TRAP, Type::VOID, &[])?;
            b.end(host::UNREACHABLE, &[], &[]).map(drop)
        })
    }

    /// Ends the block with a promise that it never gets here.
    #[track_caller]
    pub fn unreachable(&mut self) {
        self.effect("unreachable", |b| b.end(host::UNREACHABLE, &[], &[]).map(drop))
    }

    pub(super) fn own_block(&self, Block(owner, block): Block) -> Checked<ir::Block> {
        let is_own = owner == self.owner && block.index() < self.blocks.len();
        if is_own { Ok(block) } else { Err("the block is another builder's".into()) }
    }

    pub(super) fn end(&mut self, op: Op, operands: &[ir::Value], successors: &[Block]) -> Checked<ir::Value> {
        let terminator = self.append(op, Type::VOID, operands)?;
        for &successor in successors {
            self.ir.add_edge(self.block, self.own_block(successor)?, 0);
        }
        Ok(terminator)
    }

    pub(super) fn weigh_edges(&mut self) {
        let is_cold = |edge: &ir::Edge| self.blocks[edge.block.index()].is_cold;
        for block in self.ir.blocks() {
            let edges = self.ir.successors(block);
            if edges.len() > 1 && edges.iter().any(is_cold) {
                for index in 0..edges.len() {
                    let weight = if is_cold(&self.ir.successors(block)[index]) { 1 } else { WARM_WEIGHT };
                    self.ir.set_weight(block, index, weight);
                }
            }
        }
    }
}
