//! An instruction that overwrites an input needs a copy of it, if that is read again. `Retie` rules offer ways round.

use super::effects::are_read;
use super::spans::Spans;
use crate::flow::Flow;
use crate::lists::refill;
use crate::{Code, Function, Inst, Machine, Opcode, Operand, OperandInfo, Reg};

#[derive(Default)]
pub(super) struct Retier {
    spans: Spans,
    /// By register: whether it is a phi, or takes over the register of one.
    is_variable: Vec<bool>,
    offered: Code,
}

/// What an instruction overwrites, best first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Overwritten {
    /// The old value of a variable, whose new value this is likely to be.
    Variable,
    Dead,
    Nothing,
    Live,
}

impl Retier {
    /// The code must be in the order of its blocks' ranks.
    pub fn run(&mut self, machine: &Machine, function: &mut Function, flow: &Flow) {
        let has_reties = |opcode| !machine.tables.info(opcode).reties.is_empty();
        if !machine.has_reties || !function.code.insts.iter().any(|inst| has_reties(inst.opcode)) {
            return;
        }
        self.spans.find(function, flow);
        refill(&mut self.is_variable, function.classes.len(), false);
        for (rank, &block) in flow.graph.order.iter().enumerate() {
            let places = function.places(block);
            for place in places.clone() {
                let inst = function.code.insts[place];
                if !has_reties(inst.opcode) && machine.tie(inst.opcode).is_none() {
                    if inst.opcode == Opcode::PHI
                        && let Operand::Def(result) = function.code.operands(inst)[0]
                    {
                        self.is_variable[result.index()] = true;
                    }
                    continue;
                }
                let info = machine.tables.info(inst.opcode);
                let Some(result) = function.code.operands(inst)[0].defined() else { continue };
                let judge = |code: &Code, inst| match tied_input(machine, code, inst) {
                    None => Overwritten::Nothing,
                    Some(tied) if !self.spans.ends_at(flow, tied, (rank, place)) => Overwritten::Live,
                    Some(tied) if self.is_variable[tied.index()] => Overwritten::Variable,
                    Some(_) => Overwritten::Dead,
                };
                let mut best = judge(&function.code, inst);
                let following = &function.code.insts[place + 1..places.end];
                if best != Overwritten::Variable
                    && !info.reties.is_empty()
                    && !are_read(machine.tables, info.flags_written, following.iter())
                {
                    self.offered.clear();
                    for retie in info.reties {
                        retie(&mut self.offered, machine.features, function.code.operands(inst));
                    }
                    for &other in &self.offered.insts {
                        let (verdict, operands) = (judge(&self.offered, other), self.offered.operands(other));
                        if verdict < best && fit(machine, function, other.opcode, operands) {
                            best = verdict;
                            function.code.insts[place] = function.code.remake(inst, other.opcode, operands);
                        }
                    }
                }
                if best == Overwritten::Variable && result.is_virtual() {
                    self.is_variable[result.index()] = true;
                }
            }
        }
    }
}

fn tied_input(machine: &Machine, code: &Code, inst: Inst) -> Option<Reg> {
    code.operands(inst)[usize::from(machine.tie(inst.opcode)?.place)].used()
}

/// Whether each register is of a class that its place takes.
pub(super) fn fit(machine: &Machine, function: &Function, opcode: Opcode, operands: &[Operand]) -> bool {
    use OperandInfo::{Def, TiedUse, Use};
    operands.iter().zip(machine.tables.info(opcode).operands).all(|(operand, info)| {
        match (operand.reg(), *info) {
            (Some(reg), Use(class)) if let Some(register) = reg.as_physical() => {
                machine.contains(class, register)
            }
            (Some(reg), Def(class) | Use(class) | TiedUse(class, _)) => {
                reg.is_virtual() && machine.is_within(function.classes[reg.index()], class)
            }
            (_, info) => matches!(info, OperandInfo::Imm(_)),
        }
    })
}
