//! A target's registers and instructions, as the macro writes them down from `.pat`.

use crate::forms::Encodings;
use crate::{ClassId, Code, Opcode, Operand, PhysReg, Reg};
use patsel_core::FeatureSet;
use std::io::Write;

/// Everything that the records of a target say about its machine.
///
/// Only the macro makes these tables and their entries, so they may gain fields in any release.
#[derive(Debug)]
pub struct Tables {
    /// Indexed by [`PhysReg`].
    pub registers: &'static [RegisterInfo],
    /// Indexed by [`ClassId`].
    pub classes: &'static [ClassInfo],
    /// Indexed by [`Opcode`].
    pub instructions: &'static [InstInfo],
    /// The text before and after a symbol and its offset. Relocation `n` is entry `n - 1`; 0 is the bare symbol.
    #[doc(hidden)]
    pub relocations: &'static [(&'static str, &'static str)],
    /// The `Copy` rules, best first.
    #[doc(hidden)]
    pub copies: &'static [CopyRule],
    /// The `Spill` rules, best first.
    #[doc(hidden)]
    pub spills: &'static [SlotRule],
    /// The `Reload` rules, best first.
    #[doc(hidden)]
    pub reloads: &'static [SlotRule],
    /// The unconditional jump. Its one operand is a block.
    pub jump: Opcode,
    /// Emits the branch that is taken exactly when the given one is not, to the same block.
    /// Without an `Invert` rule for it, emits nothing and answers `false`.
    #[doc(hidden)]
    pub invert: fn(&mut Code, FeatureSet, Opcode, &[Operand]) -> bool,
    /// `None` unless threads run as the lanes of a wave.
    #[doc(hidden)]
    pub banks: Option<Banks>,
    /// `None` if its instructions have only text.
    #[doc(hidden)]
    pub encodings: Option<&'static Encodings>,
}

/// How the lanes of a wave get at registers and constants.
#[derive(Debug)]
pub struct Banks {
    /// Indexed by [`ClassId`].
    pub classes: &'static [Bank],
    /// The instructions whose result is their one immediate.
    pub immediate_moves: &'static [Opcode],
}

/// What an operand of some class may be.
#[derive(Debug)]
pub struct Bank {
    /// The kind of its registers.
    pub sharing: Sharing,
    /// The constants that may stand in its place for nothing.
    pub inline: &'static [&'static ImmInfo],
    /// The constants that may stand there as the instruction's one literal.
    pub literal: &'static [&'static ImmInfo],
    /// Unless 0, the most shared registers and literals that such operands of one instruction read between them.
    pub bus_limit: u8,
}

/// What the lanes of a wave have of a class's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// One value for all.
    Shared,
    /// A value each.
    PerLane,
    /// It has members of both those kinds.
    Either,
    /// A bit each.
    LaneMask,
}

/// A physical register.
#[derive(Debug)]
pub struct RegisterInfo {
    /// Its name in assembly.
    pub name: &'static str,
    /// The indivisible pieces of storage that it covers, each below 512. Registers overlap when they share one.
    #[doc(hidden)]
    pub units: &'static [u16],
    /// The low and the high half of a pair.
    pub halves: Option<[PhysReg; 2]>,
    /// Whether it always reads as the same value, like a zero register.
    pub is_constant: bool,
}

/// A set of registers that an operand may take.
#[derive(Debug)]
pub struct ClassInfo {
    /// The record's name.
    pub name: &'static str,
    /// The members, in allocation order. Reserved ones are skipped, and callee-saved ones are tried last.
    pub registers: &'static [PhysReg],
    /// The size and alignment of a spill slot on a subtarget, in bytes.
    pub spill_layout: fn(FeatureSet) -> (u32, u32),
    /// The class of each half, if the members are pairs.
    pub half: Option<ClassId>,
}

/// Copies between two classes. A pair without a rule is copied half by half.
#[derive(Debug)]
pub struct CopyRule {
    /// The class of the destination.
    pub to: ClassId,
    /// The class of the source.
    pub from: ClassId,
    /// Whether a subtarget has the rule.
    pub applies: fn(FeatureSet) -> bool,
    /// Emits the copy, given the destination and the source. It must write no flags.
    pub emit: fn(&mut Code, FeatureSet, Reg, Reg),
}

