//! Registers and instructions.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use patsel_core::{Type, plan::Shape};
use patsel_meaning::{Expr, Input, Kind};
use patsel_tablegen::Span;

use super::{
    ByMode, ClassId, Condition, FlagsId, ImmediateId, InstructionId, ModeId, ModeSet, Origin, Peephole,
    Placement, RegisterId, RelocationId, Table,
};

/// The record of class `Target`.
#[derive(Debug)]
pub struct Target {
    /// The record's name.
    pub record: String,
    pub name: String,
    pub span: Span,
    pub pointer: ByMode<Type>,
    /// The names of [`Instruction::fields`].
    pub instruction_fields: Vec<String>,
    pub claims: Vec<Claim>,
    /// Whether it is a `Selector`: one for a compiler of the user's own, and not for the bundled back end.
    pub is_standalone: bool,
}

/// A record of class `Supports`.
#[derive(Debug)]
pub struct Claim {
    pub span: Span,
    pub condition: Condition,
    pub shapes: Vec<(Shape, ModeSet)>,
}

#[derive(Debug, Default)]
pub struct Machine {
    pub registers: Table<RegisterId, Register>,
    pub classes: Table<ClassId, RegisterClass>,
    pub flags: Table<FlagsId, FlagsClass>,
    pub immediates: Table<ImmediateId, Immediate>,
    pub relocations: Table<RelocationId, Relocation>,
    pub instructions: Table<InstructionId, Instruction>,
    pub memory_forms: Vec<MemoryForm>,
    pub peepholes: Vec<Peephole>,
    pub placements: BTreeMap<InstructionId, Placement>,
}

impl Machine {
    /// Whether its threads run as the lanes of a wave.
    pub fn has_lanes(&self) -> bool {
        self.classes.values().iter().any(|class| class.sharing == Sharing::PerLane)
    }

    /// The operand of an instruction that is the table which follows it.
    pub fn table_operand(&self, id: InstructionId) -> Option<usize> {
        match self.placements.get(&id)? {
            Placement::BeforeTable { operand, .. } => Some(*operand),
            Placement::Aligned { .. } => None,
        }
    }

    /// The text of `instruction`, with the shortest spelling of its address. `is` says whether the operand in a
    /// place has some value.
    pub fn text_of(
        &self,
        instruction: &Instruction,
        is: impl Fn(usize, PartDefault) -> bool,
    ) -> Vec<AsmPiece> {
        let mut text = instruction.asm.clone();
        if let Some(AddressOperand { mode, first, text: Some(place), .. }) = &instruction.address
            && let Some(mode) = &self.instructions[*mode].address_mode
            && let Some(spelling) = (mode.spellings.iter())
                .find(|spelling| spelling.omitted.iter().all(|&(part, default)| is(first + part, default)))
        {
            text.splice(place.clone(), spelling.text_from(*first));
        }
        text
    }

    /// What is printed for `register` as `operand`.
    pub fn name_of<'a>(&'a self, operand: &'a Operand, register: RegisterId) -> &'a str {
        operand
            .part
            .as_ref()
            .and_then(|part| part.name_of(register))
            .unwrap_or(&self.registers[register].asm_name)
    }
}

/// What the lanes of a wave have of a class's registers. Without waves, all are shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Shared,
    PerLane,
    /// It has members of both kinds, so it describes an operand and holds no value.
    Either,
    /// Each lane has one bit.
    LaneMask,
}

#[derive(Debug)]
pub struct Register {
    pub name: String,
    pub span: Span,
    pub asm_name: String,
    /// Low, then high; both come earlier in the table.
    pub halves: Option<[RegisterId; 2]>,
    pub constant: Option<i64>,
    pub is_per_lane: bool,
}

#[derive(Debug)]
pub struct RegisterClass {
    pub name: String,
    pub span: Span,
    /// What it holds, and what lies above each. The first is as large as the register.
    pub types: ByMode<Vec<(Type, Extension)>>,
    /// In the order of allocation.
    pub members: Vec<RegisterId>,
    /// The classes that share a member with it, itself among them.
    pub overlapping: Vec<ClassId>,
    pub condition: Condition,
    pub halves: Option<ClassId>,
    /// Of a spill slot, in bytes.
    pub alignment: ByMode<u32>,
    pub sharing: Sharing,
    /// The fields of a `Source`. Any other class has no constants, and the limit 0.
    pub inline: Vec<ImmediateId>,
    pub literal: Vec<ImmediateId>,
    pub bus_limit: u32,
}

