//! Stack frames: `push`, `vpush`, and then room for the rest.

use patsel::backend::FrameExpander;
use patsel::machine::{
    Code, Frame, FrameRules, Function, Inst, JumpTableEntry, Machine, Opcode, Operand, PhysReg, Roles,
    UnwindAbi, UnwindFormat,
};

use crate::rules::opcode::*;
use crate::rules::reg::*;
use crate::{it_blocks, loops};

const FRAME_POINTER: PhysReg = R11;
const BASE_POINTER: PhysReg = R6;
const SAVED_WORDS: [PhysReg; 8] = [R11, R10, R9, R8, R7, R6, R5, R4];
const SAVED_DOUBLES: [PhysReg; 8] = [D15, D14, D13, D12, D11, D10, D9, D8];

// By the length of the list, from one.
const PUSH: [Opcode; 9] = [PUSH1, PUSH2, PUSH3, PUSH4, PUSH5, PUSH6, PUSH7, PUSH8, PUSH9];
const POP: [Opcode; 9] = [POP1, POP2, POP3, POP4, POP5, POP6, POP7, POP8, POP9];
const POP_RET: [Opcode; 9] =
    [POP_RET1, POP_RET2, POP_RET3, POP_RET4, POP_RET5, POP_RET6, POP_RET7, POP_RET8, POP_RET9];
const VPUSH: [Opcode; 8] = [VPUSH1, VPUSH2, VPUSH3, VPUSH4, VPUSH5, VPUSH6, VPUSH7, VPUSH8];
const VPOP: [Opcode; 8] = [VPOP1, VPOP2, VPOP3, VPOP4, VPOP5, VPOP6, VPOP7, VPOP8];

pub struct Frames {
    pub expander: FrameExpander,
    pub is_position_independent: bool,
    pub reserves_r9: bool,
    pub is_thumb: bool,
    pub unwind_format: UnwindFormat,
}

/// The saved registers of a frame, each kind in rising order.
struct Saved {
    words: Vec<PhysReg>,
    doubles: Vec<PhysReg>,
    /// From the incoming stack pointer down to the last of them.
    depth: i64,
}

impl Saved {
    fn of(frame: &Frame) -> Saved {
        let registers = frame.saved.iter().rev().map(|(register, _)| *register);
        let (doubles, words) = registers.partition(|register| SAVED_DOUBLES.contains(register));
        let depth = frame.saved.last().map_or(frame.variadic_save.into(), |(_, offset)| -i64::from(*offset));
        Saved { words, doubles, depth }
    }
}

fn unwinding(format: UnwindFormat) -> UnwindAbi {
    let words = [R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, SP, LR].into_iter().zip(0..);
    let doubles = [D8, D9, D10, D11, D12, D13, D14, D15].into_iter().zip(264..);
    let mut abi = UnwindAbi::new(words.chain(doubles), 14, [R0, R1]);
    abi.format = format;
    abi
}

fn push(opcodes: &[Opcode], registers: &[PhysReg], out: &mut Code) {
    if let Some(last) = registers.len().checked_sub(1) {
        let list = registers.iter().map(|register| Operand::read(*register));
        out.push(
            opcodes[last],
            &[Operand::write(SP), Operand::read(SP)].into_iter().chain(list).collect::<Vec<_>>(),
        );
    }
}

fn pop(opcodes: &[Opcode], registers: &[PhysReg], out: &mut Code) {
    if let Some(last) = registers.len().checked_sub(1) {
        let written = [SP].iter().chain(registers).map(|register| Operand::write(*register));
        out.push(opcodes[last], &written.chain([Operand::read(SP)]).collect::<Vec<_>>());
    }
}

fn copy(to: PhysReg, from: PhysReg, out: &mut Code) {
    out.push(MOVr, &[Operand::write(to), Operand::read(from)]);
}

