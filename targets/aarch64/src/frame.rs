//! Stack frames: registers are saved in pairs, of which the lowest moves the stack pointer if it can.

use patsel::backend::{Configuration, FrameExpander};
use patsel::machine::{
    BranchProtection, Code, Frame, FrameRules, JumpTableEntry, Machine, Opcode, Operand, PhysReg, Roles,
    UnwindAbi,
};

use crate::rules::opcode::*;
use crate::rules::reg::*;
use crate::rules::{DESCRIPTION, feature};

const FRAME_POINTER: PhysReg = X29;
const BASE_POINTER: PhysReg = X19;
/// The linker's veneers may overwrite it at any call, so little is lost by never allocating it.
const SCRATCH: PhysReg = X16;
const SAVED_INTEGERS: [PhysReg; 12] = [X30, X29, X19, X20, X21, X22, X23, X24, X25, X26, X27, X28];
const SAVED_FLOATS: [PhysReg; 8] = [V8, V9, V10, V11, V12, V13, V14, V15];
/// The largest frame whose top `ldp` reaches.
const PAIR_REACH: i64 = 512;

pub struct Frames {
    expander: FrameExpander,
    is_position_independent: bool,
    /// What `-ffixed-x18` and its like keep for the user.
    fixed: Vec<PhysReg>,
}

/// One or two saved registers of one kind that are next to each other, the higher first.
struct Run<'a>(&'a [(PhysReg, i32)]);

impl Run<'_> {
    /// From the highest down.
    fn all(frame: &Frame) -> Vec<Run<'_>> {
        let kinds = frame.saved.chunk_by(|a, b| SAVED_FLOATS.contains(&a.0) == SAVED_FLOATS.contains(&b.0));
        kinds.flat_map(|kind| kind.chunks(2)).map(Run).collect()
    }

    /// Its offset from the stack pointer, when that is `depth` below the incoming one.
    fn offset(&self, depth: i64) -> i64 {
        depth + i64::from(self.0[self.0.len() - 1].1)
    }

    /// Whether the stack pointer can move as it is stored and loaded.
    fn is_bottom_pair(&self, depth: i64) -> bool {
        self.0.len() == 2 && self.offset(depth) == 0 && depth < PAIR_REACH
    }

    /// `opcodes` are for one integer, two integers, one float and two floats.
    fn access(&self, opcodes: [Opcode; 4], operand: fn(PhysReg) -> Operand, offset: i64, out: &mut Code) {
        let registers = self.0.iter().rev().map(|&(register, _)| operand(register));
        let operands: Vec<_> = registers.chain([Operand::read(SP), Operand::Imm(offset)]).collect();
        out.push(opcodes[2 * usize::from(self.is_float()) + self.0.len() - 1], &operands);
    }

    /// `opcodes` are for two integers and two floats.
    fn access_and_move(
        &self,
        opcodes: [Opcode; 2],
        operand: fn(PhysReg) -> Operand,
        step: i64,
        out: &mut Code,
    ) {
        let [high, low] = [0, 1].map(|side| operand(self.0[side].0));
        let operands = [Operand::write(SP), low, high, Operand::read(SP), Operand::Imm(step)];
        out.push(opcodes[usize::from(self.is_float())], &operands);
    }

    fn is_float(&self) -> bool {
        SAVED_FLOATS.contains(&self.0[0].0)
    }
}

/// How far the stack pointer is lowered before the registers are saved.
fn first_step(frame: &Frame) -> i64 {
    if frame.size <= PAIR_REACH as u64 { frame.size as i64 } else { frame.saved_size.into() }
}

impl Frames {
    pub fn of(configuration: &Configuration) -> Frames {
        let has = |feature| configuration.features.contains(feature);
        let fixed =
            DESCRIPTION.numbered_features(configuration.features, "reserve-x").map(|n| PhysReg(X0.0 + n));
        // Android keeps x18 for its shadow call stack.
        let platform = (configuration.environment == "android").then_some(X18);
        Frames {
            expander: FrameExpander::new(&DESCRIPTION, configuration),
            is_position_independent: has(feature::IsPIC),
            fixed: fixed.chain(platform).collect(),
        }
    }
}