/// Stores a register to a frame slot, or loads it.
///
/// A class without a rule uses that of a class that contains it; failing that it goes half by half,
/// or through a class that has a rule and that it can be copied to and from.
#[derive(Debug)]
pub struct SlotRule {
    /// The class of the register.
    pub class: ClassId,
    /// Whether a subtarget has the rule.
    pub applies: fn(FeatureSet) -> bool,
    /// Emits the access, given the register and the operand to put in the base's place. It must write no flags.
    pub emit: fn(&mut Code, FeatureSet, Reg, Operand),
}

/// Given the operands of an instruction, emits another with the same result, or answers `false`.
type RetieRule = fn(&mut Code, FeatureSet, &[Operand]) -> bool;

/// A `Fuse` rule, as one of its two parts lists it.
#[derive(Debug)]
pub struct Fusion {
    /// The other part.
    pub partner: Opcode,
    /// Whether the rule names this part first.
    pub is_first: bool,
    /// Given the operands of the first part and then those of the second, emits the one instruction or answers `false`.
    pub apply: fn(&mut Code, FeatureSet, &[Operand]) -> bool,
}

/// An instruction.
#[derive(Debug)]
pub struct InstInfo {
    /// The record's name.
    pub name: &'static str,
    /// Its assembly, without indentation or a final newline.
    #[doc(hidden)]
    pub assembly: &'static [Piece],
    /// Its `outs`, then its `ins`. Flags are not operands.
    pub operands: &'static [OperandInfo],
    /// The places of a base register and of the immediate byte offset that is added to it.
    /// A frame slot may stand in any register's place, but only here does that cost no instruction.
    pub address: Option<(u8, u8)>,
    /// The operands that are always the same register, by their places.
    pub fixed: &'static [(u8, PhysReg)],
    /// The instructions that do the same with one of its registers in a spill slot.
    #[doc(hidden)]
    pub memory_forms: &'static [MemoryForm],
    /// Its `Retie` rules.
    #[doc(hidden)]
    pub reties: &'static [RetieRule],
    /// The `Peephole` rules that end in it.
    #[doc(hidden)]
    pub peepholes: &'static [Peephole],
    /// What it asks of its place in the code.
    #[doc(hidden)]
    pub placement: Placement,
    /// The `Fuse` rules that it is a part of.
    #[doc(hidden)]
    pub fusions: &'static [Fusion],
    /// Unless 0, all bits of its first result but so many low ones are zero.
    #[doc(hidden)]
    pub result_bits: u16,
    /// Whether that result is just those bits of its one input.
    #[doc(hidden)]
    pub is_zero_extension: bool,
    /// The flags that it reads, a bit for each.
    pub flags_read: u32,
    /// The flags that it writes.
    pub flags_written: u32,
    /// Registers that it reads without naming them.
    pub implicit_uses: &'static [PhysReg],
    /// Registers that it overwrites without naming them.
    pub implicit_defs: &'static [PhysReg],
    /// The most bytes that it assembles to.
    pub size: u8,
    /// The width of a branch's signed displacement in bytes; 0 if it reaches everywhere.
    pub branch_bits: u8,
    /// What else passes must know of it.
    pub traits: Traits,
}

impl InstInfo {
    /// An instruction with nothing to it, to fill in the rest of a description from.
    #[doc(hidden)]
    pub const PLAIN: InstInfo = InstInfo {
        name: "",
        assembly: &[],
        operands: &[],
        address: None,
        fixed: &[],
        memory_forms: &[],
        reties: &[],
        peepholes: &[],
        placement: Placement::Anywhere,
        fusions: &[],
        result_bits: 0,
        is_zero_extension: false,
        flags_read: 0,
        flags_written: 0,
        implicit_uses: &[],
        implicit_defs: &[],
        size: 4,
        branch_bits: 0,
        traits: Traits::NONE,
    };

