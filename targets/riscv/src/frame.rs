//! Stack frames.

use patsel::backend::{Configuration, FrameExpander};
use patsel::machine::{
    Block, Code, Frame, FrameRules, JumpTableEntry, Machine, Operand, PhysReg, Roles, UnwindAbi,
};

use crate::convention::Abi;
use crate::rules::reg::*;
use crate::rules::{DESCRIPTION, feature, opcode};

const STACK_POINTER: PhysReg = X2;
const SCRATCH: PhysReg = X31;
const SAVED_INTEGERS: [PhysReg; 12] = [X8, X9, X18, X19, X20, X21, X22, X23, X24, X25, X26, X27];
const SAVED_FLOATS: [PhysReg; 12] = [F8, F9, F18, F19, F20, F21, F22, F23, F24, F25, F26, F27];

pub struct Frames {
    expander: FrameExpander,
    /// How many bits of a saved float register the ABI preserves, and how many it has.
    float_bits: (u32, u32),
    is_position_independent: bool,
    /// What `-ffixed-x5` and its like keep for the user.
    fixed: Vec<PhysReg>,
}

impl Frames {
    pub fn of(configuration: &Configuration) -> Frames {
        let has = |feature| configuration.features.contains(feature);
        let register_bits = if has(feature::HasD) { 64 } else { 32 };
        let fixed =
            DESCRIPTION.numbered_features(configuration.features, "reserve-x").map(|n| PhysReg(X0.0 + n));
        Frames {
            expander: FrameExpander::new(&DESCRIPTION, configuration),
            float_bits: (Abi::of(configuration).map_or(0, |abi| abi.float_bits), register_bits),
            is_position_independent: has(feature::IsPIC) || has(feature::IsMedany),
            fixed: fixed.collect(),
        }
    }
}

impl FrameRules for Frames {
    fn roles(&self) -> Roles {
        let (preserved_bits, register_bits) = self.float_bits;
        let floats = if preserved_bits != 0 { &SAVED_FLOATS[..] } else { &[] };
        let mut roles = Roles::default();
        roles.stack_pointer = Some(STACK_POINTER);
        roles.frame_pointer = Some(X8).filter(|register| !self.fixed.contains(register));
        roles.base_pointer = Some(X9).filter(|register| !self.fixed.contains(register));
        roles.scratch = Some(SCRATCH);
        roles.return_address = Some(X1);
        roles.reserved = [&[X3, X4], &self.fixed[..]].concat();
        roles.callee_saved = [&SAVED_INTEGERS, floats].concat();
        if preserved_bits < register_bits {
            roles.partly_saved = floats.to_vec();
        }
        roles.stack_align = 16;
        let saved = |first: u16| [8, 9].into_iter().chain(18..).map(move |number| first + number);
        let numbers = SAVED_INTEGERS.into_iter().zip(saved(0)).chain(SAVED_FLOATS.into_iter().zip(saved(32)));
        roles.unwinding = Some(UnwindAbi::new(numbers.chain([(X1, 1), (STACK_POINTER, 2)]), 1, [X10, X11]));
        roles.small_frame = 2032;
        roles.jump_table_entry = match self.is_position_independent {
            true => JumpTableEntry::Relative32,
            false => JumpTableEntry::Absolute32,
        };
        roles
    }

    fn prologue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        frame.emit_prologue(machine, out, |align, out| {
            // The stack pointer must be valid at every step, in case a signal comes.
            let log = align.ilog2().into();
            self.expander.emit(opcode::AlignDown, STACK_POINTER, STACK_POINTER, log, SCRATCH, out);
        });
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        let temporary = if to == base { SCRATCH } else { to };
        self.expander.emit(opcode::AddOffset, to, base, offset, temporary, out);
    }

    fn far_jump(&self, to: Block, out: &mut Code) -> bool {
        out.push(opcode::FarJump, &[Operand::Block(to)]);
        true
    }
}
