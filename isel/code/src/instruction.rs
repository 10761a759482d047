//! Instructions and their operands.

use std::ops::Range;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($number:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $number);

        impl $name {
            /// Its place in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An instruction of the target, by its place in [`Tables::instructions`](crate::Tables), or one of the engine's.
    Opcode(u16);
    /// A register of the machine.
    PhysReg(u16);
    /// A register class.
    ClassId(u8);
    /// A basic block. It keeps its number through every pass.
    Block(u32);
    /// An object in the stack frame.
    Slot(u32);
}

impl Opcode {
    /// `Def, Use`. Either may be a reserved physical register, and their classes may differ.
    pub const COPY: Opcode = Opcode(u16::MAX);
    /// `Def`, then `Block, Use` for each predecessor. Phis come first in their block.
    #[doc(hidden)]
    pub const PHI: Opcode = Opcode(u16::MAX - 1);
    /// `Def, Use, Use`: a pair from its low and high half.
    #[doc(hidden)]
    pub const PAIR: Opcode = Opcode(u16::MAX - 2);
    /// `Def, Use`: the low half of a pair.
    #[doc(hidden)]
    pub const LOW_HALF: Opcode = Opcode(u16::MAX - 3);
    /// `Def, Use`: the high half of a pair.
    #[doc(hidden)]
    pub const HIGH_HALF: Opcode = Opcode(u16::MAX - 4);
    /// No code. First in the entry block, it has a `FixedDef` for each argument in a register. Elsewhere it has a
    /// `FixedDef` and a `FixedUse` of one register, and keeps the two values from being coalesced.
    #[doc(hidden)]
    pub const ARGUMENTS: Opcode = Opcode(u16::MAX - 5);
    /// `Def, Slot`: the address of a frame slot.
    #[doc(hidden)]
    pub const SLOT_ADDRESS: Opcode = Opcode(u16::MAX - 6);
    /// `Block`: the same as the target's own jump.
    pub const JUMP: Opcode = Opcode(u16::MAX - 7);
    /// `Def, Def, Use`: both halves of a pair.
    #[doc(hidden)]
    pub const HALVES: Opcode = Opcode(u16::MAX - 8);
    /// `Block`: a branch that is taken if the last call with an [`Operand::Landing`] has unwound.
    #[doc(hidden)]
    pub const UNWIND: Opcode = Opcode(u16::MAX - 9);
    /// Inline assembly: a `FixedDef` for each register that it writes, a `FixedUse` for each that it reads, and then its
    /// place in `Function::assemblies`. Where nothing wants what is written, the `FixedDef` names the register twice.
    #[doc(hidden)]
    pub const ASSEMBLY: Opcode = Opcode(u16::MAX - 10);

    /// Whether its results are halves of its last operand.
    #[inline]
    #[doc(hidden)]
    pub fn takes_halves(self) -> bool {
        matches!(self, Opcode::LOW_HALF | Opcode::HIGH_HALF | Opcode::HALVES)
    }
}

impl Slot {
    /// The stack pointer on entry. Stack arguments lie above it, and the variadic save area just below.
    pub const INCOMING: Slot = Slot(u32::MAX);
    /// The stack pointer at a call, where its stack arguments go.
    pub const OUTGOING: Slot = Slot(u32::MAX - 1);
    /// The first byte above the outgoing arguments: the object that lowering the stack pointer has just made room for.
    pub const DYNAMIC: Slot = Slot(u32::MAX - 2);
}

/// A virtual or a physical register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);

const PHYSICAL: u32 = 1 << 31;

impl Reg {
    /// The virtual register with this number.
    #[inline]
    #[doc(hidden)]
    pub const fn virtual_at(index: usize) -> Reg {
        Reg(index as u32)
    }

    /// A physical register. Before allocation, only reserved and constant ones may be named this way.
    #[inline]
    pub const fn physical(register: PhysReg) -> Reg {
        Reg(PHYSICAL | register.0 as u32)
    }

    /// The physical register, if it is one.
    #[inline]
    pub const fn as_physical(self) -> Option<PhysReg> {
        if self.is_virtual() { None } else { Some(PhysReg(self.0 as u16)) }
    }

    /// Whether the allocator has yet to place it.
    #[inline]
    pub const fn is_virtual(self) -> bool {
        self.0 & PHYSICAL == 0
    }

    /// The number of a virtual register.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<PhysReg> for Reg {
    #[inline]
    fn from(register: PhysReg) -> Reg {
        Reg::physical(register)
    }
}

/// Something that has an address which the assembler or the linker works out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A symbol of the module.
    Global(u32),
    /// From `Function::external`.
    External(u32),
    /// From `Function::constant`.
    Constant(u32),
    /// From `Function::jump_table`.
    JumpTable(u32),
    /// A block whose address is taken.
    Block(Block),
}