impl FrameRules for Frames {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.stack_pointer = Some(SP);
        roles.frame_pointer = Some(FRAME_POINTER);
        // It points at its own saved value, with the link register above.
        roles.frame_record = 8;
        roles.base_pointer = Some(BASE_POINTER);
        roles.scratch = Some(R12);
        roles.return_address = Some(LR);
        roles.loop_counter = Some(LR);
        roles.callee_saved = [SAVED_WORDS, SAVED_DOUBLES].concat();
        roles.reserved.extend(self.reserves_r9.then_some(R9));
        roles.stack_align = 8;
        roles.unwinding = Some(unwinding(self.unwind_format));
        roles.small_frame = 4088;
        // Nearly all of Thumb's tables lie in the code, and those start as tables of addresses.
        roles.jump_table_entry = match self.is_position_independent && !self.is_thumb {
            true => JumpTableEntry::Relative32,
            false => JumpTableEntry::Absolute32,
        };
        roles
    }

    /// Saving the link register is free and lets `pop` return, and `vpush` takes only neighbours.
    fn adjust_saved(&self, saved: &mut Vec<PhysReg>) {
        if saved.first().is_some_and(|first| SAVED_WORDS.contains(first)) {
            saved.insert(0, LR);
        }
        if let Some(highest) = SAVED_DOUBLES.iter().position(|double| saved.contains(double)) {
            saved.retain(|register| !SAVED_DOUBLES.contains(register));
            saved.extend(&SAVED_DOUBLES[highest..]);
        }
    }

    fn prologue(&self, _: &Machine, frame: &Frame, out: &mut Code) {
        let saved = Saved::of(frame);
        self.add_offset(SP, SP, -i64::from(frame.variadic_save), out);
        push(&PUSH, &saved.words, out);
        push(&VPUSH, &saved.doubles, out);
        if let Some(offset) = frame.frame_pointer {
            self.add_offset(FRAME_POINTER, SP, saved.depth + i64::from(offset), out);
        }
        self.add_offset(SP, SP, saved.depth - frame.size as i64, out);
        if let Some(align) = frame.realign {
            // Thumb cannot clear bits of the stack pointer itself. The frame record keeps the link register meanwhile.
            copy(LR, SP, out);
            self.expander.emit(AlignDown, LR, LR, align.ilog2().into(), LR, out);
            copy(SP, LR, out);
            out.push(LDRi, &[Operand::write(LR), Operand::read(FRAME_POINTER), Operand::Imm(4)]);
        }
        if frame.has_base_pointer {
            self.add_offset(BASE_POINTER, SP, 0, out);
        }
    }

    fn epilogue(&self, _: &Machine, frame: &Frame, out: &mut Code) {
        let saved = Saved::of(frame);
        let exit = out.insts.pop();
        match frame.frame_pointer.filter(|_| frame.stack_pointer_moves) {
            Some(offset) if saved.depth + i64::from(offset) == 0 => copy(SP, FRAME_POINTER, out),
            // Thumb adds to the stack pointer only from itself. The link register is about to be restored.
            Some(offset) if self.is_thumb => {
                self.add_offset(LR, FRAME_POINTER, -saved.depth - i64::from(offset), out);
                copy(SP, LR, out);
            }
            Some(offset) => self.add_offset(SP, FRAME_POINTER, -saved.depth - i64::from(offset), out),
            None => self.add_offset(SP, SP, frame.size as i64 - saved.depth, out),
        }
        pop(&VPOP, &saved.doubles, out);
        if exit.is_some_and(|exit| exit.opcode == RET)
            && saved.words.contains(&LR)
            && frame.variadic_save == 0
        {
            return pop(&POP_RET, &saved.words, out);
        }
        pop(&POP, &saved.words, out);
        self.add_offset(SP, SP, frame.variadic_save.into(), out);
        out.insts.extend(exit);
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        if offset != 0 || base != to {
            self.expander.emit(AddOffset, to, base, offset, to, out);
        }
    }

    fn far_branch(&self, branch: Inst, code: &mut Code) -> bool {
        loops::emit_plain(&self.expander, branch, code)
    }

    fn late_pass(&self, _: &Machine, function: &mut Function) {
        if function.needs.loop_counter {
            loops::replace_misdirected(&self.expander, function);
        }
        if self.is_thumb {
            it_blocks::insert(function);
        }
    }
}
