//! Numbers the places in a function where a register may be occupied.
//!
//! Blocks follow each other by rank. Each has a position for its label and phis, one for each
//! instruction of its body, and one for all its terminators. A position has three points: operands are
//! read at the first, results are written at the second, and the third lies between instructions.
//! Moves can be put before a body instruction's first and third points, and before the terminators' first.

use super::Input;
use crate::Opcode;
use std::ops::Range;

pub(super) type Point = u32;

/// The points of a position.
pub(super) const STEP: Point = 3;

#[derive(Default)]
pub(super) struct Points {
    /// Where each block starts, and then where the last one ends.
    starts: Vec<Point>,
    block_at_position: Vec<u32>,
    bodies: Vec<Range<u32>>,
}

impl Points {
    pub fn number(&mut self, Input { machine, function, flow, .. }: Input) {
        self.starts.clear();
        self.bodies.clear();
        self.block_at_position.clear();
        self.block_at_position.reserve(function.code.insts.len() + 2 * flow.graph.len());
        for (rank, &block) in (0..).zip(&flow.graph.order) {
            let body = function.split_terminators(machine.tables, block).0;
            let phis = body.iter().take_while(|inst| inst.opcode == Opcode::PHI).count();
            let first = function.blocks[block.index()].range.start;
            self.bodies.push(first + phis as u32..first + body.len() as u32);
            self.starts.push(self.block_at_position.len() as Point * STEP);
            self.block_at_position.extend(std::iter::repeat_n(rank, body.len() - phis + 2));
        }
        self.starts.push(self.block_at_position.len() as Point * STEP);
    }

    pub fn count(&self) -> Point {
        self.block_at_position.len() as Point * STEP
    }

    #[inline]
    pub fn start(&self, block: usize) -> Point {
        self.starts[block]
    }

    #[inline]
    pub fn end(&self, block: usize) -> Point {
        self.starts[block + 1]
    }

    /// The places of a block's instructions between its phis and its terminators.
    #[inline]
    pub fn body(&self, block: usize) -> Range<usize> {
        let Range { start, end } = self.bodies[block];
        start as usize..end as usize
    }

    /// Where a block's terminators read their operands.
    #[inline]
    pub fn exit(&self, block: usize) -> Point {
        self.end(block) - STEP
    }

    #[inline]
    pub fn block_at(&self, point: Point) -> usize {
        self.block_at_position[(point / STEP) as usize] as usize
    }

    /// Whether a point is the first of a block, or the end of the function.
    #[inline]
    pub fn is_boundary(&self, point: Point) -> bool {
        point == self.count() || self.start(self.block_at(point)) == point
    }
}