    /// Gives `put` each piece of its assembly with these operands.
    #[doc(hidden)]
    pub fn spell(&self, operands: &[Operand], put: &mut dyn FnMut(Spelled)) {
        self.assembly.iter().for_each(|piece| piece.spell(0, operands, put));
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub const fn is(&self, traits: Traits) -> bool {
        self.traits.0 & traits.0 != 0
    }
}

/// An instruction that does the work of another, and of the reload or the spill of one of that one's registers.
#[derive(Debug)]
pub struct MemoryForm {
    /// Which it is.
    pub opcode: Opcode,
    /// Whether a subtarget has it.
    pub applies: fn(FeatureSet) -> bool,
    /// The place of the original's input that is in the slot.
    pub input: Option<u8>,
    /// The place of its output that goes there. If there are both, they are tied.
    pub output: Option<u8>,
    /// Its operands.
    pub operands: &'static [FoldedOperand],
}

/// An instruction that does the work of another in the final code, and perhaps of an earlier one too.
#[derive(Debug)]
pub struct Peephole {
    /// Whether a subtarget has it.
    pub applies: fn(FeatureSet) -> bool,
    /// The earlier one, which gives the other its flags, or else its one operand.
    pub first: Option<Opcode>,
    /// What takes their place.
    pub opcode: Opcode,
    /// Its operands, as places among those of the later one and then those of the earlier.
    pub operands: &'static [u8],
    /// The flags that must not be read afterwards.
    pub spoiled_flags: u32,
}

/// What an instruction asks of its place in the code.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// Nothing.
    Anywhere,
    /// To start at a multiple of some bytes.
    Aligned {
        /// A power of two.
        bytes: u8,
        /// What fills the gap before it.
        padding: Opcode,
    },
    /// That its jump table follow it, and hold each block's unsigned distance from the table.
    BeforeTable {
        /// The operand that is the table.
        place: u8,
        /// The bytes of an entry.
        entry_size: u8,
        /// The bytes that an entry counts in.
        scale: u8,
    },
}

/// An operand of a [`MemoryForm`].
#[derive(Clone, Copy, Debug)]
pub enum FoldedOperand {
    /// The original's operand in this place.
    Same(u8),
    /// The slot.
    Slot,
    /// A part of the address that adds nothing.
    Default(Operand),
}

/// A set of facts about an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(#[doc(hidden)] pub u16);

impl Traits {
    /// No trait.
    pub const NONE: Traits = Traits(0);
    /// Reads memory that may change.
    pub const LOAD: Traits = Traits(1 << 0);
    /// Writes memory.
    pub const STORE: Traits = Traits(1 << 1);
    /// Must be neither removed nor moved.
    pub const SIDE_EFFECTS: Traits = Traits(1 << 2);
    /// Overwrites the flags and every register that is not callee-saved. With `RETURN`, a tail call.
    pub const CALL: Traits = Traits(1 << 3);
    /// May go to one of its block or jump table operands.
    pub const BRANCH: Traits = Traits(1 << 4);
    /// Leaves the function. The epilogue goes before it.
    pub const RETURN: Traits = Traits(1 << 5);
    /// Control never reaches the next instruction. A `BRANCH` without this is conditional.
    pub const BARRIER: Traits = Traits(1 << 6);
    /// Must be expanded before printing.
    pub const PSEUDO: Traits = Traits(1 << 7);
    /// Where it reads no allocated register, repeating it is no dearer than a reload.
    pub const REMATERIALIZABLE: Traits = Traits(1 << 8);
    /// Faults on some inputs, so it must not be moved to where it would not have run.
    pub const MAY_FAULT: Traits = Traits(1 << 9);

    /// The traits of both sets.
    #[inline]
    pub const fn with(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }
}

