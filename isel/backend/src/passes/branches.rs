//! A branch on `a && b` or `a || b` as a branch on each, so that neither condition has to leave the flags.

use crate::context::editor::Editor;
use crate::context::flow;
use patsel_core::{Op, Type};
use patsel_ir::{Block, Function, Value};

pub(crate) fn split_conditions(e: &mut Editor) {
    if !e.subtarget.tuning.splits_conditions {
        return;
    }
    let mut pending: Vec<Block> = e.ir.blocks().collect();
    while let Some(block) = pending.pop() {
        pending.extend(
            split(e.ir, block, e.subtarget.tuning.chains_compares)
                .into_iter()
                .flat_map(|second| [second, block]),
        );
    }
}

/// The two conditions that make up `logic`, and the successor that the first can choose by itself.
fn conditions(ir: &Function, logic: Value) -> Option<([Value; 2], usize)> {
    match (ir.op(logic), ir.operands(logic)) {
        (Op::AND, &[a, b]) => Some(([a, b], 1)),
        (Op::OR, &[a, b]) => Some(([a, b], 0)),
        (Op::SELECT, &[a, b, no]) if ir.constant_bits(no) == Some(0) => Some(([a, b], 1)),
        (Op::SELECT, &[a, yes, b]) if ir.constant_bits(yes) == Some(1) => Some(([a, b], 0)),
        _ => None,
    }
}

/// Gives the new block, which tests the second condition.
fn split(ir: &mut Function, block: Block, has_chains: bool) -> Option<Block> {
    let branch = ir.last(block).filter(|&last| ir.op(last) == Op::BR_IF)?;
    let is_own = |ir: &Function, value| ir.block_of(value) == Some(block) && ir.use_count(value) == 1;
    let logic = Some(ir.operand(branch, 0)).filter(|&logic| is_own(ir, logic) && ir.ty(logic) == Type::I1)?;
    let ([first, second], early) = conditions(ir, logic)?;
    // A test of zero needs no compare, and a branch can skip what only the second compare needs.
    let is_link = |compare| {
        ir.op(compare) == Op::ICMP
            && is_own(ir, compare)
            && ir.constant_bits(ir.operand(compare, 1)) != Some(0)
    };
    if has_chains && is_link(first) && is_link(second) && !is_own(ir, ir.operand(second, 0)) {
        return None;
    }

    let rest = flow::add_block(ir, ir.offset(branch));
    let last = ir.last(rest).expect("a new block has a jump");
    ir.move_successors(block, rest);
    flow::make_branch(ir, last, Op::BR_IF, second);
    ir.set_operand(branch, 0, first);
    ir.remove(logic);
    let is_movable = matches!(ir.op(second), Op::ICMP | Op::FCMP) || conditions(ir, second).is_some();
    if is_movable && is_own(ir, second) {
        ir.move_to_start(second, rest);
    }

    // Each branch takes half of what goes the early way.
    let [leaving, staying] = [early, 1 - early].map(|index| ir.successors(rest)[index].weight);
    let half = leaving.div_ceil(2);
    ir.set_weight(rest, early, half);
    for index in 0..2 {
        match index == early {
            true => ir.copy_edge(block, rest, early, half),
            false => ir.add_edge(block, rest, staying.saturating_add(half)),
        }
    }
    Some(rest)
}