impl RegisterClass {
    /// The type that fills a register.
    pub fn full_type(&self, mode: ModeId) -> Type {
        self.types[mode][0].0
    }

    pub fn holds(&self, ty: Type, mode: ModeId) -> bool {
        self.extension(ty, mode).is_some()
    }

    /// What lies above a value of type `ty`, if this class holds it.
    pub fn extension(&self, ty: Type, mode: ModeId) -> Option<Extension> {
        self.types[mode].iter().find(|(held, _)| *held == ty).map(|(_, extension)| *extension)
    }
}

/// The bits of a register above a narrow value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    Unknown,
    Zero,
    Sign,
}

#[derive(Debug)]
pub struct FlagsClass {
    pub name: String,
    pub width: u32,
    pub is_per_lane: bool,
}

#[derive(Clone, Debug)]
pub struct Immediate {
    pub name: String,
    pub span: Span,
    pub width: u32,
    pub is_signed: bool,
    /// A further test. Binding 0 is the number's `width` bits.
    pub valid: Option<Expr>,
    pub is_hex: bool,
    pub names: Vec<String>,
    /// The number to print, from the same binding.
    pub printed: Option<Expr>,
}

impl Immediate {
    pub fn range(&self) -> std::ops::RangeInclusive<i128> {
        let count = 1i128 << self.width;
        if self.is_signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }
}

/// In its expressions, binding 0 is the symbol's address.
#[derive(Debug)]
pub struct Relocation {
    pub name: String,
    /// The text before and after the symbol.
    pub syntax: (String, String),
    pub value: Expr,
    pub assumes: Expr,
}

/// Its operands are numbered with the outputs first; the numbers are also the bindings of its meaning.
#[derive(Debug)]
pub struct Instruction {
    pub name: String,
    pub origin: Origin,
    pub operands: Vec<Operand>,
    pub output_count: usize,
    pub asm: Vec<AsmPiece>,
    /// One value, or a tuple with one for each output. Only an instruction that no rule emits may lack it.
    pub semantics: Option<Expr>,
    /// Where it stops the program, if it may.
    pub traps: Option<Expr>,
    /// Where it must not be run.
    pub faults: Option<Expr>,
    /// Its operand of several parts.
    pub address: Option<AddressOperand>,
    /// If it is no instruction, but such an operand: its inputs are the parts, and its output is the address.
    pub address_mode: Option<AddressMode>,
    pub effects: Effects,
    pub condition: Condition,
    /// An output and the input that shares its register.
    pub tied: Vec<(usize, usize)>,
    pub early_clobbers: Vec<usize>,
    pub base_offset: Option<(usize, usize)>,
    /// The inputs that it reads as an earlier instruction of its packet writes them.
    pub forwarded: Vec<usize>,
    pub uses: Vec<RegisterId>,
    pub defs: Vec<RegisterId>,
    pub clobbers: Vec<FlagsId>,
    pub size: u32,
    pub cost: u32,
    pub reach: Option<u32>,
    pub has_side_effects: bool,
    pub is_call: bool,
    pub is_return: bool,
    pub is_trap: bool,
    pub is_pseudo: bool,
    pub has_post_isel_hook: bool,
    pub hook: Option<String>,
    /// Its author's reason to believe the hook.
    pub trusted: Option<String>,
    /// The values of [`Target::instruction_fields`]; 0 where the record lacks one.
    pub fields: Vec<i64>,
}

impl Instruction {
    pub fn outputs(&self) -> &[Operand] {
        &self.operands[..self.output_count]
    }

    pub fn inputs(&self) -> &[Operand] {
        &self.operands[self.output_count..]
    }

    /// What becomes of the bits beside the part that an output is.
    pub fn rest_of(&self, output: usize) -> Rest {
        match (&self.operands[output].part, self.tied.iter().find(|tie| tie.0 == output)) {
            (Some(part), _) if part.clears_rest => Rest::Cleared,
            (_, Some(&(_, input))) => Rest::Of(input),
            _ => Rest::Unknown,
        }
    }

