//! A function of machine code.

use crate::lists::copy_with_room;
use crate::{
    Block, ClassId, Code, Handlers, InlineBlock, Inst, Opcode, Operand, Reg, Sink, Slot, Symbol, Tables,
    Unwinding,
};
use std::ops::Range;

/// A function: in SSA form with virtual registers when selected, and final once compiled.
///
/// Block 0 is the entry, and nothing branches to it. To fill a block, push its instructions to
/// [`code`](Function::code) and call [`set_block`](Function::set_block); blocks may be filled in any order.
/// A block ends in any number of conditional branches, then a jump or another barrier. One that
/// just stops is never left. Branches write no virtual register, and flags are not live between blocks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Function {
    /// Tells this function's local labels from those of the others in the file.
    #[doc(hidden)]
    pub number: u32,
    /// The instructions of all blocks.
    pub code: Code,
    /// Indexed by [`Block`].
    pub blocks: Vec<BlockData>,
    /// The class of each virtual register. It is narrowed to what the instructions take, or a copy is made.
    pub classes: Vec<ClassId>,
    /// Indexed by [`Slot`].
    pub slots: Vec<SlotData>,
    /// The blocks of each jump table.
    pub jump_tables: Vec<Vec<Block>>,
    /// The bytes of each constant, and its alignment.
    pub constants: Vec<(Vec<u8>, u32)>,
    /// The names of the run-time library's functions that it calls.
    pub externals: Vec<&'static str>,
    /// Its inline assembly.
    #[doc(hidden)]
    pub assemblies: Vec<InlineBlock>,
    /// What it asks of its frame.
    pub needs: FrameNeeds,
    /// Once compiled, the blocks that remain, in the order of their addresses.
    pub layout: Vec<Block>,
    /// What its landing pads are for.
    #[doc(hidden)]
    pub handlers: Handlers,
    /// Once compiled, what its unwind tables are to say.
    #[doc(hidden)]
    pub unwinding: Unwinding,
    /// Whether printing and encoding are to tell where they put each instruction that has a position.
    #[doc(hidden)]
    pub wants_rows: bool,
    /// Whether any block does so. The optimiser finds out.
    pub(crate) jumps_to_addresses: bool,
}

/// Where in a function's text or bytes an instruction starts, and its [`Inst::position`].
/// The last row of a function is its end, and has the position 0.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// In bytes.
    pub offset: u32,
    /// That of the instruction.
    pub position: u32,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its places in [`Code::insts`].
    pub range: Range<u32>,
    /// How likely its conditional branch is to be taken, if more is known than the shape of the loops tells.
    pub taken_probability: Option<f32>,
    /// Whether it hardly ever runs.
    pub is_cold: bool,
    /// Whether its address is used as a value, so that its label must stay.
    pub is_address_taken: bool,
    /// Where control goes after the last instruction. Passes keep jumps here until the layout is known.
    pub(crate) next: Option<Block>,
    /// How often it runs for each call of the function.
    pub(crate) frequency: f32,
    /// Whether the frame is in place at its start. With `None`, it is as the block before it in the layout leaves it.
    pub(crate) is_framed: Option<bool>,
    /// Whether [padding](crate::Roles::loop_padding) comes before it.
    pub(crate) is_aligned: bool,
}

/// An object in the frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SlotData {
    /// In bytes.
    pub size: u64,
    /// A power of two.
    pub align: u32,
    /// Objects of a higher rank lie at higher addresses. Most have 0.
    pub rank: u8,
}

/// What a function's body asks of its frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameNeeds {
    /// The bytes of its own arguments that come in memory.
    pub incoming: u32,
    /// Whether it reads those that a run time puts after them.
    pub hidden_arguments: bool,
    /// The most bytes of stack arguments that a call takes.
    pub outgoing: u32,
    /// The bytes to keep free just below [`Slot::INCOMING`], for variadic arguments that came in registers.
    pub variadic_save: u32,
    /// Whether the body moves the stack pointer, by copying to it.
    pub dynamic_stack: bool,
    /// Whether the body reads the frame pointer.
    pub frame_pointer: bool,
    /// Whether only its calls do, so that a path without any needs no frame for that.
    pub frame_pointer_is_for_calls: bool,
    /// Whether the frame pointer's register must hold nothing else, even if the function has no use for it.
    pub reserves_frame_pointer: bool,
    /// Whether nothing may lie below the stack pointer, as in a kernel, where an interrupt would overwrite it.
    pub no_red_zone: bool,
    /// Whether it calls something like `setjmp`.
    pub returns_twice: bool,
    /// Whether it saves every callee-saved register, for an unwinder or a collector to find.
    pub saves_all: bool,
    /// Whether an exception or a backtrace may pass through it.
    #[doc(hidden)]
    pub unwinds: bool,
    /// Whether its frame is to be described at each instruction.
    #[doc(hidden)]
    pub frame_rules: bool,
    /// Whether its personality is to have a list of its calls.
    #[doc(hidden)]
    pub call_sites: bool,
    /// Whether it has counted loops, which take [`Roles::loop_counter`](crate::Roles) from the allocator.
    pub loop_counter: bool,
    /// Whether the stack pointer must be fit for a call throughout, as inline assembly may ask.
    pub aligned_stack: bool,
    /// Unless 0, the size of the guard below the stack, which the prologue must not jump.
    pub probe_size: u32,
    /// Whether each place that an indirect branch may reach is to be marked.
    pub marks_branch_targets: bool,
    /// Whether its return address is to be signed while it is in memory.
    pub signs_return_address: bool,
    /// Whether its return address is to be saved, even if nothing overwrites it.
    pub saves_return_address: bool,
    /// Whether it has a barrier that is no instruction, so that its accesses must stay in their order.
    pub ordered_accesses: bool,
}