impl FrameRules for Frames {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.stack_pointer = Some(SP);
        roles.frame_pointer = Some(FRAME_POINTER);
        // It points at its own saved value, with the link register above.
        roles.frame_record = 16;
        roles.base_pointer = Some(BASE_POINTER);
        roles.scratch = Some(SCRATCH);
        roles.return_address = Some(X30);
        roles.reserved = [&[SCRATCH], &self.fixed[..]].concat();
        roles.callee_saved = [&SAVED_INTEGERS[1..], &SAVED_FLOATS].concat();
        // `bti c`, `bti j`, `paciasp` and `autiasp`, which older processors pass over. Only x16 and x17 may jump to the first.
        roles.branch_protection = Some(BranchProtection {
            call_target: (HINT, &[Operand::Imm(34)]),
            jump_target: (HINT, &[Operand::Imm(36)]),
            allows_indirect_tail_calls: false,
            signing: Some([(HINT, &[Operand::Imm(25)]), (HINT, &[Operand::Imm(29)])]),
        });
        roles.stack_align = 16;
        let integers = SAVED_INTEGERS[2..].iter().copied().chain([X29, X30, SP]).zip(19..);
        roles.unwinding =
            Some(UnwindAbi::new(integers.chain(SAVED_FLOATS.into_iter().zip(72..)), 30, [X0, X1]));
        roles.small_frame = 4080;
        roles.jump_table_entry = match self.is_position_independent {
            true => JumpTableEntry::Relative32,
            false => JumpTableEntry::Absolute64,
        };
        roles
    }

    /// A frame record needs both its registers, and the second of a pair costs nothing.
    fn adjust_saved(&self, saved: &mut Vec<PhysReg>) {
        if saved.first() == Some(&FRAME_POINTER) {
            saved.insert(0, X30);
        }
        let mut all = Vec::new();
        for kind in [&SAVED_INTEGERS[..], &SAVED_FLOATS] {
            let is_odd = kind.iter().filter(|register| saved.contains(register)).count() % 2 == 1;
            let is_spare = |register: &&PhysReg| !saved.contains(register) && !self.fixed.contains(register);
            let spare = kind.iter().find(is_spare).filter(|_| is_odd);
            all.extend(kind.iter().filter(|&register| saved.contains(register) || spare == Some(register)));
        }
        *saved = all;
    }

    fn prologue(&self, _: &Machine, frame: &Frame, out: &mut Code) {
        let (mut runs, depth) = (Run::all(frame), first_step(frame));
        match runs.pop_if(|lowest| lowest.is_bottom_pair(depth)) {
            Some(lowest) => lowest.access_and_move([STPXpre, STPDpre], Operand::read, -depth, out),
            None => self.add_offset(SP, SP, -depth, out),
        }
        for run in runs.iter().rev() {
            run.access([STRXi, STPX, STRDi, STPD], Operand::read, run.offset(depth), out);
        }
        if let Some(offset) = frame.frame_pointer {
            self.add_offset(FRAME_POINTER, SP, depth + i64::from(offset), out);
        }
        self.add_offset(SP, SP, depth - frame.size as i64, out);
        if let Some(align) = frame.realign {
            self.expander.emit(AlignDown, SP, SP, align.ilog2().into(), SCRATCH, out);
        }
        if frame.has_base_pointer {
            self.add_offset(BASE_POINTER, SP, 0, out);
        }
    }

    fn epilogue(&self, _: &Machine, frame: &Frame, out: &mut Code) {
        let (mut runs, depth, exit) = (Run::all(frame), first_step(frame), out.insts.pop());
        match frame.frame_pointer.filter(|_| frame.stack_pointer_moves) {
            Some(offset) => self.add_offset(SP, FRAME_POINTER, -depth - i64::from(offset), out),
            None => self.add_offset(SP, SP, frame.size as i64 - depth, out),
        }
        let lowest = runs.pop_if(|lowest| lowest.is_bottom_pair(depth));
        for run in runs {
            run.access([LDRXi, LDPX, LDRDi, LDPD], Operand::write, run.offset(depth), out);
        }
        match lowest {
            Some(lowest) => lowest.access_and_move([LDPXpost, LDPDpost], Operand::write, depth, out),
            None => self.add_offset(SP, SP, depth, out),
        }
        out.insts.extend(exit);
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        if offset != 0 || base != to {
            // Up to 24 bits are added in two steps, and more are first put in a register.
            let temporary = if to == base && offset.unsigned_abs() >= 1 << 24 { SCRATCH } else { to };
            self.expander.emit(AddOffset, to, base, offset, temporary, out);
        }
    }
}
