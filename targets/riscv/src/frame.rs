//! Stack frames.

use patsel::backend::Configuration;
use patsel::machine::{Block, Code, Frame, FrameRules, JumpTableEntry, Machine, Operand, PhysReg, Roles};

use crate::convention::Abi;
use crate::rules::reg::*;
use crate::rules::{feature, opcode};

const STACK_POINTER: PhysReg = X2;
const SCRATCH: PhysReg = X31;
const SAVED_INTEGERS: [PhysReg; 12] = [X8, X9, X18, X19, X20, X21, X22, X23, X24, X25, X26, X27];
const SAVED_FLOATS: [PhysReg; 12] = [F8, F9, F18, F19, F20, F21, F22, F23, F24, F25, F26, F27];

pub struct Frames {
    saves_floats: bool,
    is_position_independent: bool,
}

impl Frames {
    pub fn of(configuration: &Configuration) -> Frames {
        // An ABI that preserves only the low half of a double register is taken to preserve none of it.
        let float_bits = if configuration.features.contains(feature::HasD) { 64 } else { 32 };
        Frames {
            saves_floats: Abi::of(configuration).is_ok_and(|abi| abi.float_bits == float_bits),
            is_position_independent: configuration.features.contains(feature::IsPIC),
        }
    }
}

impl FrameRules for Frames {
    fn roles(&self) -> Roles {
        let floats = if self.saves_floats { &SAVED_FLOATS[..] } else { &[] };
        let mut roles = Roles::default();
        roles.stack_pointer = Some(STACK_POINTER);
        roles.frame_pointer = Some(X8);
        roles.base_pointer = Some(X9);
        roles.scratch = Some(SCRATCH);
        roles.return_address = Some(X1);
        roles.reserved = vec![X3, X4];
        roles.callee_saved = [&SAVED_INTEGERS, floats].concat();
        roles.stack_align = 16;
        roles.small_frame = 2032;
        roles.jump_table_entry = match self.is_position_independent {
            true => JumpTableEntry::Relative32,
            false => JumpTableEntry::Absolute32,
        };
        roles
    }

    fn prologue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        frame.emit_prologue(machine, out, |align, out| {
            let (write, read) = (Operand::write(STACK_POINTER), Operand::read(STACK_POINTER));
            if align <= 2048 {
                out.push(opcode::ANDI, &[write, read, Operand::Imm(-i64::from(align))]);
            } else {
                // The stack pointer must be valid at every step, in case a signal comes.
                let shift = Operand::Imm(align.ilog2().into());
                out.push(opcode::SRLI, &[Operand::write(SCRATCH), read, shift]);
                out.push(opcode::SLLI, &[write, Operand::read(SCRATCH), shift]);
            }
        });
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        if (-2048..2048).contains(&offset) {
            return out.push(opcode::ADDI, &[Operand::write(to), Operand::read(base), Operand::Imm(offset)]);
        }
        let temporary = if to == base { SCRATCH } else { to };
        out.push(opcode::LongLI, &[Operand::write(temporary), Operand::Imm(offset)]);
        out.push(opcode::ADD, &[Operand::write(to), Operand::read(base), Operand::read(temporary)]);
    }

    fn far_jump(&self, to: Block, out: &mut Code) -> bool {
        out.push(opcode::FarJump, &[Operand::Block(to)]);
        true
    }
}