    /// If its first result is a sub-register that clears the rest: how many low bits of it may be set, and whether
    /// they are just those of its one input.
    pub fn low_result(&self) -> Option<(u32, bool)> {
        let is_low = |part: &&Part| part.offset == 0;
        let written =
            self.outputs().first()?.part.as_deref().filter(is_low).filter(|part| part.clears_rest)?;
        let root = self.semantics.as_ref()?.root();
        let (bits, is_extension) = match (root.kind, self.inputs()) {
            (Kind::Input(Input::Value(_)), [input])
                if let Some(read) = input.part.as_deref().filter(is_low) =>
            {
                (read.width, true)
            }
            (Kind::Load, _) if let Kind::Int(bits) = root.operands[1].kind => (bits.as_u32(), false),
            _ => (written.width, false),
        };
        Some((bits.min(written.width), is_extension))
    }

    /// Whether it leaves `flags` changed, with a meaning or without.
    pub fn writes(&self, flags: FlagsId) -> bool {
        self.clobbers.contains(&flags)
            || self.outputs().iter().any(|out| out.kind == OperandKind::Flags(flags))
    }
}

/// What an instruction's meaning may do besides giving its outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub loads: bool,
    pub stores: bool,
    pub jumps: bool,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub name: String,
    pub kind: OperandKind,
    /// The bits of the register that the meaning reads or writes, if not all.
    pub part: Option<Arc<Part>>,
    /// The register that it always is.
    pub fixed: Option<RegisterId>,
}

/// A record of class `SubRegister`. Its offset and width are in bits, and are whole bytes.
#[derive(Debug)]
pub struct Part {
    pub name: String,
    pub width: u32,
    pub offset: u32,
    pub clears_rest: bool,
    pub names: Vec<(RegisterId, String)>,
}

impl Part {
    pub fn name_of(&self, register: RegisterId) -> Option<&str> {
        self.names.iter().find(|(member, _)| *member == register).map(|(_, name)| name.as_str())
    }
}

/// The bits of a register beside a part that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Cleared,
    /// They are those of this input.
    Of(usize),
    /// They are whatever the register held.
    Unknown,
}

/// An instruction's use of an [`AddressMode`]. The parts are operands of the instruction, named `name.part`.
#[derive(Clone, Debug)]
pub struct AddressOperand {
    pub name: String,
    pub mode: InstructionId,
    /// The operand that is the first part.
    pub first: usize,
    /// Where [`Instruction::asm`] has its longest spelling.
    pub text: Option<Range<usize>>,
}

/// A record of class `MemoryFormOf`: `instruction` does what `original` does with a register that is in a spill slot.
#[derive(Debug)]
pub struct MemoryForm {
    pub original: InstructionId,
    pub instruction: InstructionId,
    /// The operands of `original` that are in the slot. If there are two, they are tied.
    pub input: Option<usize>,
    pub output: Option<usize>,
    /// For each operand of `instruction`.
    pub sources: Vec<FoldedOperand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldedOperand {
    /// This operand of the original.
    Same(usize),
    Slot,
    Default(PartDefault),
}

/// What a record of class `AddressMode` has beyond an instruction. Parts are numbered from 0.
#[derive(Debug)]
pub struct AddressMode {
    /// For each part after the first.
    pub defaults: Vec<PartDefault>,
    /// The last omits nothing.
    pub spellings: Vec<Spelling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartDefault {
    Register(RegisterId),
    Number(i64),
}

/// How an address is printed where some parts have their defaults.
#[derive(Debug)]
pub struct Spelling {
    pub omitted: Vec<(usize, PartDefault)>,
    pub text: Vec<AsmPiece>,
}

impl Spelling {
    /// Its text in an instruction whose operand `first` is the first part.
    pub fn text_from(&self, first: usize) -> impl Iterator<Item = AsmPiece> {
        self.text.iter().map(move |piece| match piece {
            AsmPiece::Operand(part) => AsmPiece::Operand(first + part),
            text => text.clone(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    Register(ClassId),
    Flags(FlagsId),
    Immediate(ImmediateId),
    /// An address that the linker fills in.
    Symbol,
    Block,
}

impl OperandKind {
    pub fn class(self) -> Option<ClassId> {
        if let OperandKind::Register(class) = self { Some(class) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AsmPiece {
    Text(String),
    Operand(usize),
}