/// An operand. Those that an instruction's description lists come first; any others are not printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
// A tag of its own, and not one hidden in a symbol's, makes each of the many matches on it cheaper.
#[repr(u8)]
pub enum Operand {
    /// A register that is written. Each virtual register is written once.
    Def(Reg),
    /// A register that is read.
    Use(Reg),
    /// A result that arrives in the given register.
    FixedDef(Reg, PhysReg),
    /// A value that must be in the given register.
    FixedUse(Reg, PhysReg),
    /// A number.
    Imm(i64),
    /// An address.
    Symbol {
        /// The number of its `Relocation` record, from 1; 0 for the bare symbol.
        relocation: u8,
        /// The bytes added to the symbol.
        offset: i32,
        /// What it is the address of.
        symbol: Symbol,
    },
    /// Where a branch may go. An indirect branch lists all its blocks, or its jump table's symbol, after its own operands.
    Block(Block),
    /// The address of a frame slot plus an offset, in the place of a register that is read.
    Slot(Slot, i32),
    /// The last operand of a call that may unwind to a landing pad.
    #[doc(hidden)]
    Landing {
        /// What [`Handlers::action`](crate::Handlers::action) gave for the pad's clauses.
        action: u32,
        /// Where the unwinder enters. It is known once the blocks are laid out.
        pad: Option<Block>,
    },
    /// The last operand of an instruction that builds the frame or takes it down: the number of the state that it leaves.
    #[doc(hidden)]
    FrameState(u32),
}

impl Operand {
    /// A symbol with no offset and no relocation.
    #[inline]
    pub const fn symbol(symbol: Symbol) -> Operand {
        Operand::Symbol { symbol, offset: 0, relocation: 0 }
    }

    /// Writes a physical register.
    #[inline]
    pub const fn write(register: PhysReg) -> Operand {
        Operand::Def(Reg::physical(register))
    }

    /// Reads a physical register.
    #[inline]
    pub const fn read(register: PhysReg) -> Operand {
        Operand::Use(Reg::physical(register))
    }

    /// The register that it reads.
    #[inline]
    pub const fn used(self) -> Option<Reg> {
        match self {
            Operand::Use(reg) | Operand::FixedUse(reg, _) => Some(reg),
            _ => None,
        }
    }

    /// The register that it writes.
    #[inline]
    pub const fn defined(self) -> Option<Reg> {
        match self {
            Operand::Def(reg) | Operand::FixedDef(reg, _) => Some(reg),
            _ => None,
        }
    }

    /// The register that it reads or writes.
    #[inline]
    pub const fn reg(self) -> Option<Reg> {
        match self {
            Operand::Use(reg) | Operand::FixedUse(reg, _) | Operand::Def(reg) | Operand::FixedDef(reg, _) => {
                Some(reg)
            }
            _ => None,
        }
    }
}

/// An instruction: a handle on its operands, which may be moved about freely within its [`Code`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    /// What it does.
    pub opcode: Opcode,
    /// Marks of this one instruction.
    pub marks: Marks,
    /// Where the source has what it was selected for. It is 0 for what later passes add.
    pub position: u32,
    start: u32,
    end: u32,
}

impl Inst {
    #[inline]
    #[doc(hidden)]
    pub fn operand_range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What holds for one instruction, but not for all of its opcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marks {
    /// It must be neither removed nor moved: a volatile access.
    pub volatile: bool,
    /// It issues together with the next instruction. Only a target's late pass sets this.
    pub bundled: bool,
}

/// A sequence of instructions.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The instructions.
    pub insts: Vec<Inst>,
    /// The operands of all of them.
    #[doc(hidden)]
    pub operands: Vec<Operand>,
    /// The [`Inst::position`] of the instructions that are made from now on.
    #[doc(hidden)]
    pub position: u32,
}

impl Code {
    /// Appends an instruction.
    #[inline]
    pub fn push(&mut self, opcode: Opcode, operands: &[Operand]) {
        let inst = self.make(opcode, operands);
        self.insts.push(inst);
    }

    /// Appends an instruction that writes the virtual registers with the numbers `results`.
    #[inline(always)]
    pub fn push_results(&mut self, opcode: Opcode, results: Range<usize>, inputs: &[Operand]) {
        let start = self.operands.len() as u32;
        for number in results {
            self.operands.push(Operand::Def(Reg::virtual_at(number)));
        }
        let inst = self.make(opcode, inputs);
        self.insts.push(Inst { start, ..inst });
    }

    /// Makes an instruction without placing it.
    #[inline(always)]
    pub fn make(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        let end = self.operands.len() as u32;
        Inst { opcode, marks: Marks::default(), position: self.position, start, end }
    }

    /// Makes an instruction to stand for `old`, with its marks and its position.
    #[inline]
    pub fn remake(&mut self, old: Inst, opcode: Opcode, operands: &[Operand]) -> Inst {
        Inst { marks: old.marks, position: old.position, ..self.make(opcode, operands) }
    }

    /// Makes a copy of an instruction that has operands of its own.
    #[inline]
    pub fn duplicate(&mut self, inst: Inst) -> Inst {
        let start = self.operands.len() as u32;
        self.operands.extend_from_within(inst.operand_range());
        Inst { start, end: self.operands.len() as u32, ..inst }
    }

    /// Gives the instruction at `index` one more operand.
    #[inline(always)]
    pub fn append_operand(&mut self, index: usize, operand: Operand) {
        if self.insts[index].end as usize != self.operands.len() {
            self.insts[index] = self.duplicate(self.insts[index]);
        }
        self.operands.push(operand);
        self.insts[index].end += 1;
    }

    /// The operands of an instruction.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[inst.operand_range()]
    }

    /// The operands of an instruction, to change.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        &mut self.operands[inst.operand_range()]
    }

    /// Empties it, keeping its memory.
    pub fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
        self.position = 0;
    }
}