impl FrameNeeds {
    /// Whether the prologue may be put off to the paths that need it.
    pub(crate) fn allows_late_frame(&self) -> bool {
        !self.dynamic_stack
            && !self.aligned_stack
            && !self.saves_return_address
            && !self.saves_all
            && !self.returns_twice
            && (!self.frame_pointer || self.frame_pointer_is_for_calls)
            && self.variadic_save == 0
    }
}

impl Function {
    /// Empties it for the next function, keeping its memory.
    #[doc(hidden)]
    pub fn clear(&mut self) {
        self.code.clear();
        self.blocks.clear();
        self.classes.clear();
        self.slots.clear();
        self.jump_tables.clear();
        self.constants.clear();
        self.externals.clear();
        self.assemblies.clear();
        self.layout.clear();
        self.handlers = Handlers::default();
        self.unwinding.clear();
        self.wants_rows = false;
        self.needs = FrameNeeds::default();
    }

    /// Makes room for the code of about so many IR values, since growing leaves holes in memory.
    #[doc(hidden)]
    pub fn reserve(&mut self, values: usize) {
        self.code.insts.reserve(values);
        self.code.operands.reserve(values * 3);
        self.classes.reserve(values * 2 / 3);
    }

    /// Makes it like `other`, but without code or constants.
    pub(crate) fn start_from(&mut self, other: &Function) {
        self.clear();
        self.number = other.number;
        self.jumps_to_addresses = other.jumps_to_addresses;
        copy_with_room(&mut self.blocks, &other.blocks);
        self.code.insts.reserve(other.code.insts.len() * 3 / 2);
        self.slots.clone_from(&other.slots);
        self.jump_tables.clone_from(&other.jump_tables);
        self.externals.clone_from(&other.externals);
        self.assemblies.clone_from(&other.assemblies);
        self.needs = other.needs.clone();
    }

    /// A new, empty block.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() as u32 - 1)
    }

    /// Makes the instructions from place `start` of the code to its end the body of `block`.
    #[inline]
    pub fn set_block(&mut self, block: Block, start: usize) {
        self.blocks[block.index()].range = start as u32..self.code.insts.len() as u32;
    }

    /// The instructions of a block.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Inst] {
        &self.code.insts[self.places(block)]
    }

    /// The places of a block's instructions in [`Code::insts`].
    #[inline]
    pub fn places(&self, block: Block) -> Range<usize> {
        let range = &self.blocks[block.index()].range;
        range.start as usize..range.end as usize
    }

    /// The place in [`Function::assemblies`] of an instruction that is inline assembly.
    #[inline]
    pub(crate) fn assembly_number(&self, inst: Inst) -> Option<usize> {
        if inst.opcode != Opcode::ASSEMBLY {
            return None;
        }
        match self.code.operands(inst).last() {
            Some(&Operand::Imm(number)) => Some(number as usize),
            _ => None,
        }
    }

    /// The most bytes that one of its instructions assembles to.
    #[inline]
    pub fn size_of(&self, tables: &Tables, inst: Inst) -> u32 {
        match self.assembly_number(inst) {
            Some(number) => self.assemblies[number].size,
            None => tables.info(inst.opcode).size.into(),
        }
    }

    /// A new virtual register.
    #[inline]
    pub fn new_reg(&mut self, class: ClassId) -> Reg {
        self.classes.push(class);
        Reg::virtual_at(self.classes.len() - 1)
    }

    /// A new object in the frame.
    pub fn new_slot(&mut self, size: u64, align: u32) -> Slot {
        self.slots.push(SlotData { size, align: align.max(1), rank: 0 });
        Slot(self.slots.len() as u32 - 1)
    }

    /// A new jump table. Its entries are as [`Roles::jump_table_entry`](crate::Roles) says.
    pub fn jump_table(&mut self, blocks: Vec<Block>) -> Symbol {
        self.jump_tables.push(blocks);
        Symbol::JumpTable(self.jump_tables.len() as u32 - 1)
    }

    /// Read-only data that is printed with the function.
    pub fn constant(&mut self, bytes: &[u8], align: u32) -> Symbol {
        // Looking only so far back keeps a function with very many constants linear.
        let mut recent = self.constants.iter().enumerate().rev().take(64);
        let known = recent.find(|(_, known)| known.0 == bytes && known.1 >= align).map(|(index, _)| index);
        Symbol::Constant(known.unwrap_or_else(|| {
            self.constants.push((bytes.to_vec(), align));
            self.constants.len() - 1
        }) as u32)
    }

    /// A symbol that the module does not declare.
    pub fn external(&mut self, name: &'static str) -> Symbol {
        Symbol::External(self.externals.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.externals.push(name);
            self.externals.len() - 1
        }) as u32)
    }
}

impl Sink for Function {
    #[inline]
    fn code(&mut self) -> &mut Code {
        &mut self.code
    }

    #[inline]
    fn classes(&mut self) -> &mut Vec<ClassId> {
        &mut self.classes
    }

    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn block_places(&mut self, block: Block) -> &mut Range<u32> {
        &mut self.blocks[block.index()].range
    }
}