/// A piece of an instruction's assembly.
#[derive(Debug)]
pub enum Piece {
    /// Literal text.
    Text(&'static str),
    /// The operand in this place.
    Operand(u8),
    /// A part of the register in this place, with that part's name for each register.
    Part(u8, &'static [&'static str]),
    /// The address whose parts start in this place, in the first spelling that fits.
    Address(u8, &'static [Spelling]),
}

/// One way to print an address. Its places count from the first part.
#[derive(Debug)]
pub struct Spelling {
    /// The parts that it leaves out, and what they must be.
    pub omitted: &'static [(u8, Operand)],
    /// What is printed.
    pub text: &'static [Piece],
}

/// What a piece comes to once the operands are known.
#[derive(Clone, Copy, Debug)]
pub enum Spelled {
    /// Literal text.
    Text(&'static str),
    /// The operand in this place, as it is usually printed.
    Operand(usize),
}

impl Piece {
    /// Gives `put` what it comes to, where its places count from `first` among `operands`.
    pub fn spell(&self, first: usize, operands: &[Operand], put: &mut dyn FnMut(Spelled)) {
        let at = |place: u8| first + usize::from(place);
        match *self {
            Piece::Text(text) => put(Spelled::Text(text)),
            Piece::Part(place, names)
                if let Some(register) = operands[at(place)].reg().and_then(Reg::as_physical) =>
            {
                put(Spelled::Text(names[register.index()]))
            }
            Piece::Operand(place) | Piece::Part(place, _) => put(Spelled::Operand(at(place))),
            Piece::Address(place, spellings) => {
                let is_default = |&(part, default): &(u8, Operand)| operands[at(place + part)] == default;
                let spelling = spellings.iter().find(|spelling| spelling.omitted.iter().all(is_default));
                let text = spelling.map_or(&[][..], |spelling| spelling.text);
                text.iter().for_each(|piece| piece.spell(at(place), operands, put));
            }
        }
    }
}

/// What an operand's place takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum OperandInfo {
    /// A register that is written after all operands are read.
    Def(ClassId),
    /// A register that may be written before all operands are read.
    EarlyDef(ClassId),
    /// A register that is read.
    Use(ClassId),
    /// A register that is read, and must be the same as the result in the given place.
    TiedUse(ClassId, u8),
    /// A number, or a symbol.
    Imm(#[doc(hidden)] &'static ImmInfo),
    /// A block or a symbol.
    Label,
}

impl OperandInfo {
    /// The class of its register, if it takes one.
    #[inline]
    #[doc(hidden)]
    pub fn class(self) -> Option<ClassId> {
        match self {
            Self::Def(class) | Self::EarlyDef(class) | Self::Use(class) | Self::TiedUse(class, _) => {
                Some(class)
            }
            Self::Imm(_) | Self::Label => None,
        }
    }
}

/// A kind of immediate.
#[derive(Debug)]
pub struct ImmInfo {
    /// Whether a subtarget can encode a value.
    pub fits: fn(i64, FeatureSet) -> bool,
    /// How it is printed.
    pub format: ImmFormat,
}

/// How an immediate is printed.
#[derive(Debug)]
pub enum ImmFormat {
    /// In decimal, with its sign.
    Signed,
    /// In hexadecimal, after `0x`.
    Hex,
    /// As the name in that place.
    Names(&'static [&'static str]),
    /// By a function that appends the text.
    Custom(fn(i64, FeatureSet, &mut Vec<u8>)),
}

impl ImmFormat {
    /// Appends the text of `value`.
    pub fn write(&self, value: i64, features: FeatureSet, out: &mut Vec<u8>) {
        let written = match self {
            ImmFormat::Hex if value < 0 => write!(out, "-{:#x}", value.unsigned_abs()),
            ImmFormat::Hex => write!(out, "{value:#x}"),
            ImmFormat::Names(names) if let Some(name) = names.get(value as usize) => {
                out.write_all(name.as_bytes())
            }
            ImmFormat::Signed | ImmFormat::Names(_) => write!(out, "{value}"),
            ImmFormat::Custom(write) => return write(value, features, out),
        };
        written.expect("a vector takes any text");
    }
}

impl Tables {
    /// The description of an instruction, be it the target's or the engine's.
    #[inline]
    pub fn info(&self, opcode: Opcode) -> &'static InstInfo {
        match self.instructions.get(opcode.index()) {
            Some(info) => info,
            None => opcode.engine_info(),
        }
    }

    /// The description of a register.
    #[inline]
    pub fn register(&self, register: PhysReg) -> &'static RegisterInfo {
        &self.registers[register.index()]
    }

    /// The description of a class.
    #[inline]
    pub fn class(&self, class: ClassId) -> &'static ClassInfo {
        &self.classes[class.index()]
    }
}

impl Opcode {
    #[inline]
    fn engine_info(self) -> &'static InstInfo {
        const fn pseudo(name: &'static str, traits: Traits) -> InstInfo {
            InstInfo { name, traits: traits.with(Traits::PSEUDO), ..InstInfo::PLAIN }
        }
        static ENGINE: [InstInfo; 11] = [
            pseudo("copy", Traits::NONE),
            pseudo("phi", Traits::NONE),
            pseudo("pair", Traits::NONE),
            pseudo("low_half", Traits::NONE),
            pseudo("high_half", Traits::NONE),
            pseudo("arguments", Traits::SIDE_EFFECTS),
            pseudo("slot_address", Traits::REMATERIALIZABLE),
            pseudo("jump", Traits::BRANCH.with(Traits::BARRIER)),
            pseudo("halves", Traits::NONE),
            InstInfo { operands: &[OperandInfo::Label], ..pseudo("unwind", Traits::BRANCH) },
            InstInfo {
                name: "assembly",
                flags_written: u32::MAX,
                traits: Traits::SIDE_EFFECTS.with(Traits::LOAD).with(Traits::STORE),
                ..InstInfo::PLAIN
            },
        ];
        &ENGINE[usize::from(u16::MAX - self.0)]
    }
}
