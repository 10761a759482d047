//! Stack frames, which `allocframe` makes and `deallocframe` undoes.

use patsel::backend::FrameExpander;
use patsel::encoding::Fixup;
use patsel::machine::{
    Code, Frame, FrameRules, Function, Inst, JumpTableEntry, Machine, Operand, PhysReg, Roles,
};

use crate::convention::{FRAME_POINTER, STACK_POINTER};
use crate::rules::opcode;
use crate::rules::reg::*;
use crate::{encoding, packets};

const LINK: PhysReg = R31;
const LINK_AND_FRAME_POINTER: PhysReg = D15;
const BASE_POINTER: PhysReg = R27;
const SAVED_PAIRS: [PhysReg; 6] = [D8, D9, D10, D11, D12, D13];

/// The bytes in which `allocframe` saves the link register and the frame pointer.
const LINKAGE: u32 = 8;
/// The most that `allocframe` lowers the stack pointer by, beyond that.
const LARGEST_ALLOCATION: i64 = 16376;

pub struct Frames {
    pub expander: FrameExpander,
    pub reserves_r19: bool,
    pub is_position_independent: bool,
}

impl FrameRules for Frames {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.stack_pointer = Some(STACK_POINTER);
        roles.frame_pointer = Some(FRAME_POINTER);
        roles.base_pointer = Some(BASE_POINTER);
        roles.scratch = Some(R28);
        roles.return_address = Some(LINK);
        roles.reserved = vec![LINK, LC0];
        roles.loop_counter = Some(LC0);
        // Registers are saved in pairs, so r18 goes with it.
        roles.reserved.extend(self.reserves_r19.then_some(D9));
        roles.callee_saved = SAVED_PAIRS.to_vec();
        roles.stack_align = 8;
        roles.linkage = LINKAGE;
        // A constant extender reaches any offset.
        roles.small_frame = i32::MAX as u32;
        if self.is_position_independent {
            roles.jump_table_entry = JumpTableEntry::Relative32;
        }
        roles.bundle_brackets = ("{ ", " }");
        roles.bundle_suffix = Some((opcode::ENDLOOP0, ":endloop0"));
        roles
    }

    fn prologue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        let (write, read) = (Operand::write(STACK_POINTER), Operand::read(STACK_POINTER));
        let size = frame.size as i64 - i64::from(LINKAGE);
        let first = size.min(LARGEST_ALLOCATION);
        let link = Operand::read(LINK_AND_FRAME_POINTER);
        out.push(
            opcode::S2_allocframe,
            &[write, Operand::write(FRAME_POINTER), read, link, Operand::Imm(first)],
        );
        frame.emit_saved(machine, true, (FRAME_POINTER, LINKAGE.into()), out);
        if first < size {
            self.add_offset(STACK_POINTER, STACK_POINTER, first - size, out);
        }
        if let Some(align) = frame.realign {
            let log = align.ilog2().into();
            self.expander.emit(opcode::AlignDown, STACK_POINTER, STACK_POINTER, log, STACK_POINTER, out);
        }
        if frame.has_base_pointer {
            machine.emit_copy(BASE_POINTER, STACK_POINTER, out);
        }
    }

    fn epilogue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        let Some(exit) = out.insts.pop() else { return };
        frame.emit_saved(machine, false, (FRAME_POINTER, LINKAGE.into()), out);
        let operands = [
            Operand::write(STACK_POINTER),
            Operand::write(LINK_AND_FRAME_POINTER),
            Operand::read(FRAME_POINTER),
        ];
        if exit.opcode == opcode::PS_jmpret {
            let with_results = [&operands, out.operands(exit)].concat();
            out.push(opcode::L4_return, &with_results);
        } else {
            out.push(opcode::L2_deallocframe, &operands);
            out.insts.push(exit);
        }
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        self.expander.emit(opcode::AddOffset, to, base, offset, to, out);
    }

    fn late_pass(&self, machine: &Machine, function: &mut Function) {
        packets::form(machine, function);
    }

    fn encode_bundle(
        &self,
        machine: &Machine,
        code: &Code,
        bundle: &[Inst],
        bytes: &mut Vec<u8>,
        fixups: &mut Vec<Fixup>,
    ) -> Result<(), String> {
        encoding::packet(machine.features, code, bundle, bytes, fixups)
    }
}
