//! Stack frames: a `push` for each saved register, and then room for the rest.

use patsel::backend::FrameExpander;
use patsel::machine::{
    BranchProtection, Code, Frame, FrameRules, JumpTableEntry, Machine, Operand, PhysReg, Roles, UnwindAbi,
};

use crate::rules::opcode::{AddOffset, AlignDown, ENDBR64, POP, PUSH};
use crate::rules::reg::*;

const WORD: u32 = 8;
const FRAME_POINTER: PhysReg = RBP;
const BASE_POINTER: PhysReg = RBX;
const SCRATCH: PhysReg = R11;

pub struct Frames {
    pub expander: FrameExpander,
    pub is_position_independent: bool,
}

/// The bytes that saving the registers takes.
/// The forms of `nop` that the manuals recommend, by length.
const NOPS: &[&[u8]] = &[
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
    b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
];

fn pushed(frame: &Frame) -> i64 {
    frame.saved.len() as i64 * i64::from(WORD)
}

impl FrameRules for Frames {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.stack_pointer = Some(RSP);
        roles.frame_pointer = Some(FRAME_POINTER);
        // It points at its own saved value, with the return address above.
        roles.frame_record = WORD;
        roles.base_pointer = Some(BASE_POINTER);
        roles.scratch = Some(SCRATCH);
        roles.pushed_return_address = WORD;
        roles.red_zone = 128;
        roles.loop_padding = NOPS;
        roles.callee_saved = vec![RBP, R15, R14, R13, R12, RBX];
        roles.branch_protection = Some(BranchProtection {
            call_target: (ENDBR64, &[]),
            jump_target: (ENDBR64, &[]),
            allows_indirect_tail_calls: true,
            signing: None,
        });
        roles.stack_align = 16;
        let numbers = [(RBX, 3), (RBP, 6), (RSP, 7), (R12, 12), (R13, 13), (R14, 14), (R15, 15)];
        roles.unwinding = Some(UnwindAbi::new(numbers, 16, [RAX, RDX]));
        roles.small_frame = 1 << 30;
        roles.jump_table_entry = match self.is_position_independent {
            true => JumpTableEntry::Relative32,
            false => JumpTableEntry::Absolute64,
        };
        roles
    }

    fn prologue(&self, _: &Machine, frame: &Frame, out: &mut Code) {
        for &(register, _) in &frame.saved {
            out.push(PUSH, &[Operand::write(RSP), Operand::read(RSP), Operand::read(register)]);
            if register == FRAME_POINTER && frame.frame_pointer.is_some() {
                self.add_offset(FRAME_POINTER, RSP, 0, out);
            }
        }
        self.add_offset(RSP, RSP, pushed(frame) - frame.size as i64, out);
        if let Some(align) = frame.realign {
            self.expander.emit(AlignDown, RSP, RSP, align.ilog2().into(), SCRATCH, out);
        }
        if frame.has_base_pointer {
            self.add_offset(BASE_POINTER, RSP, 0, out);
        }
    }

    fn epilogue(&self, _: &Machine, frame: &Frame, out: &mut Code) {
        let exit = out.insts.pop();
        match frame.stack_pointer_moves {
            true => self.add_offset(RSP, FRAME_POINTER, i64::from(WORD) - pushed(frame), out),
            false => self.add_offset(RSP, RSP, frame.size as i64 - pushed(frame), out),
        }
        for &(register, _) in frame.saved.iter().rev() {
            out.push(POP, &[Operand::write(RSP), Operand::write(register), Operand::read(RSP)]);
        }
        out.insts.extend(exit);
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        if offset != 0 || base != to {
            self.expander.emit(AddOffset, to, base, offset, if to == base { SCRATCH } else { to }, out);
        }
    }
}
