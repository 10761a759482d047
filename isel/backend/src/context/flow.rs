//! The shape of the control flow.

use patsel_core::{Op, Type};
use patsel_ir::{Block, Function, Value};
use patsel_rewrite::Operation;

/// Turns each branch that can go only one way into a jump, and empties the blocks that nothing reaches.
pub(crate) fn fold_branches(function: &mut Function) {
    for block in function.blocks() {
        let Some(branch) = function.last(block).filter(|&last| function.op(last) == Op::BR_IF) else {
            continue;
        };
        let edges = function.successors(block);
        let untaken = match function.constant_bits(function.operand(branch, 0)) {
            Some(condition) => condition as usize,
            None if edges[0].block == edges[1].block => 1,
            None => continue,
        };
        function.remove_edge(block, untaken);
        make_jump(function, branch);
    }
    function.clear_unreachable_blocks();
}

pub(crate) fn make_jump(function: &mut Function, terminator: Value) {
    function.truncate_operands(terminator, 0);
    function.set_operation(terminator, Operation::new(Op::BR, Type::VOID));
}

/// A new block that ends in a jump, but has no edges yet.
pub(crate) fn add_block(function: &mut Function, offset: u32) -> Block {
    let block = function.add_block();
    function.append(block, Operation::new(Op::BR, Type::VOID), &[], offset);
    block
}

/// Makes a jump into a branch of kind `op` on `operand`. The caller adds the edges.
pub(crate) fn make_branch(function: &mut Function, jump: Value, op: Op, operand: Value) {
    function.set_operation(jump, Operation::new(op, Type::VOID));
    function.set_operands(jump, &[operand]);
}

/// Puts a loop of one empty block before an instruction, and gives its jump. The caller makes that a branch, which
/// leaves the loop if it is taken. The block's phis take their first operand from before the loop.
pub(crate) fn add_loop_before(function: &mut Function, instruction: Value) -> Value {
    let (before, offset) =
        (function.block_of(instruction).expect("it is in a block"), function.offset(instruction));
    let (after, body) = (function.split_block(instruction), function.add_block());
    let [_, jump] =
        [before, body].map(|block| function.append(block, Operation::new(Op::BR, Type::VOID), &[], offset));
    function.add_edge(before, body, 0);
    function.add_edge(body, after, 0);
    function.add_edge(body, body, 0);
    jump
}
