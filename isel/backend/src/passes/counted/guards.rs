//! What the branches on the way to a loop say of its bounds.

use crate::context::induction::{SimpleLoop, opposite};
use patsel_core::{Cond, Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Edge, Function, Value};
use patsel_rewrite::arithmetic;

/// How many dominators are asked.
const REACH: usize = 8;

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;

/// The outcomes of a comparison for which `cond` holds.
fn outcomes(cond: Cond) -> u8 {
    cond.to_bits() & (EQUAL | GREATER | LESS)
}

pub(super) fn is_signed(cond: Cond) -> bool {
    matches!(cond, Cond::SLT | Cond::SLE | Cond::SGT | Cond::SGE)
}

/// The number that `cond` reads in a constant.
pub(super) fn number(ir: &Function, value: Value, cond: Cond) -> Option<i128> {
    let bits = ir.constant_bits(value)?;
    Some(if is_signed(cond) { arithmetic::signed(bits, ir.ty(value).width()) } else { bits as i128 })
}

/// The least and the greatest number of type `ty`, as `cond` reads them.
pub(super) fn extremes(ty: Type, cond: Cond) -> (i128, i128) {
    let least = if is_signed(cond) { -(1 << (ty.width() - 1)) } else { 0 };
    (least, least + ty.mask() as i128)
}

/// `left cond right`, of words.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub left: Value,
    pub cond: Cond,
    pub right: Value,
}

impl Comparison {
    /// What holds on an edge, which is given from the block that it reaches.
    fn on_edge(ir: &Function, edge: Edge) -> Option<Comparison> {
        let branch = ir.last(edge.block).filter(|&last| ir.op(last) == Op::BR_IF)?;
        let compare = Some(ir.operand(branch, 0)).filter(|&compare| ir.op(compare) == Op::ICMP)?;
        let cond = if edge.index == 0 { ir.cond(compare) } else { opposite(ir.cond(compare)) };
        let (left, right) = (ir.operand(compare, 0), ir.operand(compare, 1));
        (ir.ty(left) == super::COUNTER).then_some(Comparison { left, cond, right })
    }

    fn swapped(self) -> Comparison {
        Comparison { left: self.right, cond: self.cond.swapped(), right: self.left }
    }

    /// Whether this, which is `!=`, `<` or `>`, holds whenever the loop is entered.
    pub fn holds_on_entry(self, ir: &Function, flow: &Flow, simple: &SimpleLoop) -> bool {
        if let (Some(left), Some(right)) =
            (number(ir, self.left, self.cond), number(ir, self.right, self.cond))
        {
            return self.is_true_between(left, left, right);
        }
        let wanted = if ir.constant_bits(self.left).is_some() { self.swapped() } else { self };
        let dominators = std::iter::successors(Some(simple.entry), |&block| flow.dominators.parent(block));
        let edges = dominators.take(REACH).filter_map(|block| only_edge_to(ir, block));
        let mut known = std::iter::once(ir.predecessors(simple.header)[simple.entry_index])
            .chain(edges)
            .filter_map(|edge| Comparison::on_edge(ir, edge));
        known.any(|known| known.implies(ir, wanted) || known.swapped().implies(ir, wanted))
    }

    fn implies(self, ir: &Function, wanted: Comparison) -> bool {
        if self.left != wanted.left {
            return false;
        }
        let reads_alike = wanted.cond == Cond::NE || is_signed(self.cond) == is_signed(wanted.cond);
        if self.right == wanted.right && reads_alike && outcomes(self.cond) & !outcomes(wanted.cond) == 0 {
            return true;
        }
        // With two constants, this one gives a range.
        let (Some(limit), Some(other)) =
            (number(ir, self.right, self.cond), number(ir, wanted.right, self.cond))
        else {
            return false;
        };
        let ((least, greatest), known) = (extremes(ir.ty(self.left), self.cond), outcomes(self.cond));
        let past = i128::from(known & EQUAL == 0);
        let (low, high) = match (known & LESS != 0, known & GREATER != 0) {
            (true, true) if limit == least => (least + 1, greatest),
            (true, true) => (least, greatest),
            (true, false) => (least, limit - past),
            (false, true) => (limit + past, greatest),
            (false, false) => (limit, limit),
        };
        // Numbers without the top bit are in the same order however they are read.
        let is_plain = |number| (0..=i128::from(i32::MAX)).contains(&number);
        (reads_alike || [low, high, other].into_iter().all(is_plain))
            && wanted.is_true_between(low, high, other)
    }

    /// Whether it holds for each left side from `low` to `high`.
    fn is_true_between(self, low: i128, high: i128, right: i128) -> bool {
        let wanted = outcomes(self.cond);
        wanted & LESS != 0 && high < right || wanted & GREATER != 0 && low > right
    }
}

fn only_edge_to(ir: &Function, block: Block) -> Option<Edge> {
    match *ir.predecessors(block) {
        [only] => Some(only),
        _ => None,
    }
}

/// The branch just before the loop that enters it exactly if `count` is not 0, and its other successor.
pub(super) fn skip(ir: &Function, flow: &Flow, simple: &SimpleLoop, count: Value) -> Option<(Value, usize)> {
    let edge = match ir.successors(simple.entry) {
        [_] => only_edge_to(ir, simple.entry)?,
        _ => ir.predecessors(simple.header)[simple.entry_index],
    };
    let Comparison { left, cond, right } = Comparison::on_edge(ir, edge)?;
    // In a loop of its own, the branch might find the counter in use.
    let is_beside = flow.loops.header(edge.block) == flow.loops.outer(simple.header);
    (is_beside && left == count && cond == Cond::NE && ir.constant_bits(right) == Some(0))
        .then_some((ir.last(edge.block)?, 1 - edge.index as usize))
}
