//! Checks that a function is well formed, at any stage.

mod exceptions;
mod intrinsics;
mod types;
mod wide;

use crate::analysis::Flow;
use crate::{Block, Function, Result, Value, host};
use patsel_core::{Op, Type};

/// Checks terminators, phis, types and dominance, with buffers that it keeps.
///
/// As in LLVM, a value in a block that the entry does not reach may use any value, even itself.
#[derive(Default)]
pub struct Verifier {
    /// By value: whether the walk has passed it.
    passed: Vec<bool>,
    operand_types: Vec<Type>,
    /// Whether each instruction has been through [`Verifier::check_types`] already.
    knows_types: bool,
}

type Namer<'a> = &'a dyn Fn(Value) -> String;

impl Verifier {
    pub fn check(&mut self, function: &Function) -> Result<()> {
        self.check_named(function, &|value| format!("{value:?}"))
    }

    /// One that leaves types to its caller, who calls [`Verifier::check_types`] on each instruction as it is made.
    pub fn incremental() -> Verifier {
        Verifier { knows_types: true, ..Verifier::default() }
    }

    /// Checks the types and flags of one instruction.
    pub fn check_types(&mut self, function: &Function, value: Value) -> Result<()> {
        types::check(function, value, &mut self.operand_types)
    }

    /// As [`Verifier::check`], with `name` to say what messages call a value.
    pub fn check_named(&mut self, function: &Function, name: Namer) -> Result<()> {
        let flow = &function.flow();
        self.passed.clear();
        self.passed.resize(function.value_count(), false);
        if let Some(branch) =
            function.predecessors(Block::ENTRY).first().and_then(|edge| function.last(edge.block))
        {
            return Err(function.error(branch, "nothing may branch to the entry block"));
        }
        function.blocks().try_for_each(|block| self.check_block(function, flow, block, name))
    }

    fn check_block(&mut self, function: &Function, flow: &Flow, block: Block, name: Namer) -> Result<()> {
        let is_reachable = flow.order.is_reachable(block);
        let Some(last) = function.last(block) else {
            return if is_reachable {
                Err(crate::Error::new(0, format!("{block:?} is empty")))
            } else {
                Ok(())
            };
        };
        let mut is_among_phis = true;
        for value in function.instructions(block) {
            let op = function.op(value);
            is_among_phis &= op == host::PHI;
            if host::is_terminator(op) != (value == last) {
                return Err(function.error(value, "a block must have one terminator, at its end"));
            }
            if !self.knows_types {
                self.check_types(function, value)?;
            }
            if op == host::PHI {
                if !is_among_phis {
                    return Err(function
                        .error(value, format!("the phi {} is not at the start of its block", name(value))));
                }
                check_phi(function, flow, block, value, name)?;
            } else if is_reachable {
                let is_late = |&&operand: &&Value| match function.block_of(operand) {
                    Some(own) if own == block => !self.passed[operand.index()],
                    _ => !reaches_end_of(function, flow, operand, block),
                };
                if let Some(&late) = function.operands(value).iter().find(is_late) {
                    return Err(undefined(function, value, late, name));
                }
            }
            match op {
                host::INVOKE => exceptions::check_invoke(function, flow, block, value, name)?,
                host::LANDING_PAD => exceptions::check_landing_pad(function, block, value)?,
                _ => {}
            }
            self.passed[value.index()] = true;
        }
        check_successors(function, block, last)
    }
}

fn check_phi(function: &Function, flow: &Flow, block: Block, phi: Value, name: Namer) -> Result<()> {
    if function.operands(phi).len() != function.predecessors(block).len() || block == Block::ENTRY {
        return Err(
            function.error(phi, format!("the phi {} needs one value for each predecessor", name(phi)))
        );
    }
    for (&operand, edge) in function.operands(phi).iter().zip(function.predecessors(block)) {
        if flow.order.is_reachable(edge.block) && !reaches_end_of(function, flow, operand, edge.block) {
            return Err(undefined(function, phi, operand, name));
        }
    }
    Ok(())
}

fn reaches_end_of(function: &Function, flow: &Flow, value: Value, block: Block) -> bool {
    match function.block_of(value) {
        Some(own) => flow.dominators.dominates(own, block),
        None => host::is_leaf(function.op(value)),
    }
}

fn undefined(function: &Function, user: Value, operand: Value, name: Namer) -> crate::Error {
    function.error(user, format!("{} is used where its definition may not have run", name(operand)))
}

fn check_successors(function: &Function, block: Block, terminator: Value) -> Result<()> {
    let count = function.successors(block).len();
    let fits = match function.op(terminator) {
        Op::BR => count == 1,
        Op::BR_IF | host::INVOKE => count == 2,
        Op::BR_INDIRECT => true,
        host::SWITCH => {
            let cases = function.cases(terminator);
            if let Some(pair) = cases.windows(2).find(|pair| pair[0].value >= pair[1].value) {
                return Err(
                    function.error(terminator, format!("this `switch` has the case {} twice", pair[0].value))
                );
            }
            count > 0 && cases.iter().all(|case| (case.successor as usize) < count)
        }
        _ => count == 0,
    };
    if fits {
        Ok(())
    } else {
        Err(function.error(terminator, format!("this terminator cannot have {count} successors")))
    }
}
