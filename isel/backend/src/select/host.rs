//! How the selector sees a function of the bundled IR.
//!
//! The function is legal, and has no dead phis and no edges from unreachable blocks. Each of its blocks fills the
//! machine's block with the same number.

use super::RuleContext;
use crate::Pass;
use crate::boundary;
use crate::trace::Trial;
use patsel_core::Op;
use patsel_ir::{Edge, Function, Value, host};
use patsel_machine::{self as machine, Block, Opcode, Operand, PhysReg, Slot, Symbol};
use patsel_rewrite::RuleInfo;
use patsel_select::{FixedOperand, Host, Selection};
use smallvec::SmallVec;

type Selector<'a, 'b> = patsel_select::Selector<'a, RuleContext<'b>, Function, machine::Function>;

#[inline]
fn to_machine(block: patsel_ir::Block) -> Block {
    Block(block.index() as u32)
}

#[inline]
fn to_ir(block: Block) -> patsel_ir::Block {
    patsel_ir::Block::from_index(block.index())
}

impl<'b> Host<Function, machine::Function> for RuleContext<'b> {
    #[inline]
    fn value_index(&self, value: Value) -> usize {
        value.index()
    }

    #[inline]
    fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        self.ir.operands(value).iter().copied()
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.flow.into_iter().flat_map(|flow| flow.order.blocks()).map(|&block| to_machine(block))
    }

    #[inline]
    fn terminator(&self, block: Block) -> Value {
        self.ir.last(to_ir(block)).expect("a reachable block has a terminator")
    }

    #[inline]
    fn previous(&self, instruction: Value) -> Option<Value> {
        self.ir.previous(instruction).filter(|&value| self.ir.op(value) != host::PHI)
    }

    #[inline]
    fn block_of(&self, instruction: Value) -> Option<Block> {
        self.ir.block_of(instruction).map(to_machine)
    }

    #[inline]
    fn has_effect(&self, instruction: Value) -> bool {
        self.ir.has_effect(instruction)
    }

    #[inline]
    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.ir.successors(to_ir(block)).iter().map(|edge| to_machine(edge.block))
    }

    #[inline]
    fn parameters(&self, block: Block) -> impl Iterator<Item = Value> {
        self.ir.phis(to_ir(block))
    }

    #[inline]
    fn arguments(&self, block: Block, successor: usize) -> impl Iterator<Item = Value> {
        let edge = self.ir.successors(to_ir(block))[successor];
        self.ir.phis(edge.block).map(move |phi| self.ir.operand(phi, edge.index as usize))
    }

    fn incoming(&self) -> impl Iterator<Item = (Value, PhysReg)> {
        let arguments = self.ir.arguments().iter();
        arguments.filter_map(|&argument| Some((argument, *self.boundary.registers(argument).first()?)))
    }

    fn fixed_operands(&self, transfer: Value) -> impl Iterator<Item = FixedOperand<Value>> {
        let (operands, registers) = (self.ir.operands(transfer), self.boundary.registers(transfer));
        let passed = operands[operands.len() - registers.len()..].iter().zip(registers);
        let results: SmallVec<[Value; 4]> =
            self.ir.users(transfer).filter(|&user| self.ir.op(user) == boundary::RESULT).collect();
        let invoke = self.ir.users(transfer).find(|&user| self.ir.op(user) == host::INVOKE);
        let action = invoke.map(|invoke| self.ir.numbers(invoke)[0] as u32);
        let table = (self.ir.op(transfer) == Op::BR_INDIRECT).then(|| self.boundary.jump_table(transfer));
        (passed.map(|(&value, &register)| FixedOperand::Use(value, register)))
            .chain(
                results
                    .into_iter()
                    .rev()
                    .map(|result| FixedOperand::Def(result, self.boundary.registers(result)[0])),
            )
            .chain(table.flatten().map(FixedOperand::JumpTable))
            .chain(action.map(|action| FixedOperand::Note(Operand::Landing { action, pad: None })))
    }

    #[inline]
    fn loop_header(&self, block: Block) -> Option<Block> {
        self.flow?.loops.header(to_ir(block)).map(to_machine)
    }

    fn loop_depth(&self, block: Block) -> u32 {
        self.flow.map_or(0, |flow| flow.loops.depth(to_ir(block)))
    }

    #[inline(always)]
    fn is_volatile(&self, instruction: Value) -> bool {
        !host::is_arithmetic(self.ir.op(instruction)) && self.ir.access(instruction).volatile
    }

    #[inline]
    fn position(&self, instruction: Value) -> u32 {
        self.ir.offset(instruction)
    }

    fn symbol(&mut self, value: Value, code: &mut machine::Function) -> Option<(Symbol, i64)> {
        self.ir.address(value).map(|address| (self.boundary.symbol(address.base, code), address.offset))
    }

    fn frame_slot(&mut self, value: Value, code: &mut machine::Function) -> Option<Slot> {
        self.boundary.fixed_slot(value).or_else(|| {
            let room = self.ir.slot(value);
            let slot =
                code.new_slot(room.size, 1u32.checked_shl(room.align.log2().into()).unwrap_or(1 << 31));
            code.slots[slot.index()].rank = self.boundary.slot_ranks.get(&value).copied().unwrap_or(0);
            Some(slot)
        })
    }

    fn select_by_hand(selector: &mut Selector<'_, 'b>, value: Value) -> bool {
        let op = selector.host.ir.op(value);
        let reserved = || selector.host.boundary.registers(value)[0].into();
        let (to, from) = match op {
            boundary::READ_REGISTER => {
                let from = reserved();
                (selector.result(value), from)
            }
            boundary::OPAQUE_COPY => {
                let from = selector.register(selector.host.ir.operand(value, 0));
                (selector.result(value), from)
            }
            boundary::PASS_THROUGH => {
                let (register, from) =
                    (selector.host.boundary.registers(value)[0], selector.host.ir.operand(value, 0));
                let from = Operand::FixedUse(selector.register(from), register);
                let to = Operand::FixedDef(selector.result(value), register);
                selector.emitter.function.code.push(Opcode::ARGUMENTS, &[to, from]);
                return true;
            }
            host::INVOKE => {
                let ir = &*selector.host.ir;
                let edges = ir.successors(ir.block_of(value).expect("a terminator is in a block"));
                for (opcode, edge) in [(Opcode::UNWIND, edges[1]), (Opcode::JUMP, edges[0])] {
                    selector.emitter.function.code.push(opcode, &[Operand::Block(to_machine(edge.block))]);
                }
                return true;
            }
            boundary::WRITE_REGISTER => (reserved(), selector.register(selector.host.ir.operand(value, 0))),
            boundary::ASSEMBLY => {
                select_assembly(selector, value);
                return true;
            }
            boundary::BARRIER => {
                selector.emitter.function.needs.ordered_accesses = true;
                return true;
            }
            _ => return matches!(op, host::UNREACHABLE | boundary::RESULT),
        };
        selector.emitter.copy(Operand::Def(to), Operand::Use(from));
        true
    }

    /// Makes the phis. [`complete_blocks`] fills them in, once the predecessors are selected too.
    #[inline]
    fn start_block(selector: &mut Selector<'_, 'b>, block: Block) {
        for place in 0..selector.parameters(block).len() {
            let reg = selector.parameters(block)[place];
            let code = &mut selector.emitter.function.code;
            code.push(Opcode::PHI, &[Operand::Def(reg)]);
            let phi = code.insts.len() - 1;
            for edge in selector.host.ir.predecessors(to_ir(block)) {
                code.append_operand(phi, Operand::Block(to_machine(edge.block)));
                code.append_operand(phi, Operand::Use(reg));
            }
        }
    }

    fn lowered(&mut self, old: Value, new: Value) {
        self.ir.replace(old, new);
    }

    #[inline]
    fn trying(selector: &mut Selector<'_, 'b>, value: Value) {
        if selector.host.wants_trials {
            record_trial(selector, value);
        }
    }

    #[inline]
    fn fired(&mut self, rule: &RuleInfo, value: Option<Value>) {
        if let Some(value) = value.filter(|_| self.is_listening) {
            self.record_firing(rule, value);
        }
    }
}

