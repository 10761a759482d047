//! Lets a target's frames be built by its rules.

use crate::Configuration;
use crate::select::Description;
use patsel_machine::{Code, Function, Opcode, Operand, OperandInfo, PhysReg, Reg};
use patsel_select::{Subtarget, expand_pseudos};
use smallvec::SmallVec;

/// Applies `Expand` rules once registers are allocated, so that the arithmetic of a target's
/// [`FrameRules`](patsel_machine::FrameRules) is checked and proved. `frames.pat` has the usual pseudos.
pub struct FrameExpander {
    description: &'static Description,
    subtarget: Subtarget,
}

impl FrameExpander {
    /// For the configuration that [`Target::frame`](crate::Target::frame) is given.
    pub fn new(description: &'static Description, configuration: &Configuration) -> FrameExpander {
        let subtarget = Subtarget::without_plan(description.target, configuration.features, |_| true);
        FrameExpander {
            description,
            subtarget: subtarget.expect("a target is asked only for frames that it has a mode for"),
        }
    }

    /// Appends what the rules make of a pseudo that computes `to` from `from` and a number.
    /// Every result but the last goes to `temporary`, which may be `to`.
    ///
    /// # Panics
    ///
    /// If the rules need more than that: a second temporary, a copy, or an input that `temporary` has overwritten.
    pub fn emit(
        &self,
        pseudo: Opcode,
        to: PhysReg,
        from: PhysReg,
        number: i64,
        temporary: PhysReg,
        out: &mut Code,
    ) {
        self.expand(pseudo, to, &[Operand::read(from), Operand::Imm(number)], temporary, out);
    }

    /// The same, for a pseudo with one output and any inputs, such as the branches of `loops.pat`.
    ///
    /// # Panics
    ///
    /// As [`FrameExpander::emit`] does.
    pub fn expand(
        &self,
        pseudo: Opcode,
        to: PhysReg,
        inputs: &[Operand],
        temporary: PhysReg,
        out: &mut Code,
    ) {
        let tables = self.description.tables;
        let name = tables.info(pseudo).name;
        let [OperandInfo::Def(class), ..] = *tables.info(pseudo).operands else {
            panic!("`{name}` must have an output")
        };
        let mut function = Function::default();
        let (block, result) = (function.new_block(), function.new_reg(class));
        function.code.push_results(pseudo, result.index()..result.index() + 1, inputs);
        function.set_block(block, 0);
        expand_pseudos(self.description.expand, &self.subtarget, &mut function, &mut |_| {})
            .unwrap_or_else(|pseudo| panic!("no rule expands `{pseudo}`"));

        let place = |reg: Reg| reg.as_physical().unwrap_or(if reg == result { to } else { temporary });
        let mut in_temporary = Reg::from(temporary);
        for &inst in function.insts(block) {
            let operands = function.code.operands(inst);
            let written = operands.iter().find_map(|operand| operand.defined());
            if let (Opcode::COPY, &[_, Operand::Use(read)]) = (inst.opcode, operands)
                && read == in_temporary
                && written.map(place) == Some(temporary)
            {
                continue;
            }
            let is_readable = |(operand, info): (&Operand, &OperandInfo)| {
                operand.used().is_none_or(|read| {
                    let is_tied = matches!(info, OperandInfo::TiedUse(..));
                    (place(read) != temporary || read == in_temporary)
                        && (!is_tied || written.map(place) == Some(place(read)))
                })
            };
            let fits = tables
                .instructions
                .get(inst.opcode.index())
                .is_some_and(|info| operands.iter().zip(info.operands).all(is_readable));
            assert!(fits, "the expansion of `{name}` needs a copy or another register");
            in_temporary = written.filter(|&written| place(written) == temporary).unwrap_or(in_temporary);
            let placed = operands.iter().map(|&operand| match operand {
                Operand::Def(reg) => Operand::write(place(reg)),
                Operand::Use(reg) => Operand::read(place(reg)),
                other => other,
            });
            out.push(inst.opcode, &placed.collect::<SmallVec<[Operand; 4]>>());
        }
    }
}
