//! An instruction that overwrites an input needs a copy of it, if that is read again. `Retie` rules offer ways round.

use super::effects::are_read;
use crate::flow::Flow;
use crate::lists::refill;
use crate::{Code, Function, Inst, Machine, Opcode, Operand, OperandInfo, Reg};

#[derive(Default)]
pub(super) struct Retier {
    values: Vec<Value>,
    offered: Code,
}

#[derive(Clone, Copy, Default)]
struct Value {
    /// The rank of the block that defines it.
    block: u32,
    /// The last place that reads it. A phi does so where its predecessor ends.
    last_read: u32,
    /// Whether it is a phi, or takes over the register of one.
    is_variable: bool,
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
        let is_concerned =
            |opcode| !machine.tables.info(opcode).reties.is_empty() || machine.tie(opcode).is_some();
        if !machine.has_reties || !function.code.insts.iter().any(|inst| is_concerned(inst.opcode)) {
            return;
        }
        self.find_lives(function, flow);
        for (rank, &block) in flow.graph.order.iter().enumerate() {
            let places = function.places(block);
            for place in places.clone() {
                let inst = function.code.insts[place];
                if !is_concerned(inst.opcode) {
                    continue;
                }
                let info = machine.tables.info(inst.opcode);
                let Some(result) = function.code.operands(inst)[0].defined() else { continue };
                let judge = |values: &[Value], code: &Code, inst| {
                    overwritten(values, flow, (rank, place), tied_input(machine, code, inst))
                };
                let mut best = judge(&self.values, &function.code, inst);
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
                        let (verdict, operands) =
                            (judge(&self.values, &self.offered, other), self.offered.operands(other));
                        if verdict < best && fit(machine, function, other.opcode, operands) {
                            best = verdict;
                            function.code.insts[place] = function.code.remake(inst, other.opcode, operands);
                        }
                    }
                }
                if best == Overwritten::Variable && result.is_virtual() {
                    self.values[result.index()].is_variable = true;
                }
            }
        }
    }

    fn find_lives(&mut self, function: &Function, flow: &Flow) {
        refill(&mut self.values, function.classes.len(), Value::default());
        let values = &mut self.values[..];
        for (rank, &block) in (0..).zip(&flow.graph.order) {
            for place in function.places(block) {
                let inst = function.code.insts[place];
                let (is_phi, mut reader) = (inst.opcode == Opcode::PHI, place as u32);
                for operand in function.code.operands(inst) {
                    // A physical register's number is past the table's end.
                    if let Some(value) = operand.used().and_then(|reg| values.get_mut(reg.index())) {
                        value.last_read = value.last_read.max(reader);
                    } else if let Some(value) = operand.defined().and_then(|reg| values.get_mut(reg.index()))
                    {
                        (value.block, value.is_variable) = (rank, is_phi);
                    } else if is_phi && let Operand::Block(source) = *operand {
                        reader = function.places(source).end as u32;
                    }
                }
            }
        }
    }
}

fn tied_input(machine: &Machine, code: &Code, inst: Inst) -> Option<Reg> {
    code.operands(inst)[usize::from(machine.tie(inst.opcode)?.place)].used()
}

/// A read on another path is taken for a later one, which at worst costs a copy.
fn overwritten(
    values: &[Value],
    flow: &Flow,
    (rank, place): (usize, usize),
    tied: Option<Reg>,
) -> Overwritten {
    let Some(tied) = tied else { return Overwritten::Nothing };
    let is_dead = |value: &&Value| {
        value.last_read as usize == place
            && flow.loops.header(rank).is_none_or(|header| flow.loops.contains(header, value.block as usize))
    };
    match values.get(tied.index()).filter(is_dead) {
        Some(value) if value.is_variable => Overwritten::Variable,
        Some(_) => Overwritten::Dead,
        None => Overwritten::Live,
    }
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