impl RuleContext<'_> {
    #[cold]
    fn record_firing(&mut self, rule: &RuleInfo, value: Value) {
        let user = self.ir.users(value).next().filter(|_| self.ir.block_of(value).is_none());
        self.tracer.fired(rule, Some(value), self.ir.offset(user.unwrap_or(value)));
    }
}

#[cold]
fn select_assembly(selector: &mut Selector, value: Value) {
    let number = selector.host.ir.numbers(value)[0];
    let fixed: Vec<_> = selector.host.fixed_operands(value).collect();
    let mut unwanted = selector.emitter.function.assemblies[number as usize].written.clone();
    let (mut results, mut inputs) = (Vec::new(), Vec::new());
    for operand in fixed {
        match operand {
            FixedOperand::Use(value, register) => {
                inputs.push(Operand::FixedUse(selector.register(value), register))
            }
            FixedOperand::Def(value, register) if selector.is_read(value) => {
                unwanted.retain(|&other| other != register);
                results.push(Operand::FixedDef(selector.result(value), register));
            }
            _ => {}
        }
    }
    let clobbers = unwanted.into_iter().map(|register| Operand::FixedDef(register.into(), register));
    let operands: Vec<_> = clobbers.chain(results).chain(inputs).chain([Operand::Imm(number)]).collect();
    selector.emitter.function.code.push(Opcode::ASSEMBLY, &operands);
}

#[cold]
fn record_trial(selector: &mut Selector, value: Value) {
    let mut unfoldable = selector.host.ir.cone(value);
    unfoldable.retain(|&below| !selector.may_fold(below));
    let (place, RuleContext { ir, tracer, is_uniform, .. }) = (selector.root(), &mut *selector.host);
    let is_uniform = &|at| ir.op(at) == Op::CONSTANT || is_uniform(at);
    tracer.trying(ir, Trial { pass: Pass::Select, value, place, unfoldable: &unfoldable, is_uniform });
}

/// Gives each phi of the selected `code` its inputs, and each conditional branch its probability.
pub(crate) fn complete_blocks(ir: &Function, selection: &Selection, code: &mut machine::Function) {
    for &block in ir.flow().order.blocks() {
        let mut arguments = selection.arguments(to_machine(block)).iter();
        for edge in ir.successors(block) {
            let successor = to_machine(edge.block);
            let phis = code.places(successor).take(selection.parameters(successor).len());
            for (phi, &argument) in phis.zip(&mut arguments) {
                code.code.operands_mut(code.code.insts[phi])[2 + 2 * edge.index as usize] =
                    Operand::Use(argument);
            }
        }
        if let &[Edge { weight: taken, .. }, Edge { weight: other, .. }] = ir.successors(block)
            && (taken, other) != (0, 0)
            && ir.last(block).is_some_and(|branch| ir.op(branch) == Op::BR_IF)
        {
            code.blocks[block.index()].taken_probability = Some(taken as f32 / (taken as f32 + other as f32));
        }
    }
}
